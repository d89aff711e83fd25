package bufferio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

var (
	errReadOnly = errors.New("it is read-only")
	errIsFolder = errors.New("it is a folder")
	errArchive  = errors.New("uirjit writes no .npz archives: give each array a .npy file")
)

// CheckFile returns the error that writing a file would give, as far as that can be known without changing it.
func CheckFile(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // opening a pipe would wait for its reader, and closing it would end the reading
	}
	draft, err := newDraft(path)
	if err != nil {
		return blame(path, err)
	}
	return draft.Cleanup()
}

// CheckFormat refuses a name for an [Output] that promises a format that is not written.
func CheckFormat(path string) error {
	if isArchiveName(path) {
		return blame(path, errArchive)
	}
	return nil
}

// CheckFolder is CheckFile for a folder of files, which is created with its parents when it is needed.
func CheckFolder(path string) error {
	for dir := path; ; dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir):
			continue
		case err != nil:
			return blame(path, err)
		case !info.IsDir():
			return blame(path, syscall.ENOTDIR)
		}
		trial, err := os.MkdirTemp(dir, ".uirjit-")
		if err != nil {
			return blame(path, err)
		}
		return os.Remove(trial)
	}
}

// checkReplaceable refuses what writing in place would, since a rename asks only for the right to write to the folder.
func checkReplaceable(path string, existing fs.FileInfo) error {
	if existing.Mode()&0o222 == 0 { // the system would let root write
		return errReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return errReadOnly
	} else if err != nil {
		return err
	}
	return file.Close()
}
