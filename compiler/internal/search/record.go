package search

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// Winners are stored as text, with a line for each program that was searched: the program's key, a space, and a record
// in JSON. A record that is empty says that nothing beat the default.
type record struct {
	Values map[int]bool   `json:"values,omitempty"` // by the node's ID: whether it is materialized
	Nests  map[key]string `json:"nests,omitempty"`
	// Joint has the nests that only won together with others, and so are not lent to other programs.
	Joint map[key]bool `json:"joint,omitempty"`
}

type key string

func keyOf(text string) key {
	digest := sha256.Sum256([]byte(text))
	return key(hex.EncodeToString(digest[:12]))
}

// Program is what a search is for.
type Program struct {
	Listing *ir.Listing
	Graph   *ir.Graph // has its nodes
	Plan    plan.Plan
	Pins    plan.Pins // the caller's, which no winner overrules
}

// key is the same for programs that differ only in names, comments and data.
func (p *Program) key() key {
	var text strings.Builder
	fmt.Fprintln(&text, p.Plan, p.Pins)
	for _, n := range p.Graph.Nodes() {
		fmt.Fprintln(&text, n.Op, n.DType, n.Shape, n.Bits, n.Ints, n.Fold, n.Pop, n.Axis, n.Slot)
		for _, arg := range n.Args {
			fmt.Fprintln(&text, arg.ID)
		}
	}
	return keyOf(text.String())
}

// nestKey adds to a site's own key what its speed depends on besides: where it runs, where its result goes, and the
// nests that it would take in. The usual schedule stands for all else that the cost model saw.
func nestKey(chosen plan.Plan, site *schedule.Site, usual schedule.Schedule) key {
	var text strings.Builder
	fmt.Fprintln(&text, chosen, site.Key(), site.Threaded, site.Staged, site.Block != nil, usual)
	for _, store := range site.Nest.Stores {
		fmt.Fprintln(&text, store.Array.Home)
	}
	for _, place := range usual.Places() {
		if place < len(site.Statements) {
			fmt.Fprintln(&text, len(loops.Nodes(loops.Values(site.Statements[place])...)))
			for _, a := range loops.Arrays(site.Statements[place]) {
				fmt.Fprintln(&text, a.Len)
			}
		}
	}
	return keyOf(text.String())
}

func (r record) line(program key) string {
	encoded, _ := json.Marshal(r) // it has nothing that JSON lacks
	return fmt.Sprintf("%s %s\n", program, encoded)
}

// recordFor returns a program's own record, which was measured as a whole. A program that has none borrows the nests of
// all others. Lines that make no sense are passed over.
func recordFor(program key, winners string) record {
	borrowed := record{Nests: map[key]string{}}
	for line := range strings.Lines(winners) {
		var r record
		owner, encoded, _ := strings.Cut(line, " ")
		if json.Unmarshal([]byte(encoded), &r) != nil {
			continue
		}
		if key(owner) == program {
			return r
		}
		for k, steps := range r.Nests {
			if !r.Joint[k] {
				borrowed.Nests[k] = steps
			}
		}
	}
	return borrowed
}
