package loops

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const (
	// maxStraightRun is how many statements may follow one another with no loop or branch among them.
	maxStraightRun = 2048
	pieceLength    = 256
)

// CutLongRuns cuts each very long run of straight-line code in a linearized program into routines. C compilers take
// quadratic time on such a run, or overflow their stack. A value that outlives its routine goes through a temporary.
func (p *Program) CutLongRuns() { p.Body = p.cutLongRuns(p.Body) }

// piece is a part of a block.
type piece struct {
	body      []Stmt
	cut       bool // it becomes a routine
	handovers map[ir.DType]*Array
}

func (p *Program) cutLongRuns(block []Stmt) []Stmt {
	block = slices.Clone(block)
	for i, s := range block {
		block[i] = MapBlocks(s, p.cutLongRuns)
	}
	if len(block) <= maxStraightRun {
		return block
	}
	pieces := piecesOf(block)
	p.connect(pieces)
	var result []Stmt
	for _, piece := range pieces {
		if piece.cut {
			result = append(result, Routine{Body: piece.body})
		} else {
			result = append(result, piece.body...)
		}
	}
	return result
}

func piecesOf(block []Stmt) []*piece {
	var pieces []*piece
	for len(block) > 0 {
		length := slices.IndexFunc(block, func(s Stmt) bool {
			_, let := s.(Let)
			_, store := s.(Store)
			return !let && !store
		})
		if length < 0 {
			length = len(block)
		}
		length = max(length, 1)
		for body := range slices.Chunk(block[:length], pieceLength) {
			pieces = append(pieces, &piece{body: body, cut: length > maxStraightRun, handovers: map[ir.DType]*Array{}})
		}
		block = block[length:]
	}
	return pieces
}

// connect has each piece begin by loading the locals that it needs from an earlier routine.
func (p *Program) connect(pieces []*piece) {
	hiddenIn := map[*Local]*piece{}
	loads := map[*Local]*Expr{}
	for _, here := range pieces {
		free := FreeIn(Routine{Body: here.body})
		var entry []Stmt
		for _, local := range slices.Concat(free.Locals, free.Assigned) {
			from := hiddenIn[local]
			if from == nil {
				continue
			}
			if loads[local] == nil {
				loads[local] = p.handOver(from, local)
			}
			entry = append(entry, Let{local, loads[local]})
			if !here.cut {
				delete(hiddenIn, local) // the block itself has it from now on
			}
		}
		for _, s := range here.body {
			if let, ok := s.(Let); ok && here.cut {
				hiddenIn[let.Local] = here
			}
		}
		here.body = slices.Concat(entry, here.body)
	}
}

// handOver ends a piece with a store of one of its locals, and returns the load that reads it back.
func (p *Program) handOver(from *piece, local *Local) *Expr {
	array := from.handovers[local.DType]
	if array == nil {
		array = &Array{Name: local.Name, DType: local.DType, Why: "it carries values out of a very long run of statements"}
		from.handovers[local.DType] = array
	}
	at := p.Space.Const(array.Len)
	array.Len += local.Lanes
	from.body = append(from.body, Store{Array: array, Index: at, Value: p.Read(local)})
	return p.Make(Form{Kind: Load, DType: local.DType, Lanes: local.Lanes, Stride: 1, Array: array, Index: at})
}
