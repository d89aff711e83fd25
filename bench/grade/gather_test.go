package grade

import (
	"encoding/csv"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Edits of the stored record.
var (
	noisy     = []string{`"ratio": 4.2646434456071205`, `"ratio": 0.96`, `"low": 2.976444568466415`, `"low": 0.4`}
	unstarted = []string{`"status": "passed"`, `"status": "failed", "cause": "the build exited with status 2"`, `"speed": {`, `"unread": {`}
	allWrong  = []string{`"status": "passed"`, `"status": "failed", "cause": "<script>wrong</script>"`, `"speed": {`, `"unread": {`}
)

// columns gives some columns of a sheet, with a line for each row.
func columns(t *testing.T, out, file string, headings ...string) string {
	t.Helper()
	contents := strings.TrimPrefix(readFile(t, out, file), byteOrderMark)
	reader := csv.NewReader(strings.NewReader(contents))
	if strings.HasPrefix(contents, "student;") {
		reader.Comma = ';'
	}
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, row := range rows[1:] {
		var cells []string
		for _, heading := range headings {
			cells = append(cells, row[slices.Index(rows[0], heading)])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in\n%s", phrase, text)
		}
	}
}

func gatherWith(t *testing.T, out, roster string) *Standings {
	t.Helper()
	file := filepath.Join(t.TempDir(), "roster.csv")
	writeFile(t, roster, file)
	standings, err := GatherOptions{Roster: file}.Gather(t.Context(), out)
	if err != nil {
		t.Fatal(err)
	}
	return standings
}

func TestEveryOutputGivesTheStatus(t *testing.T) {
	out := t.TempDir()
	plant(t, out, "a")
	plant(t, out, "b", noisy...)
	plant(t, out, "c", unstarted...)
	plant(t, out, "d", allWrong...)
	standings := gatherWith(t, out, "login\na\nb\nc\nd\ne")
	want := "4|final\n3|provisional\n0|never started\n0|all wrong\n0|not submitted"
	same(t, columns(t, out, gradesFile, "score", "status"), want)
	same(t, columns(t, out, gradebookFile, "score", "status"), want)
	want = "4|\n3|(provisional)\n0|(never started)\n0|(all wrong)\n0|(not submitted)"
	same(t, columns(t, out, moodleFile, "Grade", "Feedback comments"), want)
	same(t, columns(t, out, canvasFile, "suite", "Notes"), "4|\n"+want)
	for _, text := range []string{standings.Leaderboard(), readFile(t, out, classPage)} {
		holds(t, text, "provisional", "never started", "all wrong", "not submitted")
	}
	holds(t, readFile(t, out, leaderboardPage), "provisional", "never started")
	holds(t, readFile(t, out, "b", resultsFile), "This score is provisional")
	holds(t, readFile(t, out, "c", resultsFile), "never started")
	holds(t, strings.Join(gather(t, out).Warnings, "\n"), "idle machine: b", "has the causes): c")
}

func TestAdjustments(t *testing.T) {
	out := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		plant(t, out, name, `"complete": true`, `"complete": true, "sender": {"late": true}`)
	}
	plant(t, out, "d", noisy...)
	const adjustments = `late_penalty = 10
[students."Student B"]
penalty = 0
note = "=Excused."
[students.c]
score = 1.5
[students.d]
tests.weigh = 1.75
tests.wiegh = 1
[students.nobody]
`
	writeFile(t, adjustments, out, adjustmentsFile)
	stored := readFile(t, out, "c", recordFile)
	standings := gatherWith(t, out, "name;login\nStudent A;a\nStudent B;b\nStudent C;c\nStudent D;d")
	same(t, columns(t, out, gradebookFile, "score", "graded_score", "status", "note"), `3,6|4|final|A penalty of 10% is taken off the total.
4|4|final|'=Excused.
1,5|4|final|The staff have set the total to 1.5.
3,75|3|final|The staff have set the score of 1 test.`)
	holds(t, readFile(t, out, "c", resultsFile), `"score": 1.5,`)
	holds(t, strings.Join(standings.Warnings, "\n"), "does not have: wiegh", "nobody in the class with: nobody")
	same(t, readFile(t, out, adjustmentsFile), adjustments)
	same(t, readFile(t, out, "c", recordFile), stored)
}

func TestADoubtfulGradeIsNotExported(t *testing.T) {
	out := t.TempDir()
	for _, name := range []string{"a", "twin", "b", "Student B"} {
		plant(t, out, name)
	}
	standings := gatherWith(t, out, "name,login\nStudent A,a\nStudent B,b\nTwin,t1\nTwin,t2")
	same(t, columns(t, out, moodleFile, "Username", "Grade"), "a|4\nb|\nt1|\nt2|")
	holds(t, strings.Join(standings.Warnings, "\n"), "twin may be of", "Student B has sent")
}

func TestAnInterruptedStudentIsNotAbsent(t *testing.T) {
	out := t.TempDir()
	plant(t, out, "a")
	plant(t, out, "b", `"complete": true`, `"complete": false`)
	gatherWith(t, out, "login\na\nb\nc")
	same(t, columns(t, out, gradebookFile, "student", "status"), "a|final\nc|not submitted")
}

func TestPagesKeepTextAndSecrets(t *testing.T) {
	out := t.TempDir()
	plant(t, out, `<img src=x>"#`)
	plant(t, out, "student-b", allWrong...)
	gather(t, out)
	page, board := readFile(t, out, classPage), readFile(t, out, leaderboardPage)
	if regexp.MustCompile(`<img|<script|https?:`).MatchString(page) {
		t.Errorf("the page has markup of a student's, or is not self-contained:\n%s", page)
	}
	holds(t, page, "&lt;script&gt;wrong", `href="./%3Cimg%20src=x%3E%22%23/record.json"`, "the same files")
	if regexp.MustCompile(`img|student-b|double|/ 4`).MatchString(board) {
		t.Errorf("the leaderboard gives away a name or a hidden test:\n%s", board)
	}
	feedback := readFile(t, out, `<img src=x>"#`, resultsFile)
	holds(t, board, "3 / 3", regexp.MustCompile(`kernel-[0-9a-f]+`).FindString(feedback)+"<")
	holds(t, feedback, "\"name\": \"Score\",\n   \"value\": 3\n")
	gather(t, out)
	same(t, readFile(t, out, leaderboardPage), board)
}

func TestANamesakeGetsNeitherGradeNorAdjustment(t *testing.T) {
	out := t.TempDir()
	for name, id := range map[string]string{"twin_1": "1", "twin_2": "2", "absent_9": "9"} {
		plant(t, out, name, `"complete": true`, `"complete": true, "sender": {"id": "`+id+`", "name": "`+name[:len(name)-2]+`"}`)
	}
	writeFile(t, "[students.Twin]\nscore = 0\n[students.2]\nscore = 1", out, adjustmentsFile)
	standings := gatherWith(t, out, "name,id\nTwin,1\nTwin,2\nAbsent,3")
	same(t, columns(t, out, canvasFile, "ID", "suite"), "|4\n1|4\n2|1\n3|")
	holds(t, strings.Join(standings.Warnings, "\n"), "absent_9 is no student's", "a submission's name for: Twin")

	gatherWith(t, out, "name,id,submission\nTwin,1\nTwin,2\nAbsent,3,absent_9")
	same(t, columns(t, out, canvasFile, "ID", "suite"), "|4\n1|4\n2|1\n3|4")
	gatherWith(t, out, "name,id\nAbsent,70\nOther,80") // the school's own IDs
	same(t, columns(t, out, canvasFile, "ID", "suite"), "|4\n70|4\n80|")
}
