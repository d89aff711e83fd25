// Package cache keeps rendered C, compiled units and shared objects on disk, for any number of processes at once and
// without locks.
//
// An object is named by a hash of everything that went into it. It is built in a folder of its own, sealed with a
// trailer, and renamed into place, so a name never shows half a file and a loaded file is never overwritten. The seal
// is checked before every use, which also covers a crash before the data reached the disk.
package cache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// format is part of every key, so objects stored in another layout are never looked at.
const format = "uirjit object 1"

// Recipe is everything that goes into an object.
type Recipe struct {
	Compiler *toolchain.Compiler
	Source   string
	Flags    []string
	// Units are further sources. Each is compiled and cached apart, without LinkFlags, and then linked with Source.
	Units     []string
	LinkFlags []string
}

// Key identifies an object.
type Key [sha256.Size]byte

// Key hashes the recipe together with the compiler's identity and this CPU's.
func (r Recipe) Key() Key { return r.keyOn(toolchain.CPUIdentity()) }

func (r Recipe) keyOn(cpu string) Key {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q\n", format, cpu, r.Compiler.Identity(), r.Flags, r.LinkFlags)
	for _, unit := range r.Units {
		fmt.Fprintf(hash, "%d\n%s", len(unit), unit)
	}
	fmt.Fprintf(hash, "source\n%s", r.Source)
	return Key(hash.Sum(nil))
}

// Object is a file whose seal has just been checked.
type Object struct {
	Path      string
	Contents  []byte        // without the seal
	BuildTime time.Duration // what the C compiler took, whenever it was that it ran
}

// Get returns the object with this key, which must be the recipe's, and builds it if it is missing or damaged.
func (c *Cache) Get(ctx context.Context, key Key, recipe Recipe) (Object, error) {
	return c.get(ctx, key, recipe, objectSuffix)
}

func (c *Cache) get(ctx context.Context, key Key, recipe Recipe, suffix string) (Object, error) {
	object, found := c.find(key, suffix)
	if found {
		return object, nil
	}
	return c.build(ctx, key, recipe, object.Path)
}

// find gives the object's path even if nothing sound is there.
func (c *Cache) find(key Key, suffix string) (object Object, found bool) {
	object.Path = c.pathOf(key, suffix)
	// Anyone can forge a seal, and the folder may have been open to others before it was made private.
	if info, err := os.Lstat(object.Path); err == nil && info.Mode().IsRegular() && isOurs(info) {
		contents, _ := os.ReadFile(object.Path) // what cannot be read has no seal
		if buildTime, ok := checkSeal(key, contents); ok {
			markUsed(object.Path, info)
			return Object{object.Path, contents[:len(contents)-sealBytes], buildTime}, true
		}
	}
	return object, false
}

func (c *Cache) pathOf(key Key, suffix string) string {
	return filepath.Join(c.objectsDir(), hex.EncodeToString(key[:])+suffix)
}

// Read returns what Write stored under a key, unless it is missing or damaged.
func (c *Cache) Read(key Key) (contents []byte, found bool) {
	object, found := c.find(key, recordSuffix)
	return object.Contents, found
}

// Write stores bytes under a key.
func (c *Cache) Write(key Key, contents []byte) error {
	workDir, err := c.newWorkDir()
	if err != nil {
		return c.Unusable(err)
	}
	defer os.RemoveAll(workDir)
	return c.store(key, Object{Path: c.pathOf(key, recordSuffix), Contents: contents}, filepath.Join(workDir, "record"))
}

// store seals an object in a file of a work folder, and renames that into place.
func (c *Cache) store(key Key, object Object, draft string) error {
	sealed := binary.LittleEndian.AppendUint64(slices.Clone(object.Contents), uint64(object.BuildTime))
	sealed = append(sealed, sealHash(key, sealed)...)
	err := errors.Join(os.WriteFile(draft, sealed, 0o600), os.Chmod(draft, 0o600))
	if err == nil {
		c.makeRoom(int64(len(sealed)))
		err = os.Rename(draft, object.Path)
	}
	if err != nil {
		return c.Unusable(err)
	}
	return nil
}

// A seal follows the object's own bytes, where loaders do not look: the build time, then a hash of the key and of all
// that precedes the hash. With the key in it, a sound object under another's name is caught too.
const sealBytes = 8 + sha256.Size

func sealHash(key Key, contents []byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(contents)
	return hash.Sum(nil)
}

func checkSeal(key Key, contents []byte) (buildTime time.Duration, ok bool) {
	if len(contents) < sealBytes {
		return 0, false
	}
	hashAt := len(contents) - sha256.Size
	buildTime = time.Duration(binary.LittleEndian.Uint64(contents[len(contents)-sealBytes:]))
	return buildTime, bytes.Equal(contents[hashAt:], sealHash(key, contents[:hashAt]))
}
