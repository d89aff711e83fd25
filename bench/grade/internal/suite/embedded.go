package suite

import (
	"context"
	"embed"
	"io/fs"

	"github.com/uirjit/uirjit/compiler"
)

// EmbeddedName is what reports call the suite that is built in.
const EmbeddedName = "week6"

// The embedded tests are stored in the first edition, and respelled for whoever reads the second.
//
//go:embed week6
var embedded embed.FS

func week6() fs.FS {
	files, _ := fs.Sub(embedded, EmbeddedName) // fails only on a malformed name
	return files
}

const editionProbe = `# render
%x_buf = buffer 6 dtype=f32 slot=0
%x_flat = load %x_buf
%x = reshape %x_flat shape=[2 3]
%sums = reduce %x op=add
%y_buf = buffer 3 dtype=f32 slot=1
%y_store = store %y_buf %sums
%y_done = after %y_buf %y_store
`

// EditionProbe is a small render test that is spelled differently in the two editions, and needs no more of a compiler
// than the embedded tests do.
func EditionProbe() *Case {
	c := newCase("", "probe"+extension, []byte(editionProbe))
	c.settle(compiler.FirstEdition)
	return c
}

// WriteEmbedded writes the embedded suite into dir, in the given edition or else the first, and returns how many tests
// it has. They are filled in, unless templates are asked for. If that would overwrite a file with other contents, it
// writes nothing.
func WriteEmbedded(ctx context.Context, dir string, options Options, templates bool) (tests int, err error) {
	cases, err := newLoader(Options{}).loadAll(nil)
	if err == nil && !templates {
		cases, err = fill(cases, options.Sizes, true)
	}
	if err != nil {
		return 0, err
	}
	files := map[string][]byte{}
	files[rubricName], _ = fs.ReadFile(week6(), rubricName) // loadAll has read it
	for _, c := range cases {
		if files[c.Path] = c.Source; options.Edition == compiler.SecondEdition {
			if files[c.Path], err = respell(ctx, c.Path, c.Source); err != nil {
				return 0, err
			}
		}
	}
	return len(cases), writeNew(dir, files)
}

// respell turns an embedded test into the second edition.
func respell(ctx context.Context, name string, source []byte) ([]byte, error) {
	template, err := compiler.ParseTemplate(name, source)
	if err != nil {
		return nil, err
	}
	respelled, err := template.Convert(ctx, compiler.ParseOptions{Edition: compiler.FirstEdition})
	return []byte(respelled), err
}
