package check

import (
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/place"
)

// checkThreadSlices proves that the iterations of each thread loop keep to their own slices of what the loop writes.
// Where an access runs is settled by the layout, but its offset is judged as written.
func (c *checker) checkThreadSlices(layout *place.Layout, placed func(*ir.Node) *ir.Node) *ir.Error {
	type region struct {
		thread  *place.Loop
		storage *ir.Node
	}
	regionOf := func(access *ir.Node) (region, bool) {
		loop := layout.Access(placed(access))
		if loop == nil || loop.Thread() == nil || layout.Private(access.Storage) {
			return region{}, false
		}
		return region{loop.Thread(), access.Storage}, true
	}
	strides := map[region]int64{} // of each region stored into; 0 until an access sets it
	for _, store := range c.builder.Stores {
		if r, shared := regionOf(store); shared {
			strides[r] = 0
		}
	}
	ranges := map[*ir.Node]*ir.Node{} // as written, by what inlining made of them
	for r := range c.builder.Ends {
		ranges[placed(r)] = r
	}
	for _, access := range c.written {
		if access.Op != ir.Load && access.Op != ir.Store {
			continue
		}
		r, _ := regionOf(access)
		earlier, stored := strides[r]
		if !stored {
			continue
		}
		stride, err := sliceStride(access, ranges[r.thread.Range])
		if err != nil {
			return err
		}
		if earlier != 0 && earlier != stride {
			return ir.Errorf(access.Pos, "the thread loop %%%s cuts %%%s into slices of %d here, and of %d above", r.thread.Range.Name, r.storage.Name, stride, earlier).
				WithHint("use one stride for each piece of memory")
		}
		strides[r] = stride
	}
	return nil
}

// sliceStride returns S, if the access provably stays within the S elements from r*S.
func sliceStride(access, r *ir.Node) (int64, *ir.Error) {
	var pending, moving []*ir.Node
	for view := access.Args[0]; view.Op == ir.View; view = view.Args[0] {
		pending = append(pending, view.Args[1])
	}
	var rest ir.Interval
	for len(pending) > 0 && len(moving) < 2 {
		term := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch {
		case !term.DependsOn(r):
			rest = rest.Plus(term.Interval)
		case term.Op == ir.Add:
			pending = append(pending, term.Args...)
		default:
			moving = append(moving, term)
		}
	}
	race := ir.Errorf(access.Pos, "the %v %%%s may race with other iterations of the thread loop %%%s", access.Op, access.Name, r.Name)
	if len(moving) != 1 || literalStride(moving[0], r) < 1 {
		return 0, race.WithHint("its offset must be %%%s times a literal stride, plus terms that do not depend on %%%[1]s", r.Name)
	}
	stride := literalStride(moving[0], r)
	if size := int64(access.Args[0].Shape.Size()); !rest.Within(ir.Interval{Lo: 0, Hi: stride - size}) {
		return 0, race.WithHint("it touches %d elements at an offset in %v of its iteration's slice, which has %d", size, rest, stride)
	}
	return stride, nil
}

// literalStride returns S if term is r times the literal S, and otherwise 0.
func literalStride(term, r *ir.Node) int64 {
	if term == r {
		return 1
	}
	if term.Op == ir.Mul {
		for i, factor := range term.Args {
			if factor.Op == ir.Const && term.Args[1-i] == r {
				return int64(factor.Int())
			}
		}
	}
	return 0
}
