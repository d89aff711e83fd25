package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
)

// checkOutputFiles refuses, before any work is done, a file that cannot be written, is named twice, or is one of the
// command's sources. An empty path is a flag that was not given.
func checkOutputFiles(outputs []string, sources ...string) error {
	for i, path := range outputs {
		same := func(other string) bool { return sameFile(path, other) }
		switch {
		case path == "":
			continue
		case slices.ContainsFunc(outputs[:i], same):
			return fmt.Errorf("cannot write %s twice", path)
		case slices.ContainsFunc(sources, func(source string) bool { return source != "-" && same(source) }):
			return fmt.Errorf("cannot write %s: the command reads it too, and it would be lost", path)
		}
		if err := bufferio.CheckFile(path); err != nil {
			return blameForPath(err)
		}
	}
	return nil
}

// checkOutputFolder is checkOutputFiles for a folder that the command creates if need be.
func checkOutputFolder(path string) error {
	if path == "" {
		return nil
	}
	return blameForPath(bufferio.CheckFolder(path))
}

// blameForPath tells a system that refuses a write from a mistake in the path.
func blameForPath(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return withExitCode(exitEnvironment, err)
	}
	return err
}

// sameFile sees through links, and works for files that are yet to be made. A device such as /dev/null may be shared.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil && errB != nil && filepath.Base(a) == filepath.Base(b) {
		infoA, errA = os.Stat(filepath.Dir(a))
		infoB, errB = os.Stat(filepath.Dir(b))
	}
	return errA == nil && errB == nil && infoA.Mode()&fs.ModeDevice == 0 && os.SameFile(infoA, infoB)
}
