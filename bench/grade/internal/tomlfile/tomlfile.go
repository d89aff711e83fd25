// Package tomlfile reads the TOML files that a teacher edits, and puts a line and a hint on every mistake in them.
package tomlfile

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/uirjit/uirjit/compiler"
)

// A Value is what a key is set to.
type Value struct{ decoded any }

// Walk visits the tables and the settings of a file in order, a table before what it holds, and perhaps again.
// The file's name is for messages.
func Walk(file string, source []byte, visit func(key []string, value Value) error) error {
	source, err := compiler.DecodeText(source)
	if err == nil {
		err = walk(string(source), visit)
	}
	if failure, ok := errors.AsType[toml.ParseError](err); ok {
		return explain(file, string(source), failure)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// A table is left undecoded, since only then can the decoder put a line number on an error of ours.
type table = map[string]toml.Primitive

// A reader takes one TOML value.
type reader func(Value) error

func (r reader) UnmarshalTOML(value any) error { return r(Value{value}) }

func walk(source string, visit func([]string, Value) error) error {
	var root table
	meta, err := toml.Decode(source, &root)
	if err != nil {
		return err
	}
	for _, key := range meta.Keys() {
		// Walk down from the root: a dotted key has no entry of its own for the tables that it passes through.
		parent := root
		for depth, name := range key {
			value := parent[name]
			read := reader(func(v Value) error { return visit(key[:depth+1], v) })
			if err := meta.PrimitiveDecode(value, &read); err != nil {
				return err
			}
			if parent = nil; depth+1 < len(key) {
				if err := meta.PrimitiveDecode(value, &parent); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// IsTable reports whether the value holds settings.
func (v Value) IsTable() bool {
	_, is := v.decoded.(map[string]any)
	return is
}

// Number gives NaN for a value that is no number.
func (v Value) Number() float64 {
	switch number := v.decoded.(type) {
	case int64:
		return float64(number)
	case float64:
		return number
	}
	return math.NaN()
}

// Between gives a number within bounds. The key's name is for the message.
func (v Value) Between(name string, least, most float64) (float64, error) {
	if number := v.Number(); number >= least && number <= most {
		return number, nil
	}
	return 0, fmt.Errorf("%s must be a number from %.0f to %.0f, not %v", name, least, most, v)
}

// Bool gives true or false.
func (v Value) Bool(name string) (bool, error) {
	if truth, ok := v.decoded.(bool); ok {
		return truth, nil
	}
	return false, fmt.Errorf("%s must be true or false, not %v", name, v)
}

// Text gives a string.
func (v Value) Text(name string) (string, error) {
	if text, ok := v.decoded.(string); ok {
		return text, nil
	}
	return "", fmt.Errorf("%s must be text in quotes, not %v", name, v)
}

// Texts gives an array of strings.
func (v Value) Texts() (texts []string, ok bool) {
	items, ok := v.decoded.([]any)
	for _, item := range items {
		text, isText := item.(string)
		texts, ok = append(texts, text), ok && isText
	}
	return texts, ok
}

func (v Value) String() string { return fmt.Sprintf("%#v", v.decoded) }

// Key spells a name as a key of a table, in quotes if it needs them.
func Key(name string) string { return toml.Key{name}.String() }

// Suggest gives a clause that names the choice nearest to a misspelt word, or nothing.
func Suggest(word string, choices ...string) string {
	best, nearest := "", 3
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < nearest {
			best, nearest = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
