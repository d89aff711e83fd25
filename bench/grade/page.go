package grade

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

//go:embed pages
var pages embed.FS

func (g *gathering) writePages() error {
	templates, err := template.New("").Funcs(template.FuncMap{
		"points": func(x float64) string { return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.2f", x), "0"), ".") },
		"times":  speedUpText,
		"date":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	}).ParseFS(pages, "pages/*")
	if err != nil {
		return err
	}
	return errors.Join(writePage(templates, g.file(classPage), classPage, g.classView()),
		writePage(templates, g.file(leaderboardPage), leaderboardPage, g.leaderboardView()))
}

func writePage[View classView | leaderboardView](templates *template.Template, file, name string, view View) error {
	var page bytes.Buffer
	if err := templates.ExecuteTemplate(&page, name, view); err != nil {
		return err
	}
	return atomicfile.Write(file, page.Bytes())
}

// A person is a link to a student's part of the page.
type person struct {
	Name   string
	Anchor int
}

type classView struct {
	Title               string
	Baselines, Warnings []string
	Overview            overview
	Tests               []testView
	Causes              []causeView
	Doubts              []doubt
	Identical           []twins
	Students            []studentView
}

// A doubt is a timed result that a teacher may be asked about.
type doubt struct {
	person
	Test  string
	Speed *Speed
}

type studentView struct {
	person
	Standing
	Folder, Note, Alias string
	Late                bool
	Sent, Graded        time.Time
	Machines            []string
	Record              string // a link, as are Attempts
	Attempts            []string
	Evidence            []evidence
	Plain               int // tests that passed with nothing to show
}

type evidence struct {
	Test, Summary, Detail, Replay, Kernel string
	Status                                Status
	Score, MaxScore                       float64
	Hidden, Overridden                    bool
}

func (g *gathering) classView() classView {
	rows := g.ranked()
	view := classView{
		Title: text.Line(g.title), Baselines: g.baselines, Warnings: g.warnings,
		Overview: overviewOf(rows), Tests: testViews(g.tests, rows), Causes: causeViews(rows), Identical: twinsOf(rows),
	}
	for i, w := range rows {
		who := person{w.name(), i}
		view.Students = append(view.Students, g.studentView(who, w))
		for _, e := range w.record.Tests {
			if s := e.Speed; s != nil && (s.Provisional || s.Undecided || s.nearGoal()) {
				view.Doubts = append(view.Doubts, doubt{who, text.Line(e.Test), s})
			}
		}
	}
	return view
}

// mostDetails keeps the page small where a student fails hundreds of tests in one way. The record has them all.
const mostDetails = 20

func (g *gathering) studentView(who person, w *row) studentView {
	view := studentView{person: who, Standing: w.Standing, Note: w.note(), Alias: w.alias, Late: w.record.Sender.Late, Sent: w.record.Sender.Sent}
	if w.Submission == "" {
		return view
	}
	link := func(file string) string { return "./" + (&url.URL{Path: w.Submission + "/" + file}).EscapedPath() }
	view.Folder, view.Record = text.Line(w.Submission), link(recordFile)
	for _, file := range g.folderOf(w.Submission).attempts() {
		view.Attempts = append(view.Attempts, link(file))
	}
	failures := 0
	for _, e := range w.record.Tests {
		if machine := w.record.Runs[e.Run].Machine.String(); !slices.Contains(view.Machines, machine) {
			view.Machines = append(view.Machines, machine)
		}
		if e.Date.After(view.Graded) {
			view.Graded = e.Date
		}
		_, overridden := w.adjustment.Tests[e.Test]
		if e.Status != Failed && e.Kernel == "" && !e.Timed && !overridden {
			view.Plain++
			continue
		}
		shown := evidence{Test: text.Line(e.Test), Summary: cmp.Or(e.summary(), "right"), Status: e.Status, Score: e.Score, MaxScore: e.MaxScore,
			Hidden: e.Hidden, Overridden: overridden}
		if e.Kernel != "" {
			shown.Kernel = link(e.Kernel)
		}
		if e.Status == Failed {
			failures++
		}
		if e.Timed || e.Status == Failed && failures <= mostDetails {
			shown.Detail, shown.Replay = e.Detail, e.Replay
		}
		view.Evidence = append(view.Evidence, shown)
	}
	return view
}

// A leaderboardView has no name, no hidden test and no adjustment of a total.
type leaderboardView struct {
	Title  string
	Places []place
}

type place struct {
	Rank  int
	Alias string
	Total
	Bar float64 // percent of the greatest speed-up
}

func (g *gathering) leaderboardView() leaderboardView {
	view := leaderboardView{Title: text.Line(g.title)}
	fastest := 0.0
	for _, w := range g.rows {
		if total := w.visible(); w.Submission != "" {
			view.Places, fastest = append(view.Places, place{Alias: w.alias, Total: total}), max(fastest, total.SpeedUp)
		}
	}
	// Ties go by alias, since the order of the names would give them away.
	slices.SortFunc(view.Places, func(a, b place) int { return cmp.Or(rank(a.Total, b.Total), strings.Compare(a.Alias, b.Alias)) })
	for i := range view.Places {
		p := &view.Places[i]
		if p.Rank, p.Bar = i+1, percent(p.SpeedUp, fastest); i > 0 && rank(view.Places[i-1].Total, p.Total) == 0 {
			p.Rank = view.Places[i-1].Rank
		}
	}
	return view
}
