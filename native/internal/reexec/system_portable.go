//go:build darwin || (linux && portable)

package reexec

import "os"

// inherited is all that a role gets of this environment.
var inherited = []string{"LD_LIBRARY_PATH", "TMPDIR"}

func executable() (string, error) { return os.Executable() }

// anonymousFile returns a temporary file that has no name. Nothing seals it, so its users must trust each other.
func anonymousFile(_ bool, fill func(*os.File) error) (*os.File, error) {
	f, err := os.CreateTemp("", "uirjit-file-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(f.Name()); err == nil {
		err = fill(f)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
