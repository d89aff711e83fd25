package verify

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/native/cscan"
	"github.com/uirjit/uirjit/native/internal/objfile"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
)

var macCC = flag.String("macos-cc", "", "a clang that builds for macOS, with its headers")

// TestBuildingForMacOS takes each specimen as far as it can go without a Mac: it is built, and judged by the rules.
func TestBuildingForMacOS(t *testing.T) {
	if *macCC == "" {
		t.Skip("make test-macos-build runs this")
	}
	cc := &toolchain.Compiler{Path: *macCC}
	if _, err := worker.NewRuntime(t.Context(), cc); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"correct", "faulty"} {
		t.Run(folder, func(t *testing.T) {
			eachSpecimen(t, folder, func(t *testing.T, s specimen) {
				if s.comments["only on"] != nil {
					t.Skip("it is for one CPU")
				}
				buildForMacOS(t, cc, s)
			})
		})
	}
}

func buildForMacOS(t *testing.T, cc *toolchain.Compiler, s specimen) {
	expects := func(verdict Verdict) bool { return slices.Contains(s.comments["verdict"], verdict.String()) }
	options := s.options
	options.InProcess = true // so that the compiler can read its headers
	b, err := machOLinker.newBuilder(cc, s.source, options)
	if err != nil {
		t.Fatal(err)
	}
	defer b.close()
	kernel := cscan.Kernel{Name: sourceFile, Source: s.source}
	if kernel.Preprocessed, _, err = b.compile(t.Context(), time.Minute, sourceFile, preprocessedFile, "-E"); err == nil {
		kernel.Object, _, err = b.ordinary(t.Context(), time.Minute)
	}
	if expects(CompileFailed) && errors.As(err, new(*refusal)) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	check := &cCheck{COptions: s.options, program: s.program, report: new(CReport)}
	if _, err := check.checkRules(t.Context(), kernel); err != nil {
		t.Fatal(err)
	}
	report := check.report
	if (report.Verdict() == BrokenRule) != expects(BrokenRule) || (len(report.Unchecked) > 0) != (s.options.Name == "beyond_the_parser.c") {
		t.Errorf("want the verdict %q, got\n%v", s.comments["verdict"], report)
	}
	ordinary := objfile.Summarize(kernel.Object)
	if ordinary.RunsUnasked != (s.options.Name == "rule_constructor.c") || (ordinary.StaticBytes > worker.MemoryBytes) != (s.options.Name == "memory_hog.c") {
		t.Errorf("the object is %+v", ordinary)
	}
	if s.options.Name == "library.c" && (ordinary.Variables.Bytes < 2*4*4096 || ordinary.Variables.Start < ordinary.Functions["kernel"]) {
		t.Errorf("its two arrays are not in %+v", ordinary.Variables)
	}
	if !expects(Undefined) && !s.options.NoRules {
		return
	}

	built, err := b.instrumented(t.Context(), time.Minute, true)
	if err != nil {
		t.Fatal(err)
	}
	imports := objfile.Summarize(built.object).Imports
	checked := slices.ContainsFunc(imports, func(name string) bool { return strings.HasPrefix(name, "__ubsan_handle_") })
	if expects(Undefined) && !checked || s.options.NoRules && slices.Contains(ordinary.Imports, "malloc") && !slices.Contains(imports, "__wrap_malloc") {
		t.Errorf("the instrumented build does not call the worker's checks, but %q", imports)
	}
}
