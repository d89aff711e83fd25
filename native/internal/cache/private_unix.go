//go:build linux || darwin

package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Whoever can put a file in the cache can run code as its user, so both checks below are about who else can write.

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func isOurs(info fs.FileInfo) bool { return owner(info) == os.Geteuid() }

// makePrivate leaves a real folder at dir that is ours alone and writable.
func makePrivate(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file or a link, not a folder", dir)
	case !isOurs(info):
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode().Perm()&0o077 != 0:
		if err := os.Chmod(dir, 0o700); err != nil {
			return err
		}
	}
	if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
		return fmt.Errorf("%s is not writable: %w", dir, err)
	}
	return nil
}

// guardEntries makes sure that no other user can swap what we keep in dir for their own.
func guardEntries(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	ours := isOurs(info)
	switch {
	case !ours && owner(info) != 0:
		return errors.New("it belongs to another user")
	case info.Mode().Perm()&0o022 == 0, info.Mode()&fs.ModeSticky != 0:
		return nil
	case ours && info.Mode().Perm()&0o002 == 0: // as a umask of 002 leaves it; the group may go on reading
		return os.Chmod(dir, info.Mode()&^0o020)
	case ours:
		return os.Chmod(dir, info.Mode()&^0o077)
	}
	return errors.New("other users can write to it")
}

func mountedNoExec(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) == nil && stat.Flags&noExecFlag != 0
}
