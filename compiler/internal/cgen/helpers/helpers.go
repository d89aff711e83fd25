// Package helpers holds the C definitions that generated code may use, each as a record of its name, the helpers that
// it needs, and its code.
package helpers

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Prelude opens all tuned C, and takes the place of the standard headers.
//
//go:embed prelude.c.txt
var Prelude string

// helper is one function, macro or type. One with a $ in its name exists for 4, 8 and 16 lanes, with that number for
// each $ in the record.
type helper struct {
	name  string
	needs needs
	code  string
}

// needs lists helpers in the order in which the code mentions them. The baseline's C depends on that order.
type needs []string

func (h helper) forLanes(lanes int) helper {
	fill := strings.NewReplacer("$", strconv.Itoa(lanes)).Replace
	filled := helper{name: fill(h.name), code: fill(h.code)}
	for _, name := range h.needs {
		filled.needs = append(filled.needs, fill(name))
	}
	return filled
}

var byName = sync.OnceValue(func() map[string]helper {
	all := map[string]helper{}
	for _, h := range slices.Concat(portable, tunedScalar, vector, vectorMath(), exactSum) {
		for _, lanes := range []int{4, 8, 16} {
			filled := h.forLanes(lanes)
			all[filled.name] = filled
		}
	}
	return all
})

// Link returns the code of the named helpers, each once and after those that it needs.
func Link(names []string) string {
	var text strings.Builder
	linked := map[string]bool{}
	var link func(names []string)
	link = func(names []string) {
		for _, name := range names {
			if linked[name] {
				continue
			}
			h, known := byName()[name]
			if !known {
				panic(fmt.Sprintf("helpers: %s is not defined", name))
			}
			linked[name] = true
			link(h.needs)
			text.WriteString(strings.TrimSpace(h.code) + "\n")
		}
	}
	link(names)
	return text.String()
}
