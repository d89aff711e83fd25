package reexec

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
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
	cmd := &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{string(r)},
		Env:         []string{"GOMAXPROCS=1"},
		ExtraFiles:  append([]*os.File{input}, files...),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if path, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+path)
	}
	prepare(cmd)
	return cmd, cmd.Start()
}

// File returns a file in memory that holds contents and that nobody can change.
func File(contents []byte) (*os.File, error) {
	return sealedFile(unix.F_SEAL_WRITE, func(f *os.File) error {
		_, err := f.WriteAt(contents, 0)
		return err
	})
}

// SharedMemory returns a file of zeros in memory. Its size is sealed, or one process could shrink it under the other.
func SharedMemory(size int) (*os.File, error) {
	return sealedFile(0, func(f *os.File) error { return f.Truncate(int64(size)) })
}

func sealedFile(seals int, fill func(*os.File) error) (*os.File, error) {
	fd, err := unix.MemfdCreate("uirjit", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	f := os.NewFile(uintptr(fd), "memory")
	if err = fill(f); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, seals|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
