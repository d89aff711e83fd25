package worker

import (
	"os"
	"unsafe"

	"github.com/uirjit/uirjit/compiler"
)

// Placement is where each buffer lies within its pages. A guard page is exact at one end only, so a check needs the
// first two.
type Placement uint8

// The placements.
const (
	AtStart    Placement = iota // page aligned, right after a guard
	AtEnd                       // right before a guard
	Misaligned                  // aligned for its element type and no more
)

const (
	alignment     = 64
	minGuardBytes = 16 << 20
)

// layout is the map of the shared memory: the control block, then the buffers. The guards are holes in the file, and
// cost nothing.
type layout struct {
	buffers   []compiler.Buffer
	spans     []span // of the first frame
	stride    int
	size      int
	placement Placement
}

type span struct{ Start, End int }

func byteSize(buffer compiler.Buffer) int { return buffer.Len * buffer.DType.Size() }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func controlBytes() int { return roundUp(int(unsafe.Sizeof(control{})), os.Getpagesize()) }

// FrameBytes returns the memory that each of Config.Frames takes.
func FrameBytes(buffers []compiler.Buffer) (total int) {
	for _, buffer := range buffers {
		total += roundUp(byteSize(buffer), alignment)
	}
	return total
}

func newLayout(buffers []compiler.Buffer, frames int) layout {
	l := layout{buffers: buffers, size: controlBytes()}
	for _, buffer := range buffers {
		room, guard := roundUp(byteSize(buffer), alignment), 0
		if frames == 0 {
			room = roundUp(byteSize(buffer)+buffer.DType.Size(), os.Getpagesize())
			guard = max(room, minGuardBytes)
		}
		l.spans = append(l.spans, span{l.size + guard, l.size + guard + room})
		l.size += guard + room + guard
	}
	if frames > 0 {
		l.stride = FrameBytes(buffers)
		l.size += (frames - 1) * l.stride
	}
	return l
}

func (l layout) offset(i int) int {
	switch l.placement {
	case AtEnd:
		return l.spans[i].End - byteSize(l.buffers[i])
	case Misaligned:
		return l.spans[i].Start + l.buffers[i].DType.Size()
	}
	return l.spans[i].Start
}

// locate returns the buffer whose pages or guards hold an offset, and the index that the offset has in it.
func (l layout) locate(offset int) (buffer compiler.Buffer, index int, ok bool) {
	for i, s := range l.spans {
		if guard := max(s.End-s.Start, minGuardBytes); l.stride == 0 && s.Start-guard <= offset && offset < s.End+guard {
			distance, size := offset-l.offset(i), l.buffers[i].DType.Size()
			if distance < 0 {
				distance -= size - 1 // round down
			}
			return l.buffers[i], distance / size, true
		}
	}
	return compiler.Buffer{}, 0, false
}
