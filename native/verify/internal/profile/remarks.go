package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// remarks is what the C compiler said of one loop.
type remarks struct {
	vectorized bool
	inPart     bool   // straight-line code in it is
	replaced   bool   // by memcpy or memset
	unrolled   bool   // completely
	refusal    string // its first reason
	// Under a freer cost model it would be vectorized, behind a test for overlap or with a scalar tail.
	ifNoOverlap, ifAnyTail bool
}

// A Dialect is how one C compiler is asked for remarks and for a trace.
type Dialect struct {
	Remarks, Freer, Trace []string
}

// DialectOf returns the flags for GCC or for Clang.
func DialectOf(isClang bool) Dialect {
	trace := []string{"-O1", "-w", "-fsanitize=thread", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-Wl,--wrap=memcpy,--wrap=memmove"}
	if isClang {
		return Dialect{
			Remarks: []string{"-Rpass=vectorize|loop-idiom|loop-unroll", "-Rpass-missed=loop-vectorize", "-Rpass-analysis=loop-vectorize", "-fno-caret-diagnostics"},
			Trace:   append(trace, "-mllvm", "-tsan-instrument-read-before-write"),
		}
	}
	return Dialect{Remarks: []string{"-fopt-info-vec-optimized-missed", "-fopt-info-loop-optimized"}, Freer: []string{"-fopt-info-vec-optimized", "-fvect-cost-model=dynamic"}, Trace: trace}
}

var (
	remarkLine = regexp.MustCompile(`(?m):(\d+):\d+: (?:optimized|missed|remark): +(.*?)\.?( \[-R.*)?$`)
	success    = regexp.MustCompile(`^(loop vectorized|vectorized loop)`)
	partial    = regexp.MustCompile(`^basic block part vectorized|SLP vectorized`)
	library    = regexp.MustCompile(`split to 0 loops|into a call to llvm.mem|Formed a call to llvm.mem`)
	reason     = regexp.MustCompile(`^(?:loop )?not vectorized: (.*)`)
)

func (p *Profile) eachRemark(messages string, visit func(l *loop, text string)) {
	_, loopOfLine := p.source.lined()
	for _, match := range remarkLine.FindAllStringSubmatch(messages, -1) {
		if line, _ := strconv.Atoi(match[1]); line < len(loopOfLine) {
			visit(loopOfLine[line], match[2])
		}
	}
}

// AddRemarks takes the C compiler's messages on [Source.Lined], under a dialect's Remarks and under its Freer.
func (p *Profile) AddRemarks(messages, freer string) {
	// GCC names a loop, and then gives its reason at the statement to blame, which may lie in a helper.
	var refused *loop
	p.eachRemark(messages, func(l *loop, text string) {
		if why := reason.FindStringSubmatch(text); why != nil && cmp.Or(refused, l) != nil {
			l, refused = cmp.Or(refused, l), nil
			l.refusal = cmp.Or(l.refusal, why[1])
		} else if text == "couldn't vectorize loop" {
			refused = l
		} else if l != nil {
			l.vectorized, l.inPart = l.vectorized || success.MatchString(text), l.inPart || partial.MatchString(text)
			l.replaced, l.unrolled = l.replaced || library.MatchString(text), l.unrolled || strings.Contains(text, "completely unrolled")
		}
	})
	p.eachRemark(freer, func(l *loop, text string) {
		if l != nil {
			l.ifAnyTail = l.ifAnyTail || success.MatchString(text)
			l.ifNoOverlap = l.ifNoOverlap || strings.Contains(text, "possible aliasing")
		}
	})
}

// An obstacle is why a loop is not vectorized, and the cure if there is a simple one.
type obstacle struct{ why, cure string }

var (
	branches = regexp.MustCompile(`control flow|switch`)
	calls    = regexp.MustCompile(`call|clobbers memory`)
	overlaps = regexp.MustCompile(`alias|array bounds|dependen`)
)

func (p *Profile) obstacleTo(l *loop) obstacle {
	jumping := slices.IndexFunc(l.sites, site.jumps)
	switch {
	case l.isFold():
		return obstacle{why: "each step needs the result of the last"}
	case branches.MatchString(l.refusal):
		return obstacle{"its body branches, as `if` and `?:` on floats do", "compute both sides and pick with a mask, on vector types such as " + vectorType}
	case calls.MatchString(l.refusal):
		return obstacle{"it calls a function", "make the helper `static inline __attribute__((always_inline))`, and keep branches out of it"}
	case l.ifNoOverlap:
		return obstacle{"its pointers might overlap", "declare them `restrict`" + tailCure(l, ", and ")}
	case jumping >= 0:
		return obstacle{why: "it steps through " + p.stepOf(l.sites[jumping])}
	case l.ifAnyTail && l.trips()%lanes != 0:
		return obstacle{fmt.Sprintf("its %d iterations are no multiple of %d, and at -O2 GCC adds no tail", l.trips(), lanes), tailCure(l, "")}
	case l.ifAnyTail:
		return obstacle{"at -O2 GCC wants a constant count that fills whole vectors", "give it a constant count, or write it on vector types such as " + vectorType}
	case overlaps.MatchString(l.refusal):
		return obstacle{"its stores might overlap its loads", "declare the pointers `restrict`, or store to another array"}
	case l.refusal != "":
		const longest = 70
		return obstacle{"the C compiler says: " + l.refusal[:min(len(l.refusal), longest)], "write it on vector types such as " + vectorType}
	case l.unrolled:
		return obstacle{why: "it is unrolled completely"}
	}
	return obstacle{why: "the C compiler does not say why"}
}

// The grading flags give vectors of 16 bytes.
const (
	lanes      = 4
	vectorType = "`float __attribute__((vector_size(16), aligned(4)))`"
)

func tailCure(l *loop, prefix string) string {
	if l.trips()%lanes == 0 {
		return ""
	}
	return fmt.Sprintf("%ssplit it into a loop of %d and a tail of %d", prefix, l.trips()/lanes*lanes, l.trips()%lanes)
}

// vectorization says whether a loop runs on vectors, and how or why not.
func (p *Profile) vectorization(l *loop) (vectorized bool, how string) {
	switch {
	case l.usesVectors():
		return true, "by hand"
	case l.vectorized && l.isFold() && !p.mayReorder(l):
		return true, "but its sum still takes one term at a time"
	case l.vectorized:
		return true, ""
	case l.replaced:
		return true, "as a call of memcpy or memset"
	case l.hasInner:
		return false, ""
	case l.parent != nil && l.parent.vectorized:
		return true, fmt.Sprintf("across the loop at line %d", l.parent.line)
	case l.inPart:
		return true, "in part"
	}
	return false, p.obstacleTo(l).why
}
