package bufferio

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/uirjit/uirjit/compiler"
)

// Output is a buffer and the file that it goes to: a one-dimensional .npy if the name ends so, and else raw.
type Output struct {
	Path string
	Data compiler.Data
}

// WriteAll writes each output beside its path, and only when all are complete renames them into place. So a path holds
// its old contents or the new ones whole, whenever the process dies. Errors are of type *fs.PathError.
func WriteAll(outputs []Output) error {
	drafts := make([]draft, len(outputs))
	for i, output := range outputs {
		var err error
		drafts[i], err = newDraft(output.Path)
		if err == nil {
			defer drafts[i].discard()
			err = drafts[i].fill(output)
		}
		if err != nil {
			return blame(output.Path, err)
		}
	}
	for i, draft := range drafts {
		if err := draft.publish(); err != nil {
			return blame(outputs[i].Path, err)
		}
	}
	return nil
}

// WriteFile writes any one file as safely as WriteAll does.
func WriteFile(path string, contents []byte) error {
	draft, err := newDraft(path)
	if err == nil {
		defer draft.discard()
		err = draft.fill(Output{Data: compiler.Data{Bytes: contents}}) // with no path, so raw
	}
	if err == nil {
		err = draft.publish()
	}
	if err != nil {
		return blame(path, err)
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

type draft struct {
	file   *os.File
	target string // empty if file is the output itself: a device or a pipe, which a rename would destroy
}

func newDraft(path string) (draft, error) {
	existing, err := os.Stat(path)
	exists := err == nil
	if exists && !existing.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return draft{file: file}, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".uirjit-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && exists {
		_ = file.Chmod(existing.Mode().Perm()) // not every file system has modes
	}
	return draft{file, path}, err
}

func (d draft) fill(output Output) error {
	buffered := bufio.NewWriterSize(d.file, 1<<16)
	err := encode(buffered, output)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil && d.target != "" {
		err = d.file.Sync()
	}
	if err != nil {
		return err
	}
	return d.file.Close()
}

func (d draft) publish() error {
	if d.target == "" {
		return nil
	}
	return os.Rename(d.file.Name(), d.target)
}

// discard does nothing after publish.
func (d draft) discard() {
	_ = d.file.Close()
	if d.target != "" {
		_ = os.Remove(d.file.Name())
	}
}

func encode(w io.Writer, output Output) error {
	switch data := output.Data; {
	case !isNumPyName(output.Path):
		_, err := w.Write(data.Bytes)
		return err
	case data.DType == compiler.F32:
		return npy.Write(w, data.F32())
	case data.DType == compiler.I32:
		return npy.Write(w, data.I32())
	default:
		return npy.Write(w, data.Bools())
	}
}
