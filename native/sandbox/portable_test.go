//go:build darwin || (linux && portable)

package sandbox

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestPortableEndings(t *testing.T) {
	for script, want := range map[string]string{
		"exit 7":        "exited with status 7",
		"kill -SEGV $$": "crashed (segmentation fault",
		"sleep 100":     "ran past the time limit of 1s",
		"yes":           "printed more than the output limit of 1000 bytes",
	} {
		command := Command{Args: []string{"sh", "-c", script}, Trusted: true, Limits: Limits{Time: time.Second, Output: 1000}}
		if result, err := Run(t.Context(), command); err != nil || !strings.HasPrefix(result.String(), want) {
			t.Errorf("%s: %v, %v; want %q", script, result, err, want)
		}
	}
}

func TestPortableLeavesNoChild(t *testing.T) {
	result, err := Run(t.Context(), Command{Args: []string{"sh", "-c", "sleep 100 >/dev/null 2>&1 & printf %s $!"}, Trusted: true})
	if err != nil || !result.OK() {
		t.Fatal(result, err)
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", string(result.Stdout)).Output()
		if len(state) == 0 || state[0] == 'Z' {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("the child is still running")
		}
	}
}

func TestPortableClaimsNoConfinement(t *testing.T) {
	if result, err := Run(t.Context(), Command{Args: []string{"true"}}); err == nil {
		t.Errorf("a command that was to be confined %v", result)
	}
	if support := Probe(); !strings.Contains(support.String(), "can use your files") {
		t.Errorf("the support is: %v", support)
	}
}
