package grade

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/bench/internal/stats"
)

// The functions here sum a class up for its page. Their rows are ranked, and a row's place is its anchor.

func percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1000*part/whole) / 10
}

type overview struct {
	Graded, NeverStarted, Absent, Provisional int
	Median, Mean, MaxScore                    float64 // of those who started
	Bins                                      []bin
}

// A bin is a tenth of the scale. Its heights are in percent of the fullest.
type bin struct {
	From, To              int // percent of the greatest score
	Count, Unstarted      int
	Height, UnstartedPart float64
}

func overviewOf(rows []*row) overview {
	const tenths = 10
	o := overview{Bins: make([]bin, tenths)}
	var scores []float64
	for _, w := range rows {
		if o.MaxScore = max(o.MaxScore, w.MaxScore); w.Submission == "" {
			o.Absent++
			continue
		}
		b := &o.Bins[min(tenths-1, int(percent(w.Score, w.MaxScore)/tenths))]
		if b.Count++; w.NeverStarted {
			o.NeverStarted, b.Unstarted = o.NeverStarted+1, b.Unstarted+1
			continue
		}
		scores, o.Mean, o.Provisional = append(scores, w.Score), o.Mean+w.Score, o.Provisional+min(1, w.Provisional)
	}
	o.Graded, o.Median, o.Mean = len(scores), stats.Median(scores).Value, o.Mean/max(1, float64(len(scores)))
	fullest := slices.MaxFunc(o.Bins, func(a, b bin) int { return a.Count - b.Count }).Count
	for i := range o.Bins {
		b := &o.Bins[i]
		b.From, b.To = i*100/tenths, (i+1)*100/tenths
		b.Height, b.UnstartedPart = percent(float64(b.Count), float64(fullest)), percent(float64(b.Unstarted), float64(b.Count))
	}
	return o
}

type testView struct {
	Name               string
	Hidden             bool
	Unused             Status // Faulty or Skipped, if it counts for nobody
	Passed, Of         int    // of those who started
	Rate               float64
	Median, Best, Goal float64
	GoalAt, BaselineAt float64 // in percent along the axis of speed-ups
	Dots               []dot
}

type dot struct {
	person
	Ratio, At float64
}

func testViews(tests []string, rows []*row) []testView {
	views, byName := make([]testView, len(tests)), map[string]*testView{}
	for i, name := range tests {
		views[i].Name, byName[name] = text.Line(name), &views[i]
	}
	const slowest = 0.25 // a slower kernel is drawn at the edge
	fastest := 2.0
	for i, w := range rows {
		for _, e := range w.record.Tests {
			v := byName[e.Test]
			switch v.Hidden = e.Hidden; {
			case e.Status == Faulty || e.Status == Skipped:
				v.Unused = e.Status
			case e.Status == Passed:
				v.Passed, v.Of = v.Passed+1, v.Of+1
			case !e.NeverStarted:
				v.Of++
			}
			if e.Speed != nil {
				v.Goal, v.Dots = e.Speed.Goal, append(v.Dots, dot{person: person{w.name(), i}, Ratio: e.Speed.Ratio})
				fastest = max(fastest, e.Speed.Ratio, e.Speed.Goal)
			}
		}
	}
	along := func(ratio float64) float64 {
		return percent(math.Log(max(1, ratio/slowest)), math.Log(fastest/slowest))
	}
	for i := range views {
		v := &views[i]
		var ratios []float64
		for j, d := range v.Dots {
			v.Dots[j].At, v.Best, ratios = along(d.Ratio), max(v.Best, d.Ratio), append(ratios, d.Ratio)
		}
		v.Rate, v.Median, v.GoalAt, v.BaselineAt = percent(float64(v.Passed), float64(v.Of)), stats.Median(ratios).Value, along(v.Goal), along(1)
	}
	return views
}

type causeView struct {
	Cause    string
	Failures int
	Students []person
}

// causeViews puts first the cause that the most students have.
func causeViews(rows []*row) (views []causeView) {
	byCause := map[string]*causeView{}
	for i, w := range rows {
		for _, e := range w.record.Tests {
			if e.Status != Failed {
				continue
			}
			cause := Result{Cause: e.Cause, NeverStarted: e.NeverStarted}.summary()
			v := cmp.Or(byCause[cause], &causeView{Cause: cause})
			if byCause[cause], v.Failures = v, v.Failures+1; len(v.Students) == 0 || v.Students[len(v.Students)-1].Anchor != i {
				v.Students = append(v.Students, person{w.name(), i})
			}
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		views = append(views, *byCause[cause])
	}
	slices.SortStableFunc(views, func(a, b causeView) int { return len(b.Students) - len(a.Students) })
	return views
}

type twins struct {
	What     string
	Students []person
}

// twinsOf finds the submissions with the same files, and those with other files that print the same C on every test.
func twinsOf(rows []*row) (found []twins) {
	byFiles, byKernels := map[string][]person{}, map[string][]person{}
	for i, w := range rows {
		var kernels strings.Builder
		for _, e := range w.record.Tests {
			if e.Kernel != "" {
				fmt.Fprintln(&kernels, e.Test, e.Kernel)
			}
		}
		files, who := w.record.Submission.SHA256, person{w.name(), i}
		byFiles[files], byKernels[kernels.String()] = append(byFiles[files], who), append(byKernels[kernels.String()], who)
	}
	delete(byFiles, "")
	delete(byKernels, "")
	list := func(what string, groups map[string][]person) {
		for _, group := range slices.SortedFunc(maps.Values(groups), func(a, b []person) int { return a[0].Anchor - b[0].Anchor }) {
			if len(group) > 1 && !slices.ContainsFunc(found, func(t twins) bool { return slices.Equal(t.Students, group) }) {
				found = append(found, twins{what, group})
			}
		}
	}
	list("the same files", byFiles)
	list("the same C on every test", byKernels)
	return found
}
