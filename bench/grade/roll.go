package grade

import (
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/roster"
)

// disownStrangers takes from a student the work of a namesake who is not in the roster. Only the ID shows that, and
// only if the roster has the platform's IDs, as it does if it knows most of them.
func (g *gathering) disownStrangers() {
	if g.roster == nil {
		return
	}
	identified := slices.DeleteFunc(slices.Clone(g.rows), func(w *row) bool { return w.record.Sender.ID == "" || w.student().Submission != "" })
	unknown := slices.DeleteFunc(slices.Clone(identified), func(w *row) bool { return g.roster.Knows(w.record.Sender.ID) })
	for _, w := range unknown {
		if 2*len(unknown) < len(identified) && !g.roster.Knows(w.record.Sender.Email) {
			w.candidates = nil
		}
	}
}

// callRoll adds the students who sent nothing, and warns of each submission that the roster leaves in doubt.
func (g *gathering) callRoll() {
	if g.roster == nil {
		return
	}
	const remedy = `write its name in a column "submission" of the roster`
	sent, most := map[*roster.Student][]string{}, 0.0
	for _, w := range g.rows {
		var labels []string
		for _, s := range w.candidates {
			labels = append(labels, s.Label())
		}
		switch most = max(most, w.MaxScore); len(labels) {
		case 0:
			g.warn("%s is no student's in the roster, so it is in no export: %s", w.Submission, remedy)
		case 1:
			sent[w.candidates[0]] = append(sent[w.candidates[0]], w.Submission)
		default:
			g.warn("%s may be of %s, so it is in no export: %s", w.Submission, strings.Join(labels, " or of "), remedy)
		}
		g.unclaimed = g.unclaimed || len(labels) != 1
	}
	absent := 0
	for i := range g.roster.Students {
		if s := &g.roster.Students[i]; len(sent[s]) == 0 && !slices.Contains(g.awaited, s) {
			w := g.absentRow(s)
			w.MaxScore, g.rows, absent = most, append(g.rows, w), absent+1
		} else if len(sent[s]) > 1 {
			g.warn("%s has sent %s, so the exports have no grade: choose one, and %s", s.Label(), strings.Join(sent[s], " and "), remedy)
		}
	}
	if g.unclaimed && absent > 0 {
		g.warn("until every submission has its student, the exports leave blank those who seem to have sent nothing")
	}
}

// reviewAdjustments warns of the tables that applied to nobody.
func (g *gathering) reviewAdjustments() {
	unused := g.adjustments.Unused()
	shared := slices.DeleteFunc(slices.Clone(unused), func(name string) bool { return !g.isShared(name) })
	g.warnOf(shared, "%s is not applied where several students have the name, so write an ID or a submission's name for", adjustmentsFile)
	g.warnOf(slices.DeleteFunc(unused, g.isShared), "%s names nobody in the class with", adjustmentsFile)
}

// namesOf lists what the adjustments may call a student.
func namesOf(s roster.Student) []string { return []string{s.Email, s.Login, s.Number, s.ID, s.Label()} }

func (o *office) isShared(name string) bool {
	if o.roster == nil {
		return false
	}
	bearers := 0
	for _, s := range o.roster.Students {
		if slices.Contains(namesOf(s), name) {
			bearers++
		}
	}
	return bearers > 1
}
