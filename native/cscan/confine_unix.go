//go:build linux || darwin

package cscan

import (
	"context"
	"encoding/gob"
	"os"
	"os/exec"
	"time"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/reexec"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const scanner reexec.Role[request] = "uirjit-scanner"

// The limit that binds is on CPU time, so that a busy machine does not change a report.
const (
	scanCPUSeconds = 10
	scanMemory     = 2 << 30
	scanDeadline   = 2 * time.Minute
)

func init() {
	scanner.Enter(func(r request, files []*os.File) error {
		if err := jail.ConfineWorker(jail.Resources{DataBytes: scanMemory, CPUSeconds: scanCPUSeconds}, nil); err != nil {
			return err
		}
		reports := gob.NewEncoder(files[0])
		reports.Encode(Report{Violations: []Violation{{
			Rule: Size, File: r.Kernel.Name, Line: 1, Message: "the preprocessed text is too large to check",
		}}})
		scan(r.Kernel, r.Rules, func(report Report) { reports.Encode(report) })
		return nil
	})
}

// scanConfined returns the last report that the scanner lived to publish.
func scanConfined(ctx context.Context, r request) (*Report, error) {
	reports, writer, err := os.Pipe()
	if err != nil {
		return nil, toolchain.Errorf("cannot start the C parser: %w", err)
	}
	defer reports.Close()
	complaint := &jail.Output{Limit: 1000, Overflow: func() {}}
	cmd, err := scanner.Start(r, []*os.File{writer}, func(cmd *exec.Cmd) { cmd.Stderr = complaint })
	writer.Close()
	if err != nil {
		return nil, toolchain.Errorf("cannot start the C parser: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, scanDeadline)
	defer cancel()
	defer context.AfterFunc(ctx, func() { cmd.Process.Kill() })()
	var last *Report
	for decoder := gob.NewDecoder(reports); ; {
		next := new(Report)
		if decoder.Decode(next) != nil {
			break
		}
		last = next
	}
	if err := cmd.Wait(); last == nil {
		return nil, toolchain.Errorf("the C parser did not start (%v): %s", err, complaint.Bytes())
	}
	return last, nil
}
