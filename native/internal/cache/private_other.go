//go:build !linux && !darwin

package cache

import (
	"io/fs"
	"os"
)

// No object is built or loaded on these systems, so there is nothing to protect.

func isOurs(fs.FileInfo) bool      { return true }
func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }
func guardEntries(string) error    { return nil }
func mountedNoExec(string) bool    { return false }
