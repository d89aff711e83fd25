// Package cache keeps built shared objects on disk, for any number of processes at once and without locks.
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
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/uirjit/uirjit/native/internal/toolchain"
	"golang.org/x/sync/semaphore"
)

// format is part of every key, so objects stored in another layout are never looked at.
const format = "uirjit object 1"

// Recipe is everything that goes into an object.
type Recipe struct {
	Compiler *toolchain.Compiler
	Source   string
	Flags    []string
}

// Key identifies an object.
type Key [sha256.Size]byte

// Key hashes the recipe together with the compiler's identity and this CPU's.
func (r Recipe) Key() Key { return r.keyOn(toolchain.CPUIdentity()) }

func (r Recipe) keyOn(cpu string) Key {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q\n", format, cpu, r.Compiler.Identity(), r.Flags)
	io.WriteString(hash, r.Source)
	return Key(hash.Sum(nil))
}

// Object is a shared object whose seal has just been checked.
type Object struct {
	Path      string
	BuildTime time.Duration // what the C compiler took, whenever it was that it ran
}

// Get returns the object with this key, which must be the recipe's, and builds it if it is missing or damaged.
func (c *Cache) Get(ctx context.Context, key Key, recipe Recipe) (Object, error) {
	path := filepath.Join(c.objectsDir(), hex.EncodeToString(key[:])+objectSuffix)
	// Anyone can forge a seal, and the folder may have been open to others before it was made private.
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && isOurs(info) {
		contents, _ := os.ReadFile(path) // what cannot be read has no seal
		if buildTime, ok := checkSeal(key, contents); ok {
			markUsed(path, info)
			return Object{path, buildTime}, nil
		}
	}
	return c.build(ctx, key, recipe, path)
}

// compilerSlots keeps a burst of misses from starting more compilers than can run.
var compilerSlots = semaphore.NewWeighted(int64(max(2, runtime.NumCPU())))

func (c *Cache) build(ctx context.Context, key Key, recipe Recipe, path string) (Object, error) {
	if err := compilerSlots.Acquire(ctx, 1); err != nil {
		return Object{}, err
	}
	defer compilerSlots.Release(1)

	workDir, err := c.newWorkDir()
	if err != nil {
		return Object{}, c.Unusable(err)
	}
	defer os.RemoveAll(workDir)
	built := filepath.Join(workDir, "object")
	start := time.Now()
	err = recipe.Compiler.Build(ctx, recipe.Source, recipe.Flags, built)
	if refusal, ok := errors.AsType[*toolchain.CompileError](err); ok && refusal.OutOfSpace() {
		return Object{}, c.Unusable(errors.New("no space left for the C compiler's output"))
	} else if err != nil {
		return Object{}, err
	}
	object := Object{path, time.Since(start)}

	size, err := appendSeal(built, key, object.BuildTime)
	if err == nil {
		c.makeRoom(size)
		err = os.Rename(built, path)
	}
	if err != nil {
		return Object{}, c.Unusable(err)
	}
	return object, nil
}

// A seal follows the object's own bytes, where loaders do not look: the build time, then a hash of the key and of all
// that precedes the hash. With the key in it, a sound object under another's name is caught too.
const sealBytes = 8 + sha256.Size

func sealHash(key Key, parts ...[]byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

func appendSeal(path string, key Key, buildTime time.Duration) (size int64, err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	contents, err := io.ReadAll(file)
	if err != nil {
		return 0, err
	}
	seal := binary.LittleEndian.AppendUint64(nil, uint64(buildTime))
	seal = append(seal, sealHash(key, contents, seal)...)
	if _, err := file.Write(seal); err != nil {
		return 0, err
	}
	return int64(len(contents) + len(seal)), file.Chmod(0o600)
}

func checkSeal(key Key, contents []byte) (buildTime time.Duration, ok bool) {
	if len(contents) < sealBytes {
		return 0, false
	}
	hashAt := len(contents) - sha256.Size
	buildTime = time.Duration(binary.LittleEndian.Uint64(contents[len(contents)-sealBytes:]))
	return buildTime, bytes.Equal(contents[hashAt:], sealHash(key, contents[:hashAt]))
}
