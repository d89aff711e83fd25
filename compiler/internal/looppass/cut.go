package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// maxStraightRun is how many statements may follow one another with no loop or branch among them.
	maxStraightRun = 2048
	pieceLength    = 256
)

// CutLongRuns cuts each very long run of straight-line code in a linearized program into routines. C compilers take
// quadratic time on such a run, or overflow their stack. A value that outlives its routine goes through a temporary.
func CutLongRuns(p *loops.Program) { p.Body = cutLongRuns(p, p.Body) }

// piece is a part of a block.
type piece struct {
	body      []loops.Stmt
	cut       bool // it becomes a routine
	handovers map[ir.DType]*loops.Array
}

func cutLongRuns(p *loops.Program, block []loops.Stmt) []loops.Stmt {
	block = slices.Clone(block)
	for i, s := range block {
		block[i] = loops.MapBlocks(s, func(inner []loops.Stmt) []loops.Stmt { return cutLongRuns(p, inner) })
	}
	if len(block) <= maxStraightRun {
		return block
	}
	pieces := piecesOf(block)
	connect(p, pieces)
	var result []loops.Stmt
	for _, piece := range pieces {
		if piece.cut {
			result = append(result, loops.Routine{Body: piece.body})
		} else {
			result = append(result, piece.body...)
		}
	}
	return result
}

func piecesOf(block []loops.Stmt) []*piece {
	var pieces []*piece
	for len(block) > 0 {
		length := slices.IndexFunc(block, func(s loops.Stmt) bool {
			_, let := s.(loops.Let)
			_, store := s.(loops.Store)
			return !let && !store
		})
		if length < 0 {
			length = len(block)
		}
		length = max(length, 1)
		for body := range slices.Chunk(block[:length], pieceLength) {
			pieces = append(pieces, &piece{body: body, cut: length > maxStraightRun, handovers: map[ir.DType]*loops.Array{}})
		}
		block = block[length:]
	}
	return pieces
}

// connect has each piece begin by loading the locals that it needs from an earlier routine.
func connect(p *loops.Program, pieces []*piece) {
	hiddenIn := map[*loops.Local]*piece{}
	loads := map[*loops.Local]*loops.Expr{}
	for _, here := range pieces {
		free := loops.FreeIn(loops.Routine{Body: here.body})
		var entry []loops.Stmt
		for _, local := range slices.Concat(free.Locals, free.Assigned) {
			from := hiddenIn[local]
			if from == nil {
				continue
			}
			if loads[local] == nil {
				loads[local] = handOver(p, from, local)
			}
			entry = append(entry, loops.Let{Local: local, Value: loads[local]})
			if !here.cut {
				delete(hiddenIn, local) // the block itself has it from now on
			}
		}
		for _, s := range here.body {
			if let, ok := s.(loops.Let); ok && here.cut {
				hiddenIn[let.Local] = here
			}
		}
		here.body = slices.Concat(entry, here.body)
	}
}

// handOver ends a piece with a store of one of its locals, and returns the load that reads it back.
func handOver(p *loops.Program, from *piece, local *loops.Local) *loops.Expr {
	array := from.handovers[local.DType]
	if array == nil {
		array = &loops.Array{Name: local.Name, DType: local.DType, Why: "it carries values out of a very long run of statements"}
		from.handovers[local.DType] = array
	}
	at := p.Space.Const(array.Len)
	array.Len += local.Lanes
	from.body = append(from.body, loops.Store{Array: array, Index: at, Value: p.Read(local)})
	return p.Make(loops.Form{Kind: loops.Load, DType: local.DType, Lanes: local.Lanes, Stride: 1, Array: array, Index: at})
}
