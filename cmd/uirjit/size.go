package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/compiler"
)

// sizeFlag is --size. It may be repeated, or list several sizes.
type sizeFlag compiler.Sizes

func (s sizeFlag) Type() string   { return "NAME=N" }
func (s sizeFlag) String() string { return compiler.Sizes(s).String() }

func (s sizeFlag) Set(text string) error {
	pairs := sizeItems(text)
	if len(pairs) == 0 {
		return errSizeForm
	}
	for _, pair := range pairs {
		name, value, paired := strings.Cut(pair, "=")
		size, err := compiler.ParseSize(value)
		switch _, repeated := s[name]; {
		case !paired || name == "":
			return errSizeForm
		case strings.Contains(value, ".."):
			return errors.New("only sweep takes a range of sizes")
		case err != nil:
			return err
		case repeated:
			return fmt.Errorf("%s is given twice", name)
		}
		s[name] = size
	}
	return nil
}

func sizeItems(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

var errSizeForm = errors.New("want a name and a value, such as n=4096 or n=4k,m=64")

// addSizeFlag gives root and all its commands --size.
func addSizeFlag(root *cobra.Command) {
	root.PersistentFlags().Var(sizeFlag{}, "size", "a size of a template, in place of its default; may be repeated")
}

// sizes returns --size.
func sizes(cmd *cobra.Command) compiler.Sizes {
	return compiler.Sizes(cmd.Root().PersistentFlags().Lookup("size").Value.(sizeFlag))
}

// sweptSizeFlag is the --size of sweep, in which one size may have several values.
type sweptSizeFlag struct{ options *bench.SweepOptions }

func (s sweptSizeFlag) Type() string   { return "NAME=SIZES" }
func (s sweptSizeFlag) String() string { return "" }

func (s sweptSizeFlag) Set(text string) error {
	// An item with no name is one more value of the size before it.
	var assignments []string
	for _, item := range sizeItems(text) {
		if last := len(assignments) - 1; last >= 0 && !strings.Contains(item, "=") {
			assignments[last] += "," + item
		} else {
			assignments = append(assignments, item)
		}
	}
	if len(assignments) == 0 {
		return errSizeForm
	}
	for _, assignment := range assignments {
		if err := s.assign(assignment); err != nil {
			return err
		}
	}
	return nil
}

func (s sweptSizeFlag) assign(assignment string) error {
	name, values, _ := strings.Cut(assignment, "=")
	_, fixed := s.options.Fixed[name]
	switch {
	case name == "" || values == "":
		return errSizeForm
	case fixed || name == s.options.Size:
		return fmt.Errorf("%s is given twice", name)
	case !strings.Contains(values, "..") && !strings.Contains(values, ","):
		return sizeFlag(s.options.Fixed).Set(assignment)
	case s.options.Size != "":
		return fmt.Errorf("only one size can vary, and %s does; a default such as %s=%[1]s in the header makes one follow another", s.options.Size, name)
	}
	s.options.Size = name
	for item := range strings.SplitSeq(values, ",") {
		points, err := doublings(item)
		if err != nil {
			return err
		}
		s.options.Points = append(s.options.Points, points...)
	}
	return nil
}

// doublings reads "1k..6k" as 1k, 2k, 4k and 6k, and a lone size as itself.
func doublings(text string) ([]int, error) {
	from, to, isRange := strings.Cut(text, "..")
	first, err := compiler.ParseSize(from)
	if err != nil || !isRange {
		return []int{first}, err
	}
	last, err := compiler.ParseSize(to)
	if err == nil && (first < 1 || last < first) {
		err = errors.New("a range goes up from 1 or more, as in 1k..16m")
	}
	var points []int
	for size := first; size < last && err == nil; size *= 2 {
		points = append(points, size)
	}
	return append(points, last), err
}
