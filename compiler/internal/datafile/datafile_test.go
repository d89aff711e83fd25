package datafile

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const contents = "eight by"

func declared(url string) File {
	return File{url, fmt.Sprintf("%x", sha256.Sum256([]byte(contents))), int64(len(contents))}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// expect reads a file, which must succeed or else give an error that holds refusal.
func expect(t *testing.T, s Source, url, refusal string) {
	t.Helper()
	data, err := s.Read(t.Context(), declared(url))
	if refusal == "" && (err != nil || string(data) != contents) || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("%s: got %q and the error %v, want the error %q", url, data, err, refusal)
	}
}

func TestLocalFiles(t *testing.T) {
	top := t.TempDir()
	s := Source{Folder: filepath.Join(top, "program")}
	write(t, filepath.Join(top, "outside.bin"), contents)
	for name, text := range map[string]string{"data/good.bin": contents, "short.bin": "short", "other.bin": "12345678"} {
		write(t, filepath.Join(s.Folder, name), text)
	}
	for link, target := range map[string]string{"inside": "data/good.bin", "out": "../outside.bin", "up": "..", "absolute": filepath.Join(top, "outside.bin")} {
		if err := os.Symlink(target, filepath.Join(s.Folder, link)); err != nil {
			t.Skip(err)
		}
	}
	const escapes = "inside the program's folder"
	for url, refusal := range map[string]string{
		"data/good.bin": "", "inside": "",
		"out": escapes, "up/outside.bin": escapes, "absolute": escapes,
		"missing.bin": "there is no file", "data": "not a regular file", "short.bin": "it has 5 bytes", "other.bin": "its sha256 is ef797c",
	} {
		expect(t, s, url, refusal)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (Source, string) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return Source{Cache: filepath.Join(t.TempDir(), "data"), Transport: server.Client().Transport, Timeout: time.Minute}, server.URL
}

func TestAFileIsFetchedOnce(t *testing.T) {
	var fetches atomic.Int32
	s, url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		fmt.Fprint(w, contents)
	})
	expect(t, s, url+"/a", "")
	expect(t, s, url+"/same-hash", "")
	if fetches.Load() != 1 {
		t.Errorf("%d fetches, want 1", fetches.Load())
	}
	write(t, filepath.Join(s.Cache, declared("").SHA256), "tampered")
	expect(t, s, url+"/a", "")
	expect(t, s, url+"/a", "")
	if fetches.Load() != 2 {
		t.Errorf("%d fetches after the cache was altered, want 2", fetches.Load())
	}
}

func TestBadAnswersAreRefusedAndNotKept(t *testing.T) {
	s, url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			for r.Context().Err() == nil {
				fmt.Fprint(w, strings.Repeat(contents, 1000))
			}
		case "/short":
			fmt.Fprint(w, "short")
		case "/other":
			fmt.Fprint(w, "12345678")
		case "/downgrade":
			http.Redirect(w, r, "http://"+r.Host+"/other", http.StatusFound)
		case "/stall":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	})
	for path, refusal := range map[string]string{
		"/endless": "more than the 8 bytes", "/short": "it has 5 bytes", "/other": "its sha256 is", "/downgrade": "not https", "/gone": "404",
	} {
		expect(t, s, url+path, refusal)
	}
	s.Timeout = 50 * time.Millisecond
	expect(t, s, url+"/stall", "Timeout")
	if kept, _ := os.ReadDir(s.Cache); len(kept) > 0 {
		t.Errorf("the cache holds %v", kept)
	}
}
