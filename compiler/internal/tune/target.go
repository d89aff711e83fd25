package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// Target describes a CPU. It is all that proposals and their estimates know of the machine.
type Target struct {
	Lanes      int // 32-bit lanes in a vector: 4, 8 or 16
	Registers  int
	L1, L2, L3 int // bytes
	Stream     int // the bytes that a loop must touch before its output is better written past the caches
	Threads    int
	Core

	// These are set by Weigh.
	narrow            bool
	writtenAlone      map[*loops.Array]bool
	instructionCycles float64 // of a run, that one more instruction of code must save
}

// Core is the cost model of one core. Times are in cycles, and distances in elements of four bytes.
type Core struct {
	IssueWidth      float64 // instructions a cycle
	OpsPerCycle     float64 // arithmetic ops, in mixed code
	PeakOpsPerCycle float64 // the same in a register tile, which has only adds and multiplies
	LoadCycles      float64
	GatherCycles    float64 // for each lane of a vector that is loaded or stored lane by lane
	ShuffleCycles   float64 // for each lane of a vector that is transposed in registers
	PermuteCycles   float64 // for any choice of lanes from two vectors
	AddLatency      int     // of the add that carries a fold from one term to the next
	// HorizontalCycles is what it takes to end a vector fold, by combining its lanes or leaving its loop.
	HorizontalCycles float64
	// L2BytesPerCycle is the bandwidth from beyond L1.
	L2BytesPerCycle float64
	// CoreToCoreBytesPerCycle is that from another core's cache.
	CoreToCoreBytesPerCycle float64
	// ThreadCycles is the least work that repays waking one more thread.
	ThreadCycles float64

	PageElements int
	// FarStride is the distance beyond which the hardware no longer prefetches a strided walk well.
	FarStride int
	// MaxStreams is how many places in memory a loop can read in turn while the hardware still prefetches each.
	MaxStreams int
	// FullClockLanes is the widest vector that does not lower the clock, and so slow the scalar code around it.
	FullClockLanes int
	WideClock      float64 // the clock under wider ones, as a share of the full one
}

// TypicalCore suits the x86-64 and arm64 cores of the last decade.
var TypicalCore = Core{
	IssueWidth: 5.5, OpsPerCycle: 3, PeakOpsPerCycle: 4, LoadCycles: 0.5, GatherCycles: 1.5, ShuffleCycles: 0.125, PermuteCycles: 1,
	AddLatency: 4, HorizontalCycles: 16, L2BytesPerCycle: 32, CoreToCoreBytesPerCycle: 8, ThreadCycles: 8000,
	PageElements: 1024, FarStride: 128, MaxStreams: 32, FullClockLanes: 4, WideClock: 0.8,
}

const (
	minLanes  = schedule.MinLanes
	lineLanes = schedule.LineLanes
	laneBytes = 4
)
