package grade

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const testdata = "../../testdata/grade"

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func writeFile(t *testing.T, contents string, path ...string) {
	t.Helper()
	file := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(contents), 0o777); err != nil {
		t.Fatal(err)
	}
}

// plant puts the stored version 1 record into out, with the given pairs of old and new text replaced.
func plant(t *testing.T, out, name string, edits ...string) {
	t.Helper()
	writeFile(t, strings.NewReplacer(edits...).Replace(readFile(t, testdata, "record-v1.json")), out, name, recordFile)
}

func gather(t *testing.T, out string) *Standings {
	t.Helper()
	standings, err := Gather(out)
	if err != nil {
		t.Fatal(err)
	}
	return standings
}

// The stored file must never be edited: it is the promise that old records stay readable.
func TestVersion1RecordIsRead(t *testing.T) {
	out := t.TempDir()
	plant(t, out, "fast")
	if standings := gather(t, out); len(standings.Warnings) > 0 {
		t.Error(standings.Warnings)
	}
	want := "submission,score,max_score,passed,failed,undecided,speedup,test:double,test:holds,test:weigh,status,provisional,graded_score,student\n" +
		"fast,4,4,3,0,0,4.2646,1,1,2,final,0,4,\n"
	if diff := cmp.Diff(want, readFile(t, out, gradesFile)); diff != "" {
		t.Error(diff)
	}
}

func TestGatherWarns(t *testing.T) {
	for want, edit := range map[string][]string{
		"CPUs differ":              {`"cpu": "`, `"cpu": "another `},
		"C compilers differ":       {`"cc": "`, `"cc": "another `},
		"suites differ":            {`"sha256": "`, `"sha256": "0`},
		"thread counts differ":     {`"threads": 1`, `"threads": 2`},
		"baselines differ":         {"version 1", "version 2"},
		"without full confinement": {`"confined": true`, `"confined": false`},
		"named again: b":           {`"complete": true`, `"complete": false`},
		"b is left out until":      {"]", ""},
		"the record is damaged":    {`"run": 0`, `"run": 7`},
	} {
		out := t.TempDir()
		plant(t, out, "a")
		plant(t, out, "b", edit...)
		if got := gather(t, out).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one warning with %q", got, want)
		}
	}
}

func TestLaterRecordIsRefused(t *testing.T) {
	out := t.TempDir()
	plant(t, out, "a", `"version": 1`, `"version": 2`, `"complete": true`, `"complete": "yes"`)
	if _, err := Gather(out); err == nil || !strings.Contains(err.Error(), "version 2 record") {
		t.Errorf("got %v", err)
	}
}

func TestNamesStayText(t *testing.T) {
	out := t.TempDir()
	plant(t, out, "=1+1")
	plant(t, out, "b\x1b[2J,\n")
	board := gather(t, out).Leaderboard()
	if strings.Contains(board, "\x1b") || !strings.Contains(board, `1     b\x1b[2J,\n`) {
		t.Errorf("the leaderboard is %q", board)
	}
	if rows := strings.Split(readFile(t, out, gradesFile), "\n"); len(rows) != 4 ||
		!strings.HasPrefix(rows[1], "'=1+1,4,") || !strings.HasPrefix(rows[2], `"b\x1b[2J,\n",4,`) {
		t.Errorf("the CSV is %q", rows)
	}
}
