package compiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/datafile"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// MaxSourceBytes is the size of the largest program that [Parse] accepts.
const MaxSourceBytes = ir.MaxSourceBytes

// fetchTimeout bounds the download of one https data file.
const fetchTimeout = 2 * time.Minute

// Load reads a file and parses it. A file that cannot be read gives an error that prints as an [*InvalidError] does,
// and wraps the system's.
func Load(ctx context.Context, path string) (*Program, error) {
	text, err := readSource(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("invalid: %s: %w", path, err)
	}
	return Parse(ctx, path, text)
}

func readSource(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxSourceBytes {
		return nil, errSourceTooLarge
	}
	return io.ReadAll(io.LimitReader(file, MaxSourceBytes+1))
}

var errSourceTooLarge = fmt.Errorf("the program is past the source size limit of %d bytes", MaxSourceBytes)

// Parse checks a whole program and reads the data files that it names. Path appears in messages, and its folder is
// where a relative url= starts. The error is an [*InvalidError], or the context's.
func Parse(ctx context.Context, path string, text []byte) (*Program, error) {
	src := source{path: path}
	if len(text) > MaxSourceBytes {
		return nil, src.invalidAt(nil, "%v", errSourceTooLarge)
	}
	decoded, err := DecodeText(text)
	if err != nil {
		return nil, src.invalid(ir.Errorf(ir.Pos{Line: 1, Col: 1}, "%v", err))
	}
	src.text = string(decoded)
	checked, err := check.Check(ctx, src.text)
	if err != nil {
		return nil, src.public(err)
	}
	p := newProgram(src, checked)
	if err := p.readDeclared(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// DecodeText returns the contents of a text file as UTF-8 with \n line ends. It drops a byte order mark, and reads
// UTF-16 if the mark says so. The result may share memory with raw.
func DecodeText(raw []byte) ([]byte, error) { return syntax.Decode(raw) }

// readDeclared gathers the contents of the buffers that have data= or url=.
func (p *Program) readDeclared(ctx context.Context) error {
	declared := slices.DeleteFunc(slices.Clone(p.checked.Buffers), func(n *ir.Node) bool {
		_, has := p.checked.Contents[n]
		return !has
	})
	if err := ir.CheckMemory(declared); err != nil {
		return p.invalid(err)
	}
	files := datafile.Source{Folder: filepath.Dir(p.path), Cache: dataCache(), Timeout: fetchTimeout}
	for _, buffer := range declared {
		contents := p.checked.Contents[buffer]
		if p.declared[buffer] = contents.Bytes; contents.File == nil {
			continue
		}
		data, err := files.Read(ctx, *contents.File)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil && buffer.DType == ir.Bool {
			if rest := bytes.TrimLeft(data, "\x00\x01"); len(rest) > 0 {
				err = fmt.Errorf("byte %d is %d, but a bool is 0 or 1", len(data)-len(rest), rest[0])
			}
		}
		if err != nil {
			return p.invalid(ir.Errorf(contents.Pos, "cannot use the data file %s: %v", contents.File.URL, err))
		}
		p.declared[buffer] = data
	}
	return nil
}

// dataCache is the folder for fetched files, beside the cache of compiled kernels. Whatever comes out of it is checked
// against its hash, so it needs none of that cache's safeguards.
func dataCache() string {
	if dir := os.Getenv("UIRJIT_CACHE"); dir != "" {
		return filepath.Join(dir, "data")
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "uirjit", "data")
	}
	return ""
}
