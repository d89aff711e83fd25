// Package search climbs from a program's default schedules to quicker ones, and applies the winners to later lowerings.
//
// It makes candidates and learns from their times, but measures nothing. A candidate is the best program so far with
// one change to one subject: a nest, all nests at once, or the values that get a temporary. Each subject gets a share of
// the candidates that follows its share of the estimated time.
package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

const (
	// The subjects that are no nest, and the share of the program's time that each counts as.
	allNests, allValues key = "all nests", "temporaries"
	wholeShare              = 0.7
	// coldShare is the share of the time below which no change to a nest could be measured.
	coldShare = 0.005
	// maxSlowdown is how much slower than the best a candidate may be by the estimates. Nothing can stop one that runs.
	maxSlowdown = 4
)

// Candidate is one way to compile the program.
type Candidate struct {
	Winners string // a line that leads to it
	Move    string // how it differs from the best before it
	*Steering

	move   *tune.Move
	cycles float64
	heat   map[key]float64 // the estimated cycles of the sites with each key
}

// Search is the state of one program's search.
type Search struct {
	Best *Candidate

	key      key // of the program
	lower    func(*Steering) error
	earlier  string
	seen     map[key]bool // the programs that have been candidates
	subjects map[key]*subject
	current  *subject // of the last candidates
}

// subject is what has been tried on a nest, on all nests, or on the values.
type subject struct {
	candidates int
	exhausted  bool
	failures   map[*tune.Move]int
	tried      map[string]bool
}

// New starts from the default. lower takes the program as far as its schedules, and earlier holds any winners so far.
func New(program *Program, earlier string, lower func(*Steering) error) (*Search, error) {
	s := &Search{key: program.key(), lower: lower, earlier: earlier, seen: map[key]bool{}, subjects: map[key]*subject{}}
	var err error
	s.Best, err = s.candidate(&Steering{program: program}, "the default")
	return s, err
}

// Next returns up to that many candidates, or none when all have been tried.
func (s *Search) Next(most int) []*Candidate {
	if earlier := s.earlier; earlier != "" {
		s.earlier = ""
		if found := s.offer(nil, Follow(earlier, s.Best.program), "the earlier winners", nil); found != nil {
			return found
		}
	}
	for {
		hottest, found := s.hottest()
		if !found {
			return nil
		}
		var candidates []*Candidate
		switch s.current = s.subject(hottest); hottest {
		case allNests:
			candidates = s.varyAll(most)
		case allValues:
			candidates = s.varyValues(most)
		default:
			candidates = s.varyNest(hottest, most)
		}
		if s.current.candidates += len(candidates); len(candidates) > 0 {
			return candidates
		}
	}
}

// Learn takes those of the last candidates that beat the best, the quickest first.
func (s *Search) Learn(better []*Candidate) {
	if len(better) == 0 {
		return
	}
	s.Best = better[0]
	for _, c := range better {
		if c.move != nil {
			s.current.failures[c.move] = -1
		}
	}
	for _, subject := range s.subjects {
		subject.exhausted = false
	}
	if s.current != nil {
		s.current.candidates /= 2 // where one change paid, another often does
	}
}

func (s *Search) subject(k key) *subject {
	if s.subjects[k] == nil {
		s.subjects[k] = &subject{failures: map[*tune.Move]int{}, tried: map[string]bool{}}
	}
	return s.subjects[k]
}

// hottest returns the subject that is owed the next candidates.
func (s *Search) hottest() (hottest key, found bool) {
	most := 0.0
	for _, k := range slices.Sorted(maps.Keys(s.Best.heat)) {
		subject, heat := s.subject(k), s.Best.heat[k]
		if owed := heat / float64(2+subject.candidates); !subject.exhausted && heat >= coldShare*s.Best.cycles && owed > most {
			hottest, found, most = k, true, owed
		}
	}
	return hottest, found
}

// moves lists the moves in the order in which to try them on the current subject.
func (s *Search) moves() []*tune.Move {
	failures := s.current.failures
	return slices.SortedStableFunc(slices.Values(tune.Moves), func(a, b *tune.Move) int { return failures[a] - failures[b] })
}

// untried reports whether this is the first time that the current subject is asked about something.
func (s *Search) untried(what string) bool {
	tried := s.current.tried[what]
	s.current.tried[what] = true
	return !tried
}

func (s *Search) steering() *Steering {
	return &Steering{choices: s.Best.taken(), program: s.Best.program}
}

// varyNest makes candidates that each change the schedule of the sites with one key.
func (s *Search) varyNest(k key, most int) (candidates []*Candidate) {
	// A site can only be asked what is legal while its pass runs.
	var variants []variant
	var name string
	survey := s.steering()
	survey.onSite = func(v *visit) {
		if v.key != k || name != "" {
			return
		}
		name = v.Name()
		for _, move := range s.moves() {
			if varied, ok := v.after(move); ok && s.untried(varied.steps.String()) {
				if variants = append(variants, varied); len(variants) == most {
					return
				}
			}
		}
	}
	s.current.exhausted = s.lower(survey) != nil || len(variants) < most
	for _, varied := range variants {
		steering, move := s.steering(), varied.moves[len(varied.moves)-1]
		steering.nests[k] = varied
		candidates = s.offer(candidates, steering, fmt.Sprintf("%%%s: %s", name, move.Name), move)
	}
	return candidates
}

