package check

import (
	"encoding/binary"

	"github.com/uirjit/uirjit/compiler/internal/datafile"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Contents is what a buffer is declared to hold: the bytes of its data, or else the file of its url=.
type Contents struct {
	Bytes []byte
	File  *datafile.File
	Pos   ir.Pos // of the data or the url
}

// contents reads what the statement of a buffer declares it to hold, if anything.
func (r *reader) contents() *Contents {
	switch {
	case r.Given(edition.Data) && r.Given(edition.URL):
		ir.Refuse(r.fieldError(edition.URL, "a buffer takes %s or url=, not both", r.Describe(edition.Data)))
	case r.Given(edition.SHA256) && !r.Given(edition.URL):
		ir.Refuse(r.fieldError(edition.SHA256, "sha256= goes only with url="))
	case r.Given(edition.Data):
		return &Contents{Bytes: r.data(), Pos: r.At[edition.Data]}
	case r.Given(edition.URL):
		return &Contents{File: r.file(), Pos: r.At[edition.URL]}
	}
	return nil
}

func (r *reader) data() []byte {
	items := []syntax.Atom{r.fields[edition.Data]}
	if items[0].IsList || r.Edition.FreeForm {
		items = r.list(edition.Data)
	}
	bytes := make([]byte, 0, len(items)*r.DType.Size())
	for _, item := range items {
		dtype, bits := r.literal(item)
		if dtype != r.DType {
			err := ir.Errorf(item.Pos, "%s is %v, but the buffer holds %v", item, dtype, r.DType)
			if dtype == ir.I32 && r.DType == ir.F32 {
				err.WithHint("write %d.0 for an f32", int32(bits))
			}
			ir.Refuse(err)
		}
		if dtype == ir.Bool {
			bytes = append(bytes, byte(bits))
		} else {
			bytes = binary.LittleEndian.AppendUint32(bytes, bits)
		}
	}
	if len(items) != r.Size {
		ir.Refuse(r.fieldError(edition.Data, "%s has %d values, but the buffer has %d elements", r.Describe(edition.Data), len(items), r.Size))
	}
	return bytes
}

func (r *reader) file() *datafile.File {
	url := r.word(edition.URL).Text
	if err := datafile.CheckURL(url); err != nil {
		ir.Refuse(r.fieldError(edition.URL, "%v", err))
	}
	if !r.Given(edition.SHA256) {
		ir.Refuse(ir.Errorf(r.Pos, "url= needs sha256=").WithHint("sha256sum prints it"))
	}
	hash := r.word(edition.SHA256).Text
	if err := datafile.CheckHash(hash); err != nil {
		ir.Refuse(r.fieldError(edition.SHA256, "%v", err))
	}
	return &datafile.File{URL: url, SHA256: hash, Size: int64(r.Size * r.DType.Size())}
}

// checkStoresSequenced refuses a store that lies beneath no after.
func (c *checker) checkStoresSequenced() *ir.Error {
	sequenced := make([]bool, len(c.written))
	var first *ir.Node
	for id := len(c.written) - 1; id >= 0; id-- {
		n := c.written[id]
		if sequenced[id] || n.Op == ir.After {
			for _, operand := range n.Args {
				sequenced[operand.ID] = true
			}
		} else if n.Op == ir.Store {
			first = n
		}
	}
	if first == nil {
		return nil
	}
	err := ir.Errorf(first.Pos, "the store %%%s lies beneath no after, so it would never run", first.Name)
	if len(first.Open) > 0 {
		return err.WithHint("close its loops with end, and name the outermost end in an after")
	}
	return err.WithHint("add %%next = after %%%s %%%s", first.Version().Name, first.Name)
}
