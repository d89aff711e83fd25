// Package archive reads zip and tar files that nobody vouches for, and unpacks them within limits.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/charmap"
)

// A Refusal says why an archive is not unpacked.
type Refusal struct {
	Reason string // follows "the archive", and quotes nothing from it
	Entry  string // the name of the one at fault, if any
}

func (r *Refusal) Error() string { return strings.TrimSuffix("it "+r.Reason+": "+r.Entry, ": ") }

// The number is what a browser or Canvas puts before the last dot of a name that it has seen before.
var extension = regexp.MustCompile(`(?i)(\.tar(-\d+| ?\(\d+\))?)?\.(zip|tar|t?gz|tbz2?|bz2|t?xz|zst|rar|7z)$`)

// Stem gives a file's name without its extension, and whether that is an archive's. Only names tell, since a .jar or a
// .docx is a zip file too.
func Stem(name string) (string, bool) {
	stem := extension.ReplaceAllString(name, "")
	return stem, stem != name
}

// An Entry is a file, folder or link of an archive.
type Entry struct {
	Name string // with slashes; it may lead anywhere
	Mode fs.FileMode
	Size int64
	Time time.Time
	Open func() (io.ReadCloser, error) // gives a file's contents or a link's target, during the visit

	sameAs string // for a hard link, the name of an earlier entry
}

// Walk visits an archive's entries in order. Its first bytes give its format, whatever it is called.
func Walk(ctx context.Context, path string, visit func(Entry) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	head, _ := buffered.Peek(512)
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	var stream io.Reader = buffered
	switch {
	case starts("PK"):
		if !bytes.Contains(head, []byte("ustar")) { // a tar file starts with a name
			return walkZip(ctx, file, visit)
		}
	case starts("\x1f\x8b"):
		stream, err = gzip.NewReader(buffered)
	case starts("BZh"):
		stream = bzip2.NewReader(buffered)
	case starts("\xfd7zXZ"):
		stream, err = xz.NewReader(buffered)
	case starts("Rar!"), starts("7z\xbc\xaf"), starts("\x28\xb5\x2f\xfd"):
		return &Refusal{Reason: "is a RAR, 7z or Zstandard file: send a zip or a tar.gz"}
	}
	if err != nil {
		return err
	}
	return walkTar(ctx, stream, visit)
}

func walkZip(ctx context.Context, file *os.File, visit func(Entry) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	reader, err := zip.NewReader(file, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for _, f := range reader.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		name, mode := f.Name, f.Mode()
		if !utf8.ValidString(name) { // many programs write UTF-8 without the flag that says so
			name, _ = charmap.CodePage437.NewDecoder().String(name)
		}
		if name = strings.ReplaceAll(name, `\`, "/"); strings.HasSuffix(name, "/") {
			mode = fs.ModeDir
		}
		open := func() (io.ReadCloser, error) {
			const encrypted = 1
			if f.Flags&encrypted != 0 {
				return nil, &Refusal{"is encrypted: send it without a password", name}
			}
			contents, err := f.Open()
			if errors.Is(err, zip.ErrAlgorithm) {
				err = &Refusal{"is compressed in an unusual way: send a zip that uses Deflate, or a tar.gz", name}
			}
			return contents, err
		}
		size := int64(min(f.UncompressedSize64, math.MaxInt64))
		if err := visit(Entry{Name: tidy(name), Mode: mode, Size: size, Time: f.Modified, Open: open}); err != nil {
			return err
		}
	}
	return nil
}

// walkTar bounds the whole file, even if it holds a class: no entry can be passed over without decompressing it.
func walkTar(ctx context.Context, stream io.Reader, visit func(Entry) error) error {
	const maxPadding = 1 << 20
	reader := tar.NewReader(stream)
	var whole Budget
	for ctx.Err() == nil {
		header, err := reader.Next()
		if err == io.EOF {
			_, err = io.Copy(io.Discard, io.LimitReader(stream, maxPadding)) // the checksum comes last
			return err
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		} else if err := whole.spend(header.Size); err != nil {
			return err
		}
		var contents io.Reader = reader
		entry := Entry{Name: tidy(header.Name), Mode: header.FileInfo().Mode(), Size: header.Size, Time: header.ModTime}
		entry.Open = func() (io.ReadCloser, error) { return io.NopCloser(contents), nil }
		switch header.Typeflag {
		case tar.TypeXGlobalHeader: // where git archive notes its commit
			continue
		case tar.TypeSymlink:
			contents = strings.NewReader(header.Linkname)
		case tar.TypeLink:
			entry.sameAs = tidy(header.Linkname)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// tidy leaves any ".." where it is, so that the start of a name still says whose it is.
func tidy(name string) string {
	for strings.HasPrefix(name, "./") {
		name = name[len("./"):]
	}
	return strings.TrimRight(name, "/")
}
