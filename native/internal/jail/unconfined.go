//go:build !linux || portable

package jail

// Confines is true on Linux, unless the build tag portable has it run as macOS does.
const Confines = false

// SyscallName knows none on this system.
func SyscallName(int) string { return "" }
