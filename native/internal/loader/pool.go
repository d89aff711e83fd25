package loader

import (
	"context"
	"sync/atomic"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

var poolAddress atomic.Uintptr

// Pool returns the address of pool.Symbol in the process's one thread pool, which the first call loads for good.
func Pool(ctx context.Context, cc *toolchain.Compiler) (uintptr, error) {
	if address := poolAddress.Load(); address != 0 {
		return address, nil
	}
	library, err := Open(ctx, cache.Recipe{Compiler: cc, Source: pool.Source(), Flags: pool.Flags()})
	if err != nil {
		return 0, err
	}
	address, err := library.Symbol(pool.Symbol)
	if err != nil || !poolAddress.CompareAndSwap(0, address) {
		_ = library.Close() // never called, so it has no threads
	}
	return poolAddress.Load(), err
}
