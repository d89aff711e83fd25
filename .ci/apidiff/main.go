// Command apidiff fails if the exported API of the module in one folder lacks anything of that in another.
//
//	apidiff RELEASED CURRENT
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apidiff RELEASED CURRENT")
	}
	released, releasedErr := load(os.Args[1])
	current, currentErr := load(os.Args[2])
	if err := errors.Join(releasedErr, currentErr); err != nil {
		log.Fatal(err)
	}
	var breaks []string
	for _, change := range apidiff.ModuleChanges(released, current).Changes {
		if !change.Compatible {
			breaks = append(breaks, change.Message)
		}
	}
	if slices.Sort(breaks); len(breaks) > 0 {
		log.Fatalf("These changes break the release:\n%s", strings.Join(breaks, "\n"))
	}
	fmt.Printf("The API of its %d packages is kept.\n", len(released.Packages))
}

// load returns the packages that another module can import.
func load(dir string) (*apidiff.Module, error) {
	all, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	if err != nil {
		return nil, err
	} else if packages.PrintErrors(all) > 0 || len(all) == 0 {
		return nil, fmt.Errorf("%s holds no module that builds", dir)
	}
	module := &apidiff.Module{Path: all[0].Module.Path}
	for _, pkg := range all {
		if pkg.Name != "main" && !isInternal(pkg.Types) {
			adoptAliasedTypes(pkg.Types)
			module.Packages = append(module.Packages, pkg.Types)
		}
	}
	return module, nil
}

func isInternal(pkg *types.Package) bool { return strings.Contains(pkg.Path()+"/", "/internal/") }

// adoptAliasedTypes makes each internal type that pkg exports by an alias look as if pkg declared it, as it does to a
// caller. Otherwise apidiff takes a move behind an alias for a break, and never compares the type's fields and methods.
func adoptAliasedTypes(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		alias, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || !alias.Exported() {
			continue
		}
		if named, ok := types.Unalias(alias.Type()).(*types.Named); ok && named.Obj().Pkg() != nil && isInternal(named.Obj().Pkg()) {
			*named.Obj() = *types.NewTypeName(alias.Pos(), pkg, name, named)
		}
	}
}
