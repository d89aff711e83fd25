// Package loader brings cached shared objects into this process, each once however many kernels use it.
package loader

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Library is a loaded object.
type Library struct {
	// Statics is to be held during any call that uses the object's static variables, which all its users share.
	Statics sync.Mutex
	// BuildTime is what the C compiler took over the object, now or when it was cached.
	BuildTime time.Duration

	key    cache.Key
	users  int           // guarded by loaded
	turn   chan struct{} // a lock on handle that can be waited for under a context
	handle uintptr
}

var loaded = struct {
	sync.Mutex
	libraries map[cache.Key]*Library
}{libraries: map[cache.Key]*Library{}}

// Open builds the recipe, unless it is cached, and loads it. Each Open needs its own Close.
func Open(ctx context.Context, recipe cache.Recipe) (*Library, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	library := acquire(recipe.Key())
	if err := library.ensureLoaded(ctx, recipe); err != nil {
		_ = library.Close() // err says more
		return nil, err
	}
	return library, nil
}

func acquire(key cache.Key) *Library {
	loaded.Lock()
	defer loaded.Unlock()
	library := loaded.libraries[key]
	if library == nil {
		library = &Library{key: key, turn: make(chan struct{}, 1)}
		loaded.libraries[key] = library
	}
	library.users++
	return library
}

// undefinedSymbol matches the complaint of glibc's loader, and that of macOS's.
var undefinedSymbol = regexp.MustCompile(`(?:undefined symbol: |symbol not found in flat namespace ['(]_)([^\s')]+)`)

func (l *Library) ensureLoaded(ctx context.Context, recipe cache.Recipe) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if l.handle != 0 {
		return nil
	}
	store, err := cache.Open()
	if err != nil {
		return err
	}
	if err := store.CheckExecutable(); err != nil {
		return err
	}
	const attempts = 10
	for attempt := 1; ; attempt++ {
		object, err := store.Get(ctx, l.key, recipe)
		if err != nil {
			return err
		}
		if l.handle, err = open(object.Path); err == nil {
			l.BuildTime = object.BuildTime
			return nil
		}
		if symbol := undefinedSymbol.FindStringSubmatch(err.Error()); symbol != nil {
			return fmt.Errorf("the C uses %s, which nothing defines", symbol[1])
		}
		// Another process may have evicted the object just now, and may even have put it back.
		if _, missing := os.Stat(object.Path); attempt == attempts || missing == nil && attempt > 1 {
			return toolchain.Errorf("cannot load what %s built (%w): check that CC builds for this machine, "+
				"and that programs may run in the cache folder %s, which UIRJIT_CACHE sets", recipe.Compiler, err, store.Dir)
		}
	}
}

// Symbol returns the address of one of the library's functions.
func (l *Library) Symbol(name string) (uintptr, error) { return symbol(l.handle, name) }

// Close unloads the library if this was its last user.
func (l *Library) Close() error {
	// Unloading under the lock keeps a new Library from sharing static variables with this one.
	loaded.Lock()
	defer loaded.Unlock()
	if l.users--; l.users > 0 {
		return nil
	}
	delete(loaded.libraries, l.key)
	if l.handle == 0 {
		return nil
	}
	return unload(l.handle)
}
