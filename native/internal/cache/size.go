package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const (
	limitSetting = "UIRJIT_CACHE_LIMIT"
	defaultLimit = 256 << 20

	// The ledger is a file that grows by a byte for every ledgerUnit stored. Appending is atomic, so its length tells
	// every process roughly how full the cache is, and only a full cache has to be listed.
	ledgerUnit = 4096

	// markEvery spares most hits a write, at the price of a coarser order of eviction.
	markEvery = time.Minute
	// abandonedAfter is the age at which a work folder is taken for that of a killed process.
	abandonedAfter = time.Hour
)

func sizeLimit() (int64, error) {
	text := os.Getenv(limitSetting)
	if text == "" {
		return defaultLimit, nil
	}
	limit, err := humanize.ParseBytes(text)
	if err != nil || limit > math.MaxInt64 {
		return 0, toolchain.Errorf("%s=%q is not a size such as 500MB or 2GiB", limitSetting, text)
	}
	return int64(limit), nil
}

func ledgerUnits(size int64) int64 { return (size + ledgerUnit - 1) / ledgerUnit }

func markUsed(path string, info fs.FileInfo) {
	if time.Since(info.ModTime()) > markEvery {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // failing only makes the object look older
	}
}

// makeRoom accounts for a new object and, if that passes the limit, evicts the least recently used ones down to three
// quarters of it. Removing an object does no harm to a process that has it loaded. Nothing here can fail a build.
func (c *Cache) makeRoom(size int64) {
	ledger, err := os.OpenFile(c.ledger(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer ledger.Close()
	units := ledgerUnits(size)
	_, _ = ledger.Write(make([]byte, units))
	// A ledger that holds this object alone is new, and knows nothing of what was here before.
	if info, err := ledger.Stat(); err == nil && info.Size() > units && info.Size()*ledgerUnit <= c.Limit {
		return
	}

	entries, _ := c.entries()
	slices.SortFunc(entries, func(a, b entry) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		units += ledgerUnits(entry.Size())
	}
	for _, oldest := range entries {
		if units*ledgerUnit <= c.Limit/4*3 {
			break
		}
		_ = os.Remove(oldest.path)
		units -= ledgerUnits(oldest.Size())
	}
	_ = os.Truncate(c.ledger(), units)
}

// entry is a file that the cache may remove.
type entry struct {
	path string
	fs.FileInfo
}

// entries lists the objects and the downloaded data files, which package compiler keeps beside them. Both kinds are
// named by a hash, and anything else is left alone.
func (c *Cache) entries() ([]entry, error) {
	var entries []entry
	for dir, suffixes := range map[string][]string{c.objectsDir(): {objectSuffix, unitSuffix, recordSuffix}, c.downloadsDir(): {""}} {
		files, err := os.ReadDir(dir)
		if err != nil && dir == c.objectsDir() {
			return nil, c.Unusable(err)
		}
		for _, file := range files {
			suffix := filepath.Ext(file.Name())
			if hash, err := hex.DecodeString(strings.TrimSuffix(file.Name(), suffix)); err != nil || !slices.Contains(suffixes, suffix) || len(hash) != sha256.Size {
				continue
			}
			if info, err := file.Info(); err == nil {
				entries = append(entries, entry{filepath.Join(dir, file.Name()), info})
			}
		}
	}
	return entries, nil
}

func (c *Cache) removeAbandonedWork() {
	entries, _ := os.ReadDir(c.workDirs())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(c.workDirs(), entry.Name()))
		}
	}
}

// Usage returns how many files the cache holds, and their size.
func (c *Cache) Usage() (count int, size int64, err error) {
	entries, err := c.entries()
	for _, entry := range entries {
		size += entry.Size()
	}
	return len(entries), size, err
}

// Clear removes every object and download. Builds that are under way in other processes go on undisturbed.
func (c *Cache) Clear() error {
	c.removeAbandonedWork()
	entries, err := c.entries()
	if err != nil {
		return err
	}
	for _, entry := range append(entries, entry{path: c.ledger()}) {
		if err := os.Remove(entry.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c.Unusable(err)
		}
	}
	return nil
}
