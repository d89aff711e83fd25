package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/uirjit/uirjit/native/internal/toolchain"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// compilers is how many C compilers may run at once, however many builds there are.
var (
	compilers     = max(2, runtime.NumCPU())
	compilerSlots = semaphore.NewWeighted(int64(compilers))
)

type progressKey struct{}

// WithProgress returns a context under which each build of several units says how many of them are done.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// build makes the recipe's object, and stores it at path.
func (c *Cache) build(ctx context.Context, key Key, recipe Recipe, path string) (Object, error) {
	workDir, err := c.newWorkDir()
	if err != nil {
		return Object{}, c.Unusable(err)
	}
	defer os.RemoveAll(workDir)
	built, object := filepath.Join(workDir, "object"), Object{Path: path}
	flags := slices.Concat(recipe.Flags, recipe.LinkFlags)
	makeObject := func() error { return recipe.Compiler.Build(ctx, recipe.Source, flags, built) }
	if len(recipe.Units) > 0 {
		var parts []string
		if parts, object.BuildTime, err = c.buildUnits(ctx, recipe, workDir); err != nil {
			return Object{}, err
		}
		makeObject = func() error { return recipe.Compiler.Link(ctx, parts, flags, built) }
	}

	if err := compilerSlots.Acquire(ctx, 1); err != nil {
		return Object{}, err
	}
	start := time.Now()
	err = makeObject()
	object.BuildTime += time.Since(start)
	compilerSlots.Release(1)
	if refusal, ok := errors.AsType[*toolchain.CompileError](err); ok && refusal.OutOfSpace() {
		return Object{}, c.Unusable(errors.New("no space left for the C compiler's output"))
	} else if err != nil {
		return Object{}, err
	}
	if object.Contents, err = os.ReadFile(built); err != nil {
		return Object{}, c.Unusable(err)
	}
	return object, c.store(key, object, built)
}

// buildUnits gets the object file of each unit, and copies it into a folder, where no eviction can reach it. It also
// returns about how long they take side by side when none is cached.
func (c *Cache) buildUnits(ctx context.Context, recipe Recipe, dir string) (paths []string, took time.Duration, err error) {
	sources := append(slices.Clone(recipe.Units), recipe.Source)
	// The longest go first, so that none is left to run alone at the end.
	slices.SortStableFunc(sources, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	report, _ := ctx.Value(progressKey{}).(func(done, total int))
	var mu sync.Mutex
	var times []time.Duration
	var sum time.Duration
	builds, ctx := errgroup.WithContext(ctx)
	builds.SetLimit(compilers)
	for i, source := range sources {
		path := filepath.Join(dir, fmt.Sprintf("unit%d.o", i))
		paths = append(paths, path)
		builds.Go(func() error {
			unit := Recipe{Compiler: recipe.Compiler, Source: source, Flags: append(slices.Clone(recipe.Flags), "-c")}
			key := unit.Key()
			object, err := c.get(ctx, key, unit, unitSuffix)
			if err != nil {
				return err
			}
			if err := os.WriteFile(path, object.Contents, 0o600); err != nil {
				return c.Unusable(err)
			}
			mu.Lock()
			defer mu.Unlock()
			if times, sum = append(times, object.BuildTime), sum+object.BuildTime; report != nil {
				report(len(times), len(sources))
			}
			return nil
		})
	}
	if err := builds.Wait(); err != nil {
		return nil, 0, err
	}
	return paths, max(slices.Max(times), sum/time.Duration(compilers)), nil
}
