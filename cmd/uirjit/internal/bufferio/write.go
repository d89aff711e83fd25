package bufferio

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/uirjit/uirjit/compiler"
)

// Output is a buffer and the file that it goes to: a .npy if the name ends so, and else raw.
type Output struct {
	Path  string
	Data  compiler.Data
	Shape []int // of a .npy; nil for one dimension
}

// WriteAll writes each output beside its path, and only when all are complete renames them into place. So a path holds
// its old contents or the new ones whole, whenever the process dies. Errors are of type *fs.PathError.
func WriteAll(outputs []Output) error { return writeAll(outputs, encode) }

// WriteFile writes any one file as safely as WriteAll does.
func WriteFile(path string, contents []byte) error {
	return writeAll([]Output{{Path: path, Data: compiler.Data{Bytes: contents}}}, encodeRaw)
}

func writeAll(outputs []Output, encode func(io.Writer, Output) error) error {
	drafts := make([]draft, len(outputs))
	for i, output := range outputs {
		var err error
		if drafts[i], err = newDraft(output.Path); err != nil {
			return blame(output.Path, err)
		}
		defer drafts[i].Cleanup()
		buffered := bufio.NewWriterSize(drafts[i], 1<<16)
		if err := cmp.Or(encode(buffered, output), buffered.Flush()); err != nil {
			return blame(output.Path, err)
		}
		if _, ok := drafts[i].(device); ok {
			_ = drafts[i].Cleanup() // a pipe's reader may wait for its end before it opens the next one
		}
	}
	for i, draft := range drafts {
		if err := draft.CloseAtomicallyReplace(); err != nil {
			return blame(outputs[i].Path, err)
		}
	}
	return nil
}

// blame names the file that the user asked for, in place of its draft.
func blame(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}

// A draft is an output that has not yet taken the place of its path. Its methods are those of renameio.PendingFile.
type draft interface {
	io.Writer
	CloseAtomicallyReplace() error
	Cleanup() error
}

// A device, or a pipe, is written directly, because a rename would destroy it.
type device struct{ *os.File }

func (d device) CloseAtomicallyReplace() error { return nil }
func (d device) Cleanup() error                { return d.Close() }

func newDraft(path string) (draft, error) {
	switch existing, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case existing.IsDir():
		return nil, errIsFolder
	case !existing.Mode().IsRegular():
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return device{file}, err
	default:
		if err := checkReplaceable(path, existing); err != nil {
			return nil, err
		}
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return newFileDraft(path)
}

func encodeRaw(w io.Writer, output Output) error {
	_, err := w.Write(output.Data.Bytes)
	return err
}

func encode(w io.Writer, output Output) error {
	if isNumPyName(output.Path) {
		if _, err := w.Write(numPyStart(output)); err != nil {
			return err
		}
	}
	return encodeRaw(w, output)
}
