package grade

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
	"github.com/uirjit/uirjit/bench/grade/internal/roster"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// Without this mark, Excel takes a file for one in the system's old code page. Canvas and Moodle skip it.
const byteOrderMark = "\ufeff"

// A sheet is a CSV file, whose cells stay text in a spreadsheet.
type sheet struct {
	mark      string
	separator rune
	rows      [][]string
}

func (s *sheet) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = text.Cell(cell)
	}
	s.rows = append(s.rows, cells)
}

// number has a decimal comma where cells are parted by semicolons, as those spreadsheets do.
func (s *sheet) number(x float64) string {
	if s.separator == ';' {
		return strings.Replace(decimal(x), ".", ",", 1)
	}
	return decimal(x)
}

func (s *sheet) speedUp(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return s.number(round(ratio))
}

func (s *sheet) write(file string) error {
	contents := bytes.NewBufferString(s.mark)
	table := csv.NewWriter(contents)
	table.Comma = cmp.Or(s.separator, ',')
	if err := table.WriteAll(s.rows); err != nil {
		return err
	}
	return atomicfile.Write(file, contents.Bytes())
}

func (g *gathering) writeSheets() error {
	err := errors.Join(g.grades().write(g.file(gradesFile)), g.gradebook().write(g.file(gradebookFile)))
	if g.roster != nil {
		err = errors.Join(err, g.forCanvas().write(g.file(canvasFile)), g.forMoodle().write(g.file(moodleFile)))
	}
	return err
}

// testScores has a cell for each test of the class.
func (g *gathering) testScores(w *row, s *sheet) []string {
	scores := map[string]string{}
	for _, e := range w.record.Tests {
		if scores[e.Test] = s.number(e.Score); e.Status == Skipped {
			scores[e.Test] = string(Skipped)
		}
	}
	cells := make([]string, len(g.tests))
	for i, test := range g.tests {
		cells[i] = scores[test]
	}
	return cells
}

func (g *gathering) testHeadings() []string {
	headings := make([]string, len(g.tests))
	for i, test := range g.tests {
		headings[i] = "test:" + test
	}
	return headings
}

// grades is for scripts, which would take a byte order mark for part of the first heading.
func (g *gathering) grades() *sheet {
	s := new(sheet)
	s.add(slices.Concat([]string{"submission", "score", "max_score", "passed", "failed", "undecided", "speedup"}, g.testHeadings(),
		[]string{"status", "provisional", "graded_score", "student"})...)
	for _, w := range g.rows {
		totals := []string{w.Submission, s.number(w.Score), s.number(w.MaxScore),
			strconv.Itoa(w.Passed), strconv.Itoa(w.Failed), strconv.Itoa(w.Undecided), s.speedUp(w.SpeedUp)}
		s.add(slices.Concat(totals, g.testScores(w, s), []string{w.status(), strconv.Itoa(w.Provisional), s.number(w.graded), w.Student})...)
	}
	return s
}

// gradebook is for the teacher's own spreadsheet.
func (g *gathering) gradebook() *sheet {
	s := &sheet{mark: byteOrderMark}
	if g.roster != nil && g.roster.Separator == ';' {
		s.separator = ';'
	}
	s.add(append([]string{"student", "id", "email", "submission", "score", "max_score", "status", "late", "graded_score", "note", "speedup"},
		g.testHeadings()...)...)
	for _, w := range g.rows {
		student, sender, late := w.student(), w.record.Sender, ""
		if sender.Late {
			late = "late"
		}
		s.add(append([]string{cmp.Or(w.Student, sender.Name), cmp.Or(student.Number, student.ID, sender.ID), cmp.Or(student.Email, sender.Email),
			w.Submission, s.number(w.Score), s.number(w.MaxScore), w.status(), late, s.number(w.graded), w.note(), s.speedUp(w.SpeedUp)},
			g.testScores(w, s)...)...)
	}
	return s
}

// exported gives a student's grade and comment for a platform. The grade is blank if it might be somebody else's.
func (g *gathering) exported(student *roster.Student) (grade, comment string) {
	theirs := slices.DeleteFunc(slices.Clone(g.rows), func(w *row) bool { return !slices.Equal(w.candidates, []*roster.Student{student}) })
	if len(theirs) != 1 || theirs[0].Submission == "" && g.unclaimed && theirs[0].adjustment.Score == nil {
		return "", ""
	}
	w := theirs[0]
	if comment = w.note(); w.status() != final {
		comment = strings.TrimSpace("(" + w.status() + ") " + comment)
	}
	return decimal(w.Score), comment
}

// forCanvas has the five columns that its gradebook import needs, in their order.
func (g *gathering) forCanvas() *sheet {
	s := &sheet{mark: byteOrderMark}
	most := slices.MaxFunc(g.rows, func(a, b *row) int { return cmp.Compare(a.MaxScore, b.MaxScore) }).MaxScore
	s.add("Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Notes", g.title)
	s.add("Points Possible", "", "", "", "", "", decimal(most))
	for i, student := range g.roster.Students {
		grade, comment := g.exported(&g.roster.Students[i])
		s.add(student.Label(), student.ID, student.Number, cmp.Or(student.Login, student.Email), student.Section, comment, grade)
	}
	return s
}

// forMoodle serves both its gradebook import, which matches on any column, and an assignment's grading worksheet.
func (g *gathering) forMoodle() *sheet {
	s := &sheet{mark: byteOrderMark}
	s.add("Identifier", "Full name", "Email address", "ID number", "Username", "Grade", "Feedback comments")
	for i, student := range g.roster.Students {
		grade, comment := g.exported(&g.roster.Students[i])
		s.add(student.Identifier, student.Label(), student.Email, cmp.Or(student.Number, student.ID), student.Login, grade, comment)
	}
	return s
}
