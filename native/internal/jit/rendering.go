package jit

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
)

// rendering is all that the compiler makes of a program.
type rendering struct {
	Code  *compiler.Code
	Units []string // the last has the kernel
	Took  time.Duration
}

// render returns the program as tuned C for a target, or as plain C without one. It takes that from the cache if this
// very executable has made it before. A cache that cannot be used is for the build to report.
func render(program *compiler.Program, plan compiler.Plan, target *compiler.Target) (rendering, error) {
	store, err := cache.Open()
	if err != nil || executable == "" {
		return renderAfresh(program, plan, target)
	}
	key := renderingKey(executable, program, plan, target)
	var r rendering
	if stored, ok := store.Read(key); ok && gob.NewDecoder(bytes.NewReader(stored)).Decode(&r) == nil {
		return r, nil
	}
	if r, err = renderAfresh(program, plan, target); err != nil {
		return r, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return r, err
	}
	_ = store.Write(key, encoded.Bytes())
	return r, nil
}

func renderingKey(build string, program *compiler.Program, plan compiler.Plan, target *compiler.Target) cache.Key {
	return sha256.Sum256(fmt.Appendf(nil, "rendering %q %x %v %+v", build, program.Digest(), plan, target))
}

func renderAfresh(program *compiler.Program, plan compiler.Plan, target *compiler.Target) (r rendering, err error) {
	start := time.Now()
	if target != nil {
		r.Code, r.Units, err = program.RenderUnits(plan, *target)
	} else if r.Code, err = program.Render(plan); err == nil {
		r.Units = []string{r.Code.Source}
	}
	r.Took = time.Since(start)
	return r, err
}
