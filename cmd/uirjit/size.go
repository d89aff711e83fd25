package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/compiler"
)

// sizeFlag is --size. It may be repeated, or list several sizes.
type sizeFlag compiler.Sizes

func (s sizeFlag) Type() string   { return "NAME=N" }
func (s sizeFlag) String() string { return compiler.Sizes(s).String() }

func (s sizeFlag) Set(text string) error {
	pairs := strings.Fields(strings.ReplaceAll(text, ",", " "))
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

var errSizeForm = errors.New("want a name and a value, such as n=4096 or n=4k,m=64")

// addSizeFlag gives root and all its commands --size.
func addSizeFlag(root *cobra.Command) {
	root.PersistentFlags().Var(sizeFlag{}, "size", "a size of a template, in place of its default; may be repeated")
}

// sizes returns --size.
func sizes(cmd *cobra.Command) compiler.Sizes {
	return compiler.Sizes(cmd.Root().PersistentFlags().Lookup("size").Value.(sizeFlag))
}
