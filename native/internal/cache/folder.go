package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const (
	dirSetting   = "UIRJIT_CACHE"
	objectSuffix = ".so"
	unitSuffix   = ".o"
	recordSuffix = ".record"
)

// Cache is a folder that only this user can write to.
type Cache struct {
	Dir   string
	Limit int64 // bytes
}

// The cache touches nothing in Dir but these, because UIRJIT_CACHE may name a folder that holds other things too.
func (c *Cache) objectsDir() string   { return filepath.Join(c.Dir, "objects") }
func (c *Cache) downloadsDir() string { return filepath.Join(c.Dir, "data") }
func (c *Cache) workDirs() string     { return filepath.Join(c.objectsDir(), "building") }
func (c *Cache) ledger() string       { return filepath.Join(c.objectsDir(), "ledger") }

// Open returns the cache in UIRJIT_CACHE. Without that setting it is in the user's cache folder or, if there is no
// usable one, in the temporary folder.
func Open() (*Cache, error) {
	limit, err := sizeLimit()
	if err != nil {
		return nil, err
	}
	if dir := os.Getenv(dirSetting); dir != "" {
		return openIn(dir, limit)
	}
	if base, err := os.UserCacheDir(); err == nil && filepath.IsAbs(base) {
		// The cache folder may be made, but never a missing home above it.
		if _, err := os.Stat(filepath.Dir(base)); err == nil {
			if cache, err := openIn(filepath.Join(base, "uirjit"), limit); err == nil {
				return cache, nil
			}
		}
	}
	shared := &Cache{Dir: filepath.Join(os.TempDir(), fmt.Sprint("uirjit-", os.Getuid()))}
	if err := makePrivate(shared.Dir); err != nil { // anyone could have taken this name first
		return nil, shared.Unusable(err)
	}
	return openIn(shared.Dir, limit)
}

func openIn(dir string, limit int64) (*Cache, error) {
	cache := &Cache{Dir: dir, Limit: limit}
	if absolute, err := filepath.Abs(dir); err == nil {
		cache.Dir = absolute
	}
	err := os.MkdirAll(cache.Dir, 0o700)
	if err == nil {
		err = guardEntries(cache.Dir)
	}
	if err == nil {
		err = makePrivate(cache.objectsDir())
	}
	if err != nil {
		return nil, cache.Unusable(err)
	}
	return cache, nil
}

// Unusable blames the cache's folder for cause, and says how to choose another.
func (c *Cache) Unusable(cause error) error {
	return toolchain.Errorf("cannot use the cache folder %s: %w; set %s to a private folder with free space where programs may run",
		c.Dir, cause, dirSetting)
}

// CheckExecutable returns an error if nothing in the cache can be loaded, whatever it holds.
func (c *Cache) CheckExecutable() error {
	if mountedNoExec(c.objectsDir()) {
		return c.Unusable(errors.New("its file system is mounted noexec"))
	}
	return nil
}

func (c *Cache) newWorkDir() (string, error) {
	if err := os.MkdirAll(c.workDirs(), 0o700); err != nil {
		return "", err
	}
	c.removeAbandonedWork()
	return os.MkdirTemp(c.workDirs(), "")
}
