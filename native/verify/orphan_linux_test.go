package verify

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/native/internal/worker"
)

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
