//go:build linux || darwin

package reexec

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// Role is a job that a new process does with a request of type T. Its value is that process's argv[0].
type Role[T any] string

const requestFD = 3

// Enter does the role's job and exits, if this process was started for it. Call it from init, where the job has the
// main thread to itself. files are the ones given to Start.
func (r Role[T]) Enter(job func(request T, files []*os.File) error) {
	if len(os.Args) != 1 || os.Args[0] != string(r) {
		return
	}
	var message envelope[T]
	input := os.NewFile(requestFD, "request")
	err := gob.NewDecoder(input).Decode(&message)
	input.Close()
	if err == nil {
		files := make([]*os.File, message.Files)
		for i := range files {
			syscall.CloseOnExec(requestFD + 1 + i)
			files[i] = os.NewFile(uintptr(requestFD+1+i), "inherited")
		}
		err = job(message.Request, files)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0) // os.Exit would run the hooks of a test binary
}

type envelope[T any] struct {
	Request T
	Files   int
}

// Start starts a process in the role, in a session of its own and without this one's environment, which may hold
// secrets. prepare may adjust the command first.
func (r Role[T]) Start(request T, files []*os.File, prepare func(*exec.Cmd)) (*exec.Cmd, error) {
	var message bytes.Buffer
	if err := gob.NewEncoder(&message).Encode(envelope[T]{request, len(files)}); err != nil {
		return nil, err
	}
	input, err := File(message.Bytes())
	if err != nil {
		return nil, err
	}
	defer input.Close()
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path:        self,
		Args:        []string{string(r)},
		Env:         []string{"GOMAXPROCS=1"},
		ExtraFiles:  append([]*os.File{input}, files...),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	prepare(cmd)
	return cmd, cmd.Start()
}

// File returns a file with no name that holds contents, and that on Linux nobody can change.
func File(contents []byte) (*os.File, error) {
	return anonymousFile(true, func(f *os.File) error {
		_, err := f.WriteAt(contents, 0)
		return err
	})
}

// SharedMemory returns a file of zeros with no name.
func SharedMemory(size int) (*os.File, error) {
	return anonymousFile(false, func(f *os.File) error { return f.Truncate(int64(size)) })
}
