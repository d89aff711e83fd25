// Package search climbs from a program's default schedules to quicker ones, and applies the winners to later lowerings.
//
// It makes candidates and learns from their times, but measures nothing. A candidate is the best program so far with
// one change to one subject: a nest, all nests at once, or the values that get a temporary. Each subject gets a share of
// the candidates that follows its share of the estimated time.
package search

import (
	"maps"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/tune"
)

const (
	// The subjects that are no nest. Each counts as that share of the program's time, but as no more than the hottest nest.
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
	pairs    bool     // candidates may take two moves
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
		if !found && s.pairs {
			return nil
		} else if !found {
			s.pairs = true
			s.reopen()
			continue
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
	s.Best, s.pairs = better[0], false
	s.reopen()
	for _, c := range better {
		if c.move != nil {
			s.current.failures[c.move] = -1
		}
	}
	if s.current != nil {
		s.current.candidates /= 2 // where one change paid, another often does
	}
}

func (s *Search) reopen() {
	for _, subject := range s.subjects {
		subject.exhausted = false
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
