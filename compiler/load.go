package compiler

import (
	"bytes"
	"cmp"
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
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// MaxSourceBytes is the size of the largest program that [Parse] accepts.
const MaxSourceBytes = ir.MaxSourceBytes

// fetchTimeout bounds the download of one https data file.
const fetchTimeout = 2 * time.Minute

// ParseOptions says how to read a program.
type ParseOptions struct {
	// Edition is the edition to read the program as. With 0 it is the one that [EditionOf] finds, and else the first.
	Edition Edition
}

// Load reads a file of the first edition and parses it. [ParseOptions.Load] reads either edition.
func Load(ctx context.Context, path string) (*Program, error) {
	return ParseOptions{FirstEdition}.Load(ctx, path)
}

// Parse checks a program of the first edition. [ParseOptions.Parse] reads either edition.
func Parse(ctx context.Context, path string, text []byte) (*Program, error) {
	return ParseOptions{FirstEdition}.Parse(ctx, path, text)
}

// Load reads a file and parses it. A file that cannot be read gives an error that prints as an [*InvalidError] does,
// and wraps the system's.
func (o ParseOptions) Load(ctx context.Context, path string) (*Program, error) {
	text, err := readSource(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("invalid: %s: %w", path, err)
	}
	return o.Parse(ctx, path, text)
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
// where a relative url= starts. A [Template] is taken at its defaults.
// The error is an [*InvalidError], or the context's.
func (o ParseOptions) Parse(ctx context.Context, path string, text []byte) (*Program, error) {
	text, err := atDefaults(path, text)
	if err != nil {
		return nil, err
	}
	rules, unmarked, err := o.rulesFor(text)
	if err != nil {
		return nil, err
	}
	src, err := decodeSource(rules, path, text)
	if err != nil {
		return nil, err
	}
	p, err := src.parse(ctx, rules)
	if err == nil {
		p.unmarked = unmarked
	} else if invalid, ok := errors.AsType[*InvalidError](err); ok && unmarked {
		if _, err := src.parse(ctx, edition.Second); err == nil {
			invalid.Problems[0].Hint = "the second edition accepts this; " + unmarkedHint
		}
	}
	return p, err
}

// rulesFor returns the edition to read a file as, and whether that is only for want of a marker.
func (o ParseOptions) rulesFor(text []byte) (rules *edition.Edition, unmarked bool, err error) {
	chosen := o.Edition
	if chosen == 0 {
		chosen = EditionOf(text)
	}
	if rules = editions[cmp.Or(chosen, FirstEdition)]; rules == nil {
		return nil, false, fmt.Errorf("there is no edition %d: choose 1 or 2", o.Edition)
	}
	return rules, chosen == 0, nil
}

func decodeSource(rules *edition.Edition, path string, text []byte) (source, error) {
	src := source{path: path}
	if len(text) > MaxSourceBytes {
		return src, src.invalidAt(nil, "%v", errSourceTooLarge)
	}
	decoded, err := syntax.Decode(rules, text)
	if err != nil {
		return src, src.invalid(ir.Errorf(ir.Pos{Line: 1, Col: 1}, "%v", err))
	}
	return source{path, string(decoded)}, nil
}

func (s source) parse(ctx context.Context, rules *edition.Edition) (*Program, error) {
	// Week 1 has no later weeks, and the first edition takes a header that it does not know for a comment.
	if header := syntax.CUDAHeader(s.text); header != nil && rules == edition.Second {
		return nil, s.laterWeek(header)
	}
	checked, err := check.Check(ctx, rules, s.text)
	if err != nil {
		if word := syntax.LaterWeekWord(s.text); word != nil && rules != edition.WeekOne && ctx.Err() == nil {
			return nil, s.laterWeek(word)
		}
		return nil, s.withSwallowedLine(withMissingHeader(s.public(err)))
	}
	p := newProgram(s, checked)
	if err := p.readDeclared(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// DecodeText returns the contents of a text file as UTF-8 with \n line ends. It drops a byte order mark, and reads
// UTF-16 if the mark says so. The result may share memory with raw.
func DecodeText(raw []byte) ([]byte, error) { return syntax.Decode(edition.First, raw) }

// readDeclared gathers the contents of the buffers that declare any.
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
