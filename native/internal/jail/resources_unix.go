//go:build linux || darwin

package jail

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Resources are hard limits on one process.
type Resources struct {
	DataBytes  uint64 // private writable memory; unlike address space, it leaves a runtime's reservations alone
	FileBytes  uint64
	CPUSeconds uint64
}

// Apply sets the limits for this process and all that it starts, and turns off core files.
func (r Resources) Apply() error {
	for resource, limit := range map[int]uint64{
		unix.RLIMIT_DATA:  r.DataBytes,
		unix.RLIMIT_FSIZE: r.FileBytes,
		unix.RLIMIT_CPU:   r.CPUSeconds,
		unix.RLIMIT_CORE:  0,
	} {
		var old unix.Rlimit
		err := unix.Getrlimit(resource, &old)
		if err == nil {
			limit = min(limit, old.Max)
			err = unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit})
		}
		if err != nil {
			return fmt.Errorf("setting resource limit %d: %w", resource, err)
		}
	}
	return nil
}
