package native

import (
	"context"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/ccprobe"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Toolchain describes how kernels are built here.
type Toolchain struct {
	Command       string // the C compiler's path, with any arguments that CC gives it
	Version       string // the first line of its --version
	BaselineFlags []string
	TunedFlags    []string
}

// FindToolchain describes the C compiler that [Compile] would use. It runs that compiler to learn its version,
// and refuses one that is too old or would change the bits of results.
func FindToolchain(ctx context.Context) (Toolchain, error) {
	cc, err := toolchain.Find()
	if err != nil {
		return Toolchain{}, err
	}
	version, err := cc.Version(ctx)
	if err != nil {
		return Toolchain{}, err
	}
	if err := ccprobe.Check(ctx, cc); err != nil {
		return Toolchain{}, err
	}
	return Toolchain{cc.String(), version, toolchain.BaselineFlags(), toolchain.TunedFlags(HostTarget(0).VectorBytes)}, nil
}

// CacheInfo describes the disk cache of built kernels and downloaded data files.
type CacheInfo struct {
	Dir        string
	Files      int
	Bytes      int64
	LimitBytes int64 // past this the least recently used files go; UIRJIT_CACHE_LIMIT sets it
}

// InspectCache describes the cache that [Compile] would use, creating its folder if need be.
func InspectCache() (CacheInfo, error) {
	store, err := cache.Open()
	if err != nil {
		return CacheInfo{}, err
	}
	files, size, err := store.Usage()
	return CacheInfo{store.Dir, files, size, store.Limit}, err
}

// ClearCache empties the cache. Kernels that are loaded, here or elsewhere, go on working.
func ClearCache() error {
	store, err := cache.Open()
	if err != nil {
		return err
	}
	return store.Clear()
}
