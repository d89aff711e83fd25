package grade

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
)

// gradescopeResults is the results.json that Gradescope reads. Every format is "text", which it shows as typed.
type gradescopeResults struct {
	Score            float64            `json:"score"`
	Output           string             `json:"output"`
	OutputFormat     string             `json:"output_format"`
	TestOutputFormat string             `json:"test_output_format"`
	TestNameFormat   string             `json:"test_name_format"`
	StdoutVisibility string             `json:"stdout_visibility"`
	Tests            []gradescopeTest   `json:"tests"`
	Leaderboard      []gradescopeColumn `json:"leaderboard"`
}

type gradescopeTest struct {
	Name       string  `json:"name"`
	Score      float64 `json:"score"`
	MaxScore   float64 `json:"max_score"`
	Status     Status  `json:"status,omitempty"`
	Output     string  `json:"output"`
	Visibility string  `json:"visibility"`
}

type gradescopeColumn struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// feedback words a grade for its student.
func (w *row) feedback() *gradescopeResults {
	visible := w.visible()
	results := &gradescopeResults{
		Score:            w.Score,
		OutputFormat:     "text",
		TestOutputFormat: "text",
		TestNameFormat:   "text",
		StdoutVisibility: "hidden",
		Leaderboard:      []gradescopeColumn{{"Score", visible.Score}, {"Speed-up", round(visible.SpeedUp)}},
	}
	var state, edition, baseline, howToReplay, alias string
	if visible.NeverStarted || w.NeverStarted {
		state = "Your compiler never started, so this is no verdict on its work. Each test gives the cause."
	} else if visible.Provisional > 0 {
		state = "This score is provisional: the machine was too noisy to time some kernels well, and the next grading times them again."
	}
	for _, e := range w.record.Tests {
		under := w.record.Runs[e.Run]
		results.Tests = append(results.Tests, e.feedback())
		if under.edition() == compiler.SecondEdition {
			edition = "The tests are in the second edition of the language."
		}
		if e.Timed {
			baseline = fmt.Sprintf("Speed is measured against %s, on %s.", under.Baseline.Name, under.Machine)
		}
		if !e.Hidden && e.Replay != "" {
			howToReplay = "A command that replays a test has the grader's paths: put in those of your own compiler and your copy of the tests."
		}
	}
	if w.alias != "" {
		alias = "On the class's leaderboard you are " + w.alias + "."
	}
	results.Output = paragraphs(state, w.note(), edition, baseline, howToReplay, alias)
	return results
}

const replayLabel = "Replay: "

func (e entry) feedback() gradescopeTest {
	test := gradescopeTest{text.Line(e.Test), e.Score, e.MaxScore, e.Status, e.summary(), "visible"}
	switch {
	case e.Status == Faulty:
		test.Status, test.Output = Passed, "This test is faulty, and counts for nobody."
	case e.Status == Skipped: // Gradescope knows no status but passed and failed
		test.Status, test.Output = "", "This test is skipped, and counts for nobody: "+e.Cause+"."
	case !e.Hidden && (e.Status == Failed || e.Timed):
		if test.Output = paragraphs(test.Output, e.Detail); e.Replay != "" {
			test.Output += "\n" + replayLabel + e.Replay
		}
	case test.Output == "":
		test.Output = paragraphs("right", e.Note)
	}
	if e.Hidden {
		test.Visibility = cmp.Or(string(e.Reveal), "hidden")
	}
	return test
}

func (o *office) writeFeedback(w *row) error {
	file, feedback := o.folderOf(w.Submission).file(resultsFile), w.feedback()
	// The first release kept the commands that replay tests only here, so its feedback stays while it is true.
	if !slices.ContainsFunc(w.record.Tests, func(e entry) bool { return e.Replay != "" }) && w.note() == "" && w.Remark == "" {
		var old gradescopeResults
		if stored, _ := os.ReadFile(file); bytes.Contains(stored, []byte(replayLabel)) && json.Unmarshal(stored, &old) == nil &&
			slices.EqualFunc(old.Tests, feedback.Tests, func(a, b gradescopeTest) bool { a.Output = b.Output; return a == b }) {
			return nil
		}
	}
	return writeJSON(file, feedback)
}

// tellGradescope writes the results so far, since Gradescope may end the run at any moment. A test that has no result yet
// earns nothing, and a right kernel that waits to be timed earns what the slowest one would.
func (c *class) tellGradescope(s *student) error {
	if c.options.Gradescope == "" {
		return nil
	}
	w := c.office.adjusted(c.office.newRow(s.Name, s.record))
	w.alias = ""
	results := w.feedback()
	for _, t := range c.tests {
		if slices.ContainsFunc(s.record.Tests, func(e entry) bool { return e.Test == t.Name }) {
			continue
		}
		waiting := entry{Result: Result{Status: Failed, Cause: "not run: the autograder was stopped first"}}.under(t)
		if slices.ContainsFunc(s.right, func(f *finding) bool { return f.test == t }) {
			waiting.Cause = "right, but provisional: the autograder was stopped before it was timed"
			if t.Target > 0 {
				waiting.Status, waiting.Score = Passed, round(t.Weight*(1-t.SpeedShare))
			}
		}
		results.Tests, results.Score = append(results.Tests, waiting.feedback()), round(results.Score+waiting.Score)
	}
	if !s.record.Complete {
		results.Leaderboard = []gradescopeColumn{}
		results.Output = paragraphs("This score is provisional: the autograder was stopped before it had finished. Tell the course staff.", results.Output)
	}
	return writeJSON(c.options.Gradescope, results)
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var lines []string
	for _, part := range parts {
		if part != "" {
			lines = append(lines, part)
		}
	}
	return strings.Join(lines, "\n")
}