// varyAll makes candidates that each take one move at every site.
func (s *Search) varyAll(most int) (candidates []*Candidate) {
	for _, move := range s.moves() {
		if len(candidates) == most {
			return candidates
		}
		if !move.Everywhere || !s.untried(move.Name+s.Best.Winners) {
			continue
		}
		moved := s.steering()
		moved.onSite = func(v *visit) {
			if varied, ok := v.after(move); ok {
				v.variant = varied
			}
		}
		// Sites with one key may have gone different ways, so the candidate is what a later lowering would make of this.
		if s.lower(moved) == nil {
			candidates = s.offer(candidates, &Steering{choices: moved.taken(), program: moved.program}, "all nests: "+move.Name, move)
		}
	}
	s.current.exhausted = true
	return candidates
}

// varyValues makes candidates that each fuse one value that is kept, or keep one that is fused.
func (s *Search) varyValues(most int) (candidates []*Candidate) {
	planned := s.Best.planned
	for _, option := range byPromise(planned) {
		if len(candidates) == most {
			return candidates
		}
		keep := planned.Kept[option.Node] == plan.Inlined
		if !s.untried(fmt.Sprint(option.Label, keep)) {
			continue
		}
		steering := s.steering()
		if _, pinned := steering.values[option.Label]; pinned {
			delete(steering.values, option.Label)
		} else {
			steering.values[option.Label] = keep
		}
		candidates = s.offer(candidates, steering, fmt.Sprintf("%%%s: %s", option.Label, fate(keep)), nil)
	}
	s.current.exhausted = true
	return candidates
}

// byPromise lists the values that could go the other way, first the large ones for which it was a close call. It leaves
// out those far larger than anything in memory.
func byPromise(planned *plan.Choices) []plan.Option {
	const maxGrowth = 4
	largest := 0
	for _, n := range slices.Concat(planned.Listing.Buffers, slices.Collect(maps.Keys(planned.Kept))) {
		largest = max(largest, n.Shape.Size())
	}
	stake := func(o plan.Option) float64 {
		closeness := 0.5 // where a rule decided
		if o.Fused > 0 {
			closeness = min(o.Fused, o.Stored) / max(o.Fused, o.Stored)
		}
		if planned.Kept[o.Node] != plan.Inlined {
			closeness++ // these are few, and each costs a pass over memory
		}
		return closeness * closeness * float64(o.Node.Shape.Size())
	}
	options := slices.DeleteFunc(slices.Clone(planned.Options), func(o plan.Option) bool { return o.Node.Shape.Size() > maxGrowth*largest })
	slices.SortStableFunc(options, func(a, b plan.Option) int { return cmp.Compare(stake(b), stake(a)) })
	return options
}

// offer adds the candidate that a steering leads to, if it is new and has a chance.
func (s *Search) offer(candidates []*Candidate, steering *Steering, name string, move *tune.Move) []*Candidate {
	if move != nil {
		s.current.failures[move] = max(s.current.failures[move], 0) + 1
	}
	c, err := s.candidate(steering, name)
	if err != nil || c == nil || c.cycles > maxSlowdown*s.Best.cycles && move == nil {
		return candidates
	}
	c.move = move
	return append(candidates, c)
}

// candidate lowers the program. It returns nil if an earlier candidate came to the same.
func (s *Search) candidate(steering *Steering, name string) (*Candidate, error) {
	c := &Candidate{Move: name, Steering: steering, heat: map[key]float64{}}
	own := map[*schedule.Site]float64{}
	var outcome strings.Builder
	steering.onSite = func(v *visit) {
		var statement loops.Stmt = v.Nest
		if v.Loop != nil {
			statement = *v.Loop
		}
		own[v.Site] = v.Runs * v.target.Cycles([]loops.Stmt{statement})
		fmt.Fprintln(&outcome, v.key, v.steps)
	}
	if err := s.lower(steering); err != nil || s.seen[keyOf(outcome.String())] {
		return nil, err
	}
	s.seen[keyOf(outcome.String())] = true

	// A site comes before those that it makes, whose time is part of its own.
	inner := map[*schedule.Site]float64{}
	for _, v := range slices.Backward(steering.visits) {
		cycles := max(own[v.Site], inner[v.Site])
		if v.pass == schedule.Tuning {
			inner[v.Parent] += cycles
		}
		if v.pass == schedule.Tuning || len(v.usual) > 0 {
			c.heat[v.key] += cycles
		}
	}
	c.cycles = inner[nil]
	c.heat[allNests], c.heat[allValues] = wholeShare*c.cycles, wholeShare*c.cycles

	taken := steering.taken()
	r := record{taken.values, map[key]string{}}
	for k, winner := range taken.nests {
		r.Nests[k] = winner.steps.String()
	}
	c.Winners = r.line(s.key)
	return c, nil
}
