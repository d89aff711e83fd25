//go:build !portable

package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/jail"
)

// cannotExecute is the launcher's exit status if the command is to blame for not starting. Any other failure is the system's.
const cannotExecute = 127

// A commandError is the command's own fault.
type commandError struct{ error }

func launch(request job, stdio []*os.File) error {
	err := confineAndBecome(request, stdio)
	if _, ok := err.(commandError); ok {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(cannotExecute)
	}
	return err
}

// confineAndBecome confines the main thread and replaces the process with the command, which works on every Landlock
// version. It returns only if the command could not be started.
func confineAndBecome(request job, stdio []*os.File) error {
	home, temp := filepath.Join(request.Scratch, "home"), filepath.Join(request.Scratch, "tmp")
	for _, dir := range []string{home, temp} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	write := resolve(append(request.Write, request.Scratch, os.DevNull))
	read := without(resolve(append(systemPaths(request.Bare), request.Read...)), resolve(request.Hide))
	settings := append(request.Environment, "TMPDIR="+temp)
	if !request.Trusted {
		path := readablePath(strings.TrimPrefix(request.Environment[0], "PATH="), slices.Concat(read, write))
		settings = append(settings, "PATH="+path, "HOME="+home, "LANG=C.UTF-8")
	}
	os.Clearenv()
	for _, setting := range append(settings, request.Env...) {
		key, value, _ := strings.Cut(setting, "=")
		os.Setenv(key, value)
	}
	if err := os.Chdir(cmp.Or(request.Dir, home)); err != nil {
		return commandError{err}
	}
	program, err := exec.LookPath(request.Args[0])
	if err != nil {
		return commandError{err}
	}
	if !request.Trusted {
		if err := jail.RestrictThread(read, write); err != nil {
			return err
		}
		if err := jail.FilterCommand(); err != nil {
			return err
		}
	}
	return become(program, request, stdio)
}

func become(program string, request job, stdio []*os.File) error {
	// The supervisor enforces the limits. These stop what is too quick for it, or outlives it.
	limits := request.Limits
	backstop := jail.Resources{
		DataBytes:  uint64(2*limits.Memory + 1<<30),
		FileBytes:  uint64(limits.FileSize),
		CPUSeconds: uint64(limits.Time.Seconds()+2) * uint64(runtime.NumCPU()),
	}
	if err := backstop.Apply(); err != nil {
		return err
	}
	failure, err := unix.FcntlInt(os.Stderr.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Dup3(failure, unix.Stderr, 0)
	for fd, f := range stdio {
		if err := unix.Dup3(int(f.Fd()), fd, 0); err != nil {
			return err
		}
	}
	// A descriptor that the caller's own parent left open would be a way past Landlock.
	unix.CloseRange(uint(len(stdio)), ^uint(0)>>1, unix.CLOSE_RANGE_CLOEXEC)
	err = syscall.Exec(program, request.Args, os.Environ())
	switch err {
	case unix.ENOENT:
		err = errors.New("the interpreter on its #! line is not there (or the line ends in CRLF)")
	case unix.ENOEXEC:
		err = fmt.Errorf("%w (a script needs a #! line)", err)
	}
	return commandError{fmt.Errorf("%s: %w", program, err)}
}
