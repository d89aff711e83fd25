package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func tarOf(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, h := range headers {
		w.WriteHeader(&h)
		w.Write([]byte("text")[:min(h.Size, 4)])
	}
	w.Close()
	return packed.Bytes()
}

func zipOf(headers ...zip.FileHeader) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, h := range headers {
		w.CreateRaw(&h)
	}
	w.Close()
	return packed.Bytes()
}

func file(name string) tar.Header { return tar.Header{Name: name, Size: 4} }
func symlink(name, target string) tar.Header {
	return tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
}

// unpack gives the contents of all that can be read afterwards, in the folder or beside it.
func unpack(t *testing.T, packed []byte) (map[string]string, error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	name, top := filepath.Join(t.TempDir(), "a.zip"), t.TempDir()
	dir := filepath.Join(top, "in")
	if err := errors.Join(os.WriteFile(name, packed, 0o600), os.Mkdir(dir, 0o700)); err != nil {
		t.Fatal(err)
	}
	err := Unpack(t.Context(), name, dir, new(Budget))
	files := map[string]string{}
	fs.WalkDir(os.DirFS(top), ".", func(name string, _ fs.DirEntry, _ error) error {
		if contents, err := os.ReadFile(filepath.Join(top, name)); err == nil {
			files[name] = string(contents)
		}
		return nil
	})
	return files, err
}

func TestEachCompressionGivesTheSameFiles(t *testing.T) {
	plain := tarOf(file("./a/b"), symlink("a/c", "b"), tar.Header{Name: "d", Linkname: "./a/b", Typeflag: tar.TypeLink},
		file("a/._b"), file(".git/HEAD"), symlink(".venv/bin/python", "/usr/bin/python3"), tar.Header{Name: "pipe", Typeflag: tar.TypeFifo})
	for _, program := range []string{"cat", "gzip", "bzip2", "xz"} {
		t.Run(program, func(t *testing.T) {
			compress := exec.Command(program)
			compress.Stdin = bytes.NewReader(plain)
			packed, err := compress.Output()
			if err != nil {
				t.Skip(err)
			}
			got, err := unpack(t, packed)
			if diff := cmp.Diff(map[string]string{"in/a/b": "text", "in/a/c": "text", "in/d": "text"}, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestNamesFromWindows(t *testing.T) {
	got, err := unpack(t, zipOf(zip.FileHeader{Name: `hw\`}, zip.FileHeader{Name: "hw\\caf\x82.py", NonUTF8: true}, zip.FileHeader{Name: "naïve.py", NonUTF8: true}))
	if diff := cmp.Diff(map[string]string{"in/hw/café.py": "", "in/naïve.py": ""}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRefusals(t *testing.T) {
	var corrupt bytes.Buffer
	w := gzip.NewWriter(&corrupt)
	w.Write(tarOf(file("a")))
	w.Close()
	corrupt.Bytes()[corrupt.Len()-6]++
	for name, c := range map[string]struct {
		packed []byte
		want   string
	}{
		"parent":         {tarOf(file("a/../../out")), "path that leads outside"},
		"backslashes":    {zipOf(zip.FileHeader{Name: `..\out`}), "path that leads outside"},
		"absolute":       {tarOf(file("/out")), "path that leads outside"},
		"link":           {tarOf(symlink("a", "../out")), "link that leads outside"},
		"chain of links": {tarOf(symlink("a/up", ".."), symlink("b", "a/up/../out")), "link that leads outside"},
		"through a link": {tarOf(symlink("a", ".."), file("a/out")), "exists"},
		"hard link":      {tarOf(tar.Header{Name: "a", Linkname: "../out", Typeflag: tar.TypeLink}), "link that leads outside"},
		"large zip":      {zipOf(zip.FileHeader{Name: "a", UncompressedSize64: 1 << 63}), "unpacks to over 1.0 GiB"},
		"large tar":      {tarOf(tar.Header{Name: "a", Size: 1 << 40}), "unpacks to over 1.0 GiB"},
		"deep":           {tarOf(file(strings.Repeat("a/", 600) + "b")), "too long"},
		"encrypted":      {zipOf(zip.FileHeader{Name: "a", Flags: 1}), "is encrypted"},
		"deflate64":      {zipOf(zip.FileHeader{Name: "a", Method: 9}), "unusual way"},
		"rar":            {[]byte("Rar!\x1a\x07\x01\x00"), "send a zip"},
		"checksum":       {corrupt.Bytes(), "checksum"},
		"cut short":      {zipOf(zip.FileHeader{Name: "a"})[:40], "not a valid zip"},
	} {
		files, err := unpack(t, c.packed)
		if _, escaped := files["out"]; escaped || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v and %q, want %q", name, err, files, c.want)
		}
	}
}
