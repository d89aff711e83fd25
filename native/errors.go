package native

import (
	"errors"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// EnvironmentError is a failure that the machine is to blame for, not the program: no C compiler, an unusable cache
// folder, no memory. Its one field, Err, is the cause.
type EnvironmentError = toolchain.EnvironmentError

// CompileError is the C compiler's refusal of a source. Its field Output holds the compiler's own messages.
type CompileError = toolchain.CompileError

var (
	// ErrClosed reports the use of a Kernel or Buffers after Close.
	ErrClosed = errors.New("use after Close")
	// ErrInUse reports Buffers that were given to a second call while the first still ran on them.
	ErrInUse = errors.New("the buffers are in use by another call")
	// ErrMismatch reports buffers whose count, dtype or length is not the program's.
	ErrMismatch = errors.New("the buffers do not match the program")
)
