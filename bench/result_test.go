package bench

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The stored files were written by releases, and are never edited or regenerated.
func TestStoredReportsOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/report-v*.json")
	if len(paths) < ReportVersion {
		t.Fatalf("there must be a stored report of each version up to %d, but there are %q", ReportVersion, paths)
	}
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		report, err := ReadReport(bytes.NewReader(stored))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		rewritten, err := json.Marshal(report)
		if err != nil {
			t.Fatal(err)
		}
		var before, after map[string]any
		if json.Unmarshal(stored, &before) != nil || json.Unmarshal(rewritten, &after) != nil {
			t.Fatalf("%s is not a JSON object", path)
		}
		laterFields := cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return !bytes.Contains(stored, []byte(`"`+key+`"`)) })
		if diff := cmp.Diff(before, after, laterFields); diff != "" {
			t.Errorf("%s lost something (-stored +read):\n%s", path, diff)
		}
	}
}

func TestReadReportRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not the output of bench --format json",
		`program variant`:               "not the output of bench --format json",
		`{"version": 1, "results": [`:   "unexpected end",
		`{"results": []}`:               "is missing",
		`{"version": 2, "results": []}`: "from a later uirjit",
		`{"version": 1, "results": [{"program": "p", "variant": "auto", "verified": true}]}`: "p, auto: the times must",
	} {
		if _, err := ReadReport(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestReadReportTakesWhatPowerShellSaves(t *testing.T) {
	utf16 := []byte{0xff, 0xfe}
	for _, letter := range []byte("{\"version\": 1,\r\n\"threads\": 3, \"results\": []}") {
		utf16 = append(utf16, letter, 0)
	}
	if report, err := ReadReport(bytes.NewReader(utf16)); err != nil || report.Threads != 3 {
		t.Errorf("got %+v, %v", report, err)
	}
}
