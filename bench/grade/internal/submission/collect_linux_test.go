package submission

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// files are contents by name. None has a run bit, unless its name ends in a star.
type files map[string]string

func (f files) zip() string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		entry, _ := w.Create(name)
		entry.Write([]byte(f[name]))
	}
	w.Close()
	return packed.String()
}

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, contents := range f {
		mode := os.FileMode(0o644)
		if strings.HasSuffix(name, "*") {
			name, mode = name[:len(name)-1], 0o755
		}
		os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), mode); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f files) under(folder string) files {
	moved := files{}
	for name, contents := range f {
		moved[folder+"/"+name] = contents
	}
	return moved
}

// collectAt expands the pattern as a shell would.
func collectAt(t *testing.T, dir, pattern string) *Intake {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	intake, err := Collect(t.Context(), paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(intake.Close)
	return intake
}

const metadata = `---
submission_71:
  :submitters:
  - :name: Student A
    :sid: '007'
    :email: a@example.edu
  :created_at: 2026-03-01 10:00:00.000000000 -08:00
  :score: 0.0
submission_72:
  :submitters:
  - {":name": Student B, ":sid": 8, ":email": b@example.edu}
  - {":name": Student C, ":sid": , ":email": c@example.edu}
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2026-03-01 18:00:00.000000000 Z
    zone: !ruby/object:ActiveSupport::TimeZone
      name: Etc/UTC
    time: *1
`

func TestADownloadGivesTheSameClassHoweverItIsNamed(t *testing.T) {
	sent := time.Date(2026, 3, 1, 18, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		download files
		want     map[string]Sender
	}{
		"canvas": {files{
			"studenta_11_9001_hw-2.zip": files{"hw/main.py": ""}.zip(), "studentb_LATE_12_9002_main-1.py": "",
			"studentb_LATE_12_9003_lexer.py": "", "studentc_13_link.html": "",
		}, map[string]Sender{"studenta_11": {ID: "11", Name: "studenta"}, "studentb_12": {ID: "12", Name: "studentb", Late: true}, "studentc_13": {ID: "13", Name: "studentc"}}},
		"moodle": {files{
			"Student A_21_assignsubmission_file_/main.py": "", "Student A_21_assignsubmission_onlinetext_/onlinetext.html": "",
			"Student B_22_assignsubmission_file/hw.zip": files{"main.py": ""}.zip(), "Student C_23_assignsubmission_file_main.py": "",
		}, map[string]Sender{"Student A_21": {ID: "21", Name: "Student A"}, "Student B_22": {ID: "22", Name: "Student B"}, "Student C_23": {ID: "23", Name: "Student C"}}},
		"assignment_5_export": {files{"submission_71/main.py": "", "submission_72/main.py": "", gradescopeMetadata: metadata}, map[string]Sender{
			"a@example.edu": {"007", "Student A", "a@example.edu", false, sent}, "b@example.edu": {"8", "Student B", "b@example.edu", false, sent},
			"c@example.edu": {"", "Student C", "c@example.edu", false, sent},
		}},
		"hw-6-submissions": {files{"hw-6-student-a/main.py": "", "hw-6-student-b/main.py": ""},
			map[string]Sender{"hw-6-student-a": {ID: "student-a"}, "hw-6-student-b": {ID: "student-b"}}},
		"clones": {files{"hw-6-one/main.py": "", "hw-6-one/.git/HEAD": "", "hw-6-other/main.py": "", "hw-6-other/.git/HEAD": ""},
			map[string]Sender{"hw-6-one": {ID: "one"}, "hw-6-other": {ID: "other"}}},
		"plain": {files{"hw_6_2026_a.zip": files{"main.py": ""}.zip(), "hw_6_2026_b.zip": "", "c/hw/Makefile": "", "roster.csv": "", "...zip": ""},
			map[string]Sender{"hw_6_2026_a": {}, "hw_6_2026_b": {}, "c": {}}},
	} {
		c.download["__MACOSX/._a"], c.download[".DS_Store"] = "", ""
		layout := c.download.under(name)
		layout[name+".zip"], layout["wrapped.zip"] = c.download.zip(), c.download.under(name).zip()
		dir := layout.write(t)
		for _, pattern := range []string{name, name + "/[^.]*", name + ".zip", "wrapped.zip"} {
			got := map[string]Sender{}
			for _, s := range collectAt(t, dir, pattern).Submissions {
				got[s.Name] = s.Sender
				again, err := Collect(t.Context(), []string{s.Path}, nil)
				if err != nil {
					t.Fatal(err)
				} else if !slices.ContainsFunc(again.Submissions, func(a Submission) bool { return a.Name == s.Name && a.Hash(nil) == s.Hash(nil) }) {
					t.Errorf("%s gives %+v, want %s", s.Path, again.Submissions, s.Name)
				}
				again.Close()
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s in %s: %s", pattern, name, diff)
			}
		}
	}
}

func TestAStudentIsNotTakenForAClass(t *testing.T) {
	for _, c := range []struct {
		name  string
		files files
		noted bool
	}{
		{"a", files{"src/main.py": "", "tests/main.py": ""}, false},
		{"a", files{"compile": "", "one/Makefile": "", "two/Makefile": ""}, false},
		{"a", files{"matmul_64_128_a.c": "", "conv_32_128_b.c": ""}, false},
		{"a", files{"Cargo.toml": "", "one/Cargo.toml": "", "two/Cargo.toml": ""}, true},
		{"a", files{"one/dot.c": "", "two/dot.c": ""}, true},
		{"submission", files{"v1/main.py": "", "v2/main.py": ""}, false},
	} {
		intake := collectAt(t, c.files.under(c.name).write(t), c.name)
		noted := len(intake.Notes) > 0
		if len(intake.Submissions) != 1 || intake.Submissions[0].Name != c.name || noted != c.noted {
			t.Errorf("%v gives %+v", c.files, intake)
		}
	}
}

func TestTheHashIsOfTheWorkAlone(t *testing.T) {
	work := files{"main.py": "1", "lib/a.py": "2"}
	class := work.under("folder")
	class["flat.zip"], class["wrapped.zip"] = work.zip(), work.under("hw").zip()
	class["a_1_9001_hw-1.zip"], class["other.zip"] = files{"x/inner.zip": work.zip()}.zip(), files{"main.py": "3"}.zip()
	hashes := map[string][]string{}
	for _, s := range collectAt(t, class.write(t), "*").Submissions {
		hashes[s.Hash(nil)] = append(hashes[s.Hash(nil)], s.Name)
	}
	if len(hashes) != 2 || hashes[""] != nil {
		t.Errorf("got %v, want only other to differ", hashes)
	}
}

func TestTheLaterOfTwoDownloadsCounts(t *testing.T) {
	dir := files{
		"1.zip": files{"a_LATE_1_9005_main-1.py": "new"}.zip(),
		"2.zip": files{"a_1_9001_main.py": "old", "b_2_9002_main.py": "old", "b_2_9003_main-1.py": "new"}.zip(),
	}.write(t)
	intake := collectAt(t, dir, "*")
	for _, s := range intake.Submissions {
		if contents, _ := os.ReadFile(filepath.Join(s.Real, "main.py")); string(contents) != "new" || len(intake.Submissions) != 2 {
			t.Errorf("%s of %d has %q", s.Name, len(intake.Submissions), contents)
		}
	}
	if intake.Close(); !strings.Contains(strings.Join(intake.Notes, "\n"), "the later of two") {
		t.Errorf("got %q", intake.Notes)
	} else if _, err := os.Stat(intake.Submissions[0].Real); err == nil {
		t.Error("what was unpacked is still there")
	}
}

func TestABadEntryOfADownloadCostsOneStudent(t *testing.T) {
	download := files{"A_1_assignsubmission_file_/../B_2_assignsubmission_file_/main.py": "planted", "B_2_assignsubmission_file_/main.py": "own"}
	class := collectAt(t, files{"all.zip": download.zip()}.write(t), "all.zip").Submissions
	contents, _ := os.ReadFile(filepath.Join(class[1].Real, "main.py"))
	if class[0].broken == nil || !class[0].broken.NeverStarted || class[1].broken != nil || string(contents) != "own" {
		t.Errorf("got %+v and %q", class, contents)
	}
}
