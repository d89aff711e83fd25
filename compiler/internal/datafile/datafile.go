// Package datafile reads the files that buffers name with url=: beside the program, or over https through a cache.
package datafile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"
)

// File is a data file as a program declares it.
type File struct {
	URL    string
	SHA256 string
	Size   int64
}

const scheme = "https://"

// Remote reports whether the file is fetched rather than read from the program's folder.
func (f File) Remote() bool { return strings.HasPrefix(f.URL, scheme) }

var (
	relativePath = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)
	hexDigest    = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// CheckURL says why text cannot be the value of url=.
func CheckURL(text string) error {
	if strings.HasPrefix(text, scheme) {
		if parsed, err := url.Parse(text); err != nil || parsed.Host == "" {
			return errors.New("url= is not a well-formed https address")
		}
	} else if !relativePath.MatchString(text) {
		return errors.New("url= is https://... or a path inside the program's folder, whose parts hold letters, digits and _.- and start with neither . nor -")
	}
	return nil
}

// CheckHash says why text cannot be the value of sha256=.
func CheckHash(text string) error {
	if !hexDigest.MatchString(text) {
		return errors.New("sha256= is 64 lowercase hex digits")
	}
	return nil
}

// Source says where files come from.
type Source struct {
	Folder    string // the program's
	Cache     string // for fetched files; "" keeps none
	Transport http.RoundTripper
	Timeout   time.Duration // for one whole fetch
}

// Read returns the contents of f, which have its size and hash.
func (s Source) Read(ctx context.Context, f File) ([]byte, error) {
	if !f.Remote() {
		return readInside(s.Folder, f.URL, f)
	}
	if s.Cache != "" {
		if data, err := readInside(s.Cache, f.SHA256, f); err == nil {
			return data, nil
		}
	}
	data, err := s.fetch(ctx, f)
	if err == nil && s.Cache != "" {
		_ = s.keep(f, data) // with no cache the next run fetches the file again, which is no reason to fail this one
	}
	return data, err
}

// readInside reads a file by a path that cannot leave folder, even through a symbolic link.
func readInside(folder, path string, f File) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s", filepath.Join(folder, path))
	case err != nil:
		return nil, fmt.Errorf("it must be a file inside the program's folder: %w", errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() != f.Size:
		return nil, f.wrongSize(info.Size())
	}
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return f.readChecked(file)
}

func (f File) wrongSize(size int64) error {
	return fmt.Errorf("it has %d bytes, but the buffer needs %d", size, f.Size)
}

// readChecked reads no more than the declared size, and one byte to learn whether there is more.
func (f File) readChecked(r io.Reader) ([]byte, error) {
	read := bytes.NewBuffer(make([]byte, 0, f.Size+1+bytes.MinRead))
	_, err := read.ReadFrom(io.LimitReader(r, f.Size+1))
	data := read.Bytes()
	switch size := int64(len(data)); {
	case err != nil:
		return nil, err
	case size > f.Size:
		return nil, fmt.Errorf("it has more than the %d bytes that the buffer needs", f.Size)
	case size < f.Size:
		return nil, f.wrongSize(size)
	}
	sum := sha256.Sum256(data)
	if found := hex.EncodeToString(sum[:]); found != f.SHA256 {
		return nil, fmt.Errorf("its sha256 is %s, not the one declared", found)
	}
	return data, nil
}

func (s Source) fetch(ctx context.Context, f File) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: s.Transport, Timeout: s.Timeout, CheckRedirect: stayOnHTTPS}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("fetching it failed: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength >= 0 && response.ContentLength != f.Size {
		return nil, f.wrongSize(response.ContentLength)
	}
	return f.readChecked(response.Body)
}

func stayOnHTTPS(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	if next.URL.Scheme != "https" {
		return errors.New("the server redirects to an address that is not https")
	}
	if len(earlier) > maxRedirects {
		return errors.New("the server redirects too many times")
	}
	return nil
}

// keep puts a copy in the cache. Where that cannot be done atomically, a reader refuses a partial copy by its hash.
func (s Source) keep(f File, data []byte) error {
	if err := os.MkdirAll(s.Cache, 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(s.Cache, f.SHA256), data, 0o600)
}
