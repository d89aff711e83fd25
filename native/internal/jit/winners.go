package jit

import (
	"crypto/sha256"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// The winners for one target are one record of the cache. It has a line for each program, the latest last, whose first
// word tells the program. Every hit reads the record, so the oldest lines go when it passes maxWinnersBytes.
const maxWinnersBytes = 256 << 10

// Winners returns those that were kept for a target. A record that is missing or damaged holds none.
func Winners(target compiler.Target) string {
	store, key, err := openWinners(target)
	if err != nil {
		return "" // a build will report it
	}
	stored, _ := store.Read(key)
	return string(stored)
}

var keeping sync.Mutex

// KeepWinners adds lines to the target's record.
func KeepWinners(target compiler.Target, winners string) error {
	store, key, err := openWinners(target)
	if err != nil {
		return err
	}
	keeping.Lock()
	defer keeping.Unlock()
	stored, _ := store.Read(key)
	return store.Write(key, []byte(withLines(string(stored), winners, maxWinnersBytes)))
}

func withLines(record, added string, maxBytes int) string {
	var kept []string
	programs, size := map[string]bool{}, 0
	for _, line := range slices.Backward(strings.Split(record+added, "\n")) {
		program, _, _ := strings.Cut(line, " ")
		if line == "" || programs[program] {
			continue
		}
		if size += len(line) + 1; size > maxBytes && kept != nil {
			break
		}
		kept, programs[program] = append(kept, line+"\n"), true
	}
	slices.Reverse(kept)
	return strings.Join(kept, "")
}

// openWinners names the record by all that the measurements depended on.
func openWinners(target compiler.Target) (*cache.Cache, cache.Key, error) {
	cc, err := FindCompiler()
	if err != nil {
		return nil, cache.Key{}, err
	}
	store, err := cache.Open()
	return store, sha256.Sum256(fmt.Appendf(nil, "winners %q %q %q %+v", release(), toolchain.CPUIdentity(), cc.Identity(), target)), err
}

// release identifies uirjit's source, since another one's defaults may beat these winners. A version lets the command
// and other programs share them. A build from an edited tree has only its file to go by.
var release = sync.OnceValue(func() string {
	const path = "github.com/uirjit/uirjit"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == path && m.Replace == nil && strings.HasPrefix(m.Version, "v") && !strings.HasSuffix(m.Version, "+dirty") {
				return m.Version
			}
		}
	}
	return executable
})
