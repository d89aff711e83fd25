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
	for _, h := range slices.Concat(portable, tunedScalar, vector, vectorMath(), exactSum, relaySum, calls) {
		for _, lanes := range []int{4, 8, 16} {
			filled := h.forLanes(lanes)
			all[filled.name] = filled
		}
	}
	return all
})

func lookUp(name string) helper {
	h, known := byName()[name]
	if !known {
		panic(fmt.Sprintf("helpers: %s is not defined", name))
	}
	return h
}

// isApart reports whether the helper is a large function that may have a translation unit of its own. Its head may name
// no other helper.
func (h helper) isApart() bool { return strings.HasPrefix(h.code, "\nUIR_LINKAGE ") }

// inOrder lists the named helpers, each once and after those that it needs. It does not look into those that are declared.
func inOrder(names []string, declared func(helper) bool) []helper {
	var list []helper
	listed := map[string]bool{}
	var visit func(names []string)
	visit = func(names []string) {
		for _, name := range names {
			if listed[name] {
				continue
			}
			h := lookUp(name)
			if listed[name] = true; declared(h) {
				head, _, _ := strings.Cut(h.code, " {")
				h.code = head + ";"
			} else {
				visit(h.needs)
			}
			list = append(list, h)
		}
	}
	visit(names)
	return list
}

func codeOf(list []helper) string {
	var text strings.Builder
	for _, h := range list {
		text.WriteString(strings.TrimSpace(h.code) + "\n")
	}
	return text.String()
}

// Link returns the code of the named helpers, each once and after those that it needs.
func Link(names []string) string { return codeOf(inOrder(names, func(helper) bool { return false })) }

// LinkUnit is like Link, but only declares the helpers that Apart gives units of their own.
func LinkUnit(names []string) string { return codeOf(inOrder(names, helper.isApart)) }

// Apart returns the code of each helper that LinkUnit leaves out.
func Apart(names []string) []string {
	var units []string
	for _, h := range inOrder(names, func(helper) bool { return false }) {
		if h.isApart() {
			units = append(units, codeOf(inOrder([]string{h.name}, func(other helper) bool { return other.isApart() && other.name != h.name })))
		}
	}
	return units
}

// InlineBytes is about how much C one use of a helper stands for.
func InlineBytes(name string) int {
	h := lookUp(name)
	if !strings.Contains(h.code, "UIR_INLINE") {
		return 0
	}
	// Of a helper's versions for several CPUs only one is compiled, and its head costs nothing.
	_, body, _ := strings.Cut(h.code, "{")
	bytes := len(body) / (1 + 2*strings.Count(body, "\n#e"))
	for _, needed := range h.needs {
		bytes += InlineBytes(needed)
	}
	return bytes
}
