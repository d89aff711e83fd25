package grade

import (
	"fmt"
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

// forGradescope words a complete record for its student. replay gives the command that repeats one test.
func (r *record) forGradescope(replay func(test string, under run) string) *gradescopeResults {
	total := Sum(r.results())
	results := &gradescopeResults{
		Score:            total.Score,
		OutputFormat:     "text",
		TestOutputFormat: "text",
		TestNameFormat:   "text",
		StdoutVisibility: "hidden",
		Leaderboard:      []gradescopeColumn{{"Score", total.Score}, {"Speed-up", round(total.SpeedUp)}},
	}
	var edition, baseline, howToReplay string
	for _, e := range r.Tests {
		under := r.Runs[e.Run]
		test := gradescopeTest{text.Line(e.Test), e.Score, e.MaxScore, e.Status, e.summary(), "visible"}
		if under.edition() == compiler.SecondEdition {
			edition = "The tests are in the second edition of the language."
		}
		if e.Timed {
			baseline = fmt.Sprintf("Speed is measured against %s, on %s.", under.Baseline.Name, under.Machine)
		}
		switch {
		case e.Status == Faulty:
			test.Status, test.Output = Passed, "This test is faulty, and counts for nobody."
		case e.Status == Skipped: // Gradescope knows no status but passed and failed
			test.Status, test.Output = "", "This test is skipped, and counts for nobody: "+e.Cause+"."
		case !e.Hidden && (e.Status == Failed || e.Timed):
			test.Output = paragraphs(test.Output, e.Detail, "Replay: "+replay(e.Test, under))
			howToReplay = "A command that replays a test has the grader's paths: put in those of your own compiler and your copy of the tests."
		case test.Output == "":
			test.Output = paragraphs("right", e.Note)
		}
		if e.Hidden {
			test.Visibility = "hidden"
		}
		results.Tests = append(results.Tests, test)
	}
	results.Output = paragraphs(edition, baseline, howToReplay)
	return results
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
