//go:build !portable

package worker

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyInheritedDescriptorsAreClosed(t *testing.T) {
	const last, stray, own = 900, 901, 902
	for fd, flags := range map[int]int{last: 0, stray: 0, own: unix.O_CLOEXEC} {
		if err := unix.Dup3(unix.Stdout, fd, flags); err != nil {
			t.Fatal(err)
		}
	}
	if err := closeStrays(last); err != nil {
		t.Fatal(err)
	}
	for fd, want := range map[int]error{last: nil, stray: unix.EBADF, own: nil} {
		if err := unix.Close(fd); err != want {
			t.Errorf("closing descriptor %d gave %v, want %v", fd, err, want)
		}
	}
}
