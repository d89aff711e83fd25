package verify

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/native/internal/worker"
)

// Under gVisor, which make test-gvisor uses, a worker that stops itself goes unnoticed once in some thousand calls.
func TestNoTurnIsLost(t *testing.T) {
	t.Parallel()
	program := parseForC(t, "%calls = buffer 1 dtype=i32 slot=0")
	kernel := unchecked(t, program, "void kernel(int *calls) { ++*calls; }")
	config := worker.Config{Object: kernel.object, Buffers: program.Buffers(), Budget: time.Hour}
	config.Buffers[0].Written = true
	var workers errgroup.Group
	for range 4 {
		workers.Go(func() error {
			return worker.With(t.Context(), kernel.runtime, config, func(w *worker.Worker) error {
				for want := int32(1); want <= 3000; want++ {
					_, err := w.Call(t.Context(), 1, worker.Forward, 30*time.Second)
					if got := w.Frame(0)[0].I32()[0]; err != nil || got != want {
						return fmt.Errorf("call %d left a count of %d: %v", want, got, err)
					}
				}
				return nil
			})
		})
	}
	if err := workers.Wait(); err != nil {
		t.Error(err)
	}
}

func TestAHungWorkerEndsWithItsParent(t *testing.T) {
	const marker = "VERIFY_TEST_PARENT"
	if os.Getenv(marker) != "" {
		program := parseForC(t, "%pid = buffer 1 dtype=i32 slot=0")
		kernel := unchecked(t, program, "int getpid(void); void kernel(volatile int *pid) { for (;;) *pid = getpid(); }")
		config := worker.Config{Object: kernel.object, Buffers: program.Buffers(), Frames: 1, Budget: time.Hour}
		t.Fatal(worker.With(t.Context(), kernel.runtime, config, func(w *worker.Worker) error {
			go func() {
				for pid := w.Frame(0)[0].I32(); ; time.Sleep(time.Millisecond) {
					if pid[0] != 0 {
						fmt.Println(pid[0])
						return
					}
				}
			}()
			_, err := w.Call(t.Context(), 1, worker.Forward, time.Hour)
			return err
		}))
	}
	t.Parallel()
	parent := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), marker+"=1")
	output, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var pid int
	_, err = fmt.Fscan(output, &pid)
	parent.Process.Kill()
	if parent.Wait(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the worker is still running: %s", stat)
		}
	}
}
