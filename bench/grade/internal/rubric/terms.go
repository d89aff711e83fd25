package rubric

import (
	"errors"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/tomlfile"
	"github.com/uirjit/uirjit/compiler"
)

// Terms say how one test counts.
type Terms struct {
	Weight     float64
	Target     float64 // the speed-up that earns full marks, or 0 for none
	SpeedShare float64 // the part of the weight that depends on reaching Target
	Hidden     bool
	Reveal     Reveal

	NoOptimizePragmas, NoTargetAttributes bool
}

// Usual are the terms of a test that no rubric names.
var Usual = Terms{Weight: 1, SpeedShare: 0.5}

// Reveal is when Gradescope shows a hidden test, in its own words. The zero value is never.
type Reveal string

// The times at which a hidden test can be shown.
const (
	AfterPublished Reveal = "after_published"
	AfterDueDate   Reveal = "after_due_date"
)

// The keys of a test's table. Those of sharedKeys may also stand above the first table, for all tests.
var (
	sharedKeys = []string{"speed_share", "reveal", "optimize_pragmas", "target_attributes"}
	testKeys   = append([]string{"weight", "target", "hidden", "variants"}, sharedKeys...)
)

// readTerm checks a key of a test, and returns its effect.
func readTerm(name string, value tomlfile.Value) (func(*Terms), error) {
	switch name {
	case "weight":
		weight, err := value.Between(name, 0, 1e6)
		return func(t *Terms) { t.Weight = weight }, err
	case "target":
		target := value.Number()
		if !(target > 1 && target <= 1e6) {
			return nil, fmt.Errorf("target must be a number above 1 and at most 1000000, not %v", value)
		}
		return func(t *Terms) { t.Target = target }, nil
	case "speed_share":
		share, err := value.Between(name, 0, 1)
		return func(t *Terms) { t.SpeedShare = share }, err
	case "hidden":
		hidden, err := value.Bool(name)
		return func(t *Terms) { t.Hidden = hidden }, err
	case "reveal":
		switch text, _ := value.Text(name); Reveal(text) {
		case AfterPublished, AfterDueDate:
			return func(t *Terms) { t.Reveal = Reveal(text) }, nil
		case "never":
			return func(t *Terms) { t.Reveal = "" }, nil
		}
		return nil, fmt.Errorf(`reveal must be %q, %q or "never", not %v`, AfterPublished, AfterDueDate, value)
	case "optimize_pragmas":
		allowed, err := value.Bool(name)
		return func(t *Terms) { t.NoOptimizePragmas = !allowed }, err
	case "target_attributes":
		allowed, err := value.Bool(name)
		return func(t *Terms) { t.NoTargetAttributes = !allowed }, err
	}
	return nil, fmt.Errorf("unknown key %q%s (a test has %s)", name, tomlfile.Suggest(name, testKeys...), strings.Join(testKeys, ", "))
}

var errVariantForm = errors.New(`variants must be a list of sizes in quotes, such as ["n=96", "n=1k m=33"]`)

func readVariants(value tomlfile.Value) (variants []compiler.Sizes, err error) {
	texts, ok := value.Texts()
	if !ok {
		return nil, errVariantForm
	}
	for _, text := range texts {
		sizes := compiler.Sizes{}
		for pair := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			name, size, _ := strings.Cut(pair, "=")
			if _, repeated := sizes[name]; repeated || name == "" || size == "" {
				return nil, errVariantForm
			} else if sizes[name], err = compiler.ParseSize(size); err != nil {
				return nil, fmt.Errorf("the variant %q: %w", text, err)
			}
		}
		if variants = append(variants, sizes); len(sizes) == 0 {
			return nil, errVariantForm
		}
	}
	return variants, nil
}

// Table writes the terms of a visible test as a rubric's table. It is empty if they are the usual ones.
func (t Terms) Table(test string) string {
	var lines strings.Builder
	if t.Weight != Usual.Weight {
		fmt.Fprintf(&lines, "weight = %g\n", t.Weight)
	}
	if t.Target != Usual.Target {
		fmt.Fprintf(&lines, "target = %g\n", t.Target)
	}
	if t.SpeedShare != Usual.SpeedShare {
		fmt.Fprintf(&lines, "speed_share = %g\n", t.SpeedShare)
	}
	if t.NoOptimizePragmas {
		lines.WriteString("optimize_pragmas = false\n")
	}
	if t.NoTargetAttributes {
		lines.WriteString("target_attributes = false\n")
	}
	if lines.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("\n[tests.%s]\n%s", tomlfile.Key(test), &lines)
}
