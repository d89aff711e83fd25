// Package sandbox runs other people's programs, such as a student's compiler, within limits.
//
// A confined command may start processes. It can read the system's programs and the paths that it is given, write to
// a private HOME and TMPDIR, and reach no network. When [Run] returns, every process that the command started is
// gone, and so are its private folders; the same holds if the caller is killed.
//
// Confinement needs Linux with Landlock and seccomp. Run applies as much as the system has, so ask [Probe] before
// running what you do not trust. The helper processes are the current binary, started again and entered from an
// init function: there is nothing to install or to call from main. Everything here is safe for concurrent use.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// Command is a program to run, and what it may do.
type Command struct {
	Args  []string // the program, by its path (from Dir) or a name in PATH, and its arguments
	Dir   string   // the working folder, which Read or Write should cover; by default the private HOME
	Env   []string // KEY=value, added to PATH, HOME, TMPDIR and LANG
	Stdin []byte

	Read  []string // files and folders that it may read and execute, besides the system's
	Write []string // files and folders that it may also change
	Hide  []string // paths that stay unreadable though they lie beneath Read or a system folder

	// Bare narrows the system's files to what a C compiler needs: no /proc, /sys or /dev/zero, and of /etc only clang's part.
	Bare bool

	// Trusted turns confinement off, and passes on the caller's environment, HOME included. Limits still hold,
	// though outside Linux only those on time and output. There, no other command runs.
	Trusted bool

	Limits Limits
}

// Limits bound a command together with all that it starts. A zero field takes its default.
type Limits struct {
	Time      time.Duration // by the wall clock; 10 s
	Memory    int64         // resident bytes; 4 GiB
	Output    int           // bytes on each of stdout and stderr; 16 MiB
	FileSize  int64         // bytes in any one file; 1 GiB
	Processes int           // alive at once; 256
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Time:      cmp.Or(l.Time, 10*time.Second),
		Memory:    cmp.Or(l.Memory, 4<<30),
		Output:    cmp.Or(l.Output, 16<<20),
		FileSize:  cmp.Or(l.FileSize, 1<<30),
		Processes: cmp.Or(l.Processes, 256),
	}
}

// Run runs the command to its end. Whatever the command does, even failing to start, is in the Result; the error is
// the context's, or a fault of the system.
func Run(ctx context.Context, command Command) (*Result, error) {
	if len(command.Args) == 0 {
		return nil, errors.New("sandbox: the command is empty")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	command.Limits = command.Limits.withDefaults()
	result, err := run(ctx, command)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	result.limits, result.confined = command.Limits, !command.Trusted
	return result, nil
}
