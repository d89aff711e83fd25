package roster

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func parse(t *testing.T, source string) *Roster {
	t.Helper()
	r, err := Parse("roster.csv", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryWayOfSavingGivesTheSameClass(t *testing.T) {
	const clean = "name,id,email\n\"Ünal, A\",007,a@example.edu\nStudent B,8,b@example.edu\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := []Student{{Name: "Ünal, A", ID: "007", Email: "a@example.edu"}, {Name: "Student B", ID: "8", Email: "b@example.edu"}}
	for way, source := range map[string]string{
		"clean":             clean,
		"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":            utf16,
		"semicolons":        "sep=;\nName;ID;E-mail\nÜnal, A;007;a@example.edu\nStudent B;8;b@example.edu",
		"tabs":              "Name\tID\tEmail\nÜnal, A\t007\ta@example.edu\nStudent B\t8\tb@example.edu\n",
		"title, empty rows": "Compilers class list,,\n,,\n" + strings.ReplaceAll(clean, "\n", ",\n,,,\n"),
		"spaces":            " Name , ID , Email \n\"Ünal,  A\", 007 , a@example.edu\nStudent\u00a0B , 8, b@example.edu \n",
		"a data frame's":    strings.ReplaceAll(clean, ",8,", ",8.0,"),
		"a rule beneath":    clean + "-----,--,\n",
		"two lists joined":  clean + clean,
	} {
		if diff := cmp.Diff(want, parse(t, source).Students); diff != "" {
			t.Errorf("%s: %s", way, diff)
		}
	}
}

func TestPlatformsExports(t *testing.T) {
	for source, want := range map[string]Student{
		"Student,ID,SIS User ID,SIS Login ID,Section,hw (1)\n    Points Possible,,,,,10\n\"A, Student\",101,s1,sa,one,\n\"Student, Test\",9,,x,one,": {
			Name: "A, Student", ID: "101", Number: "s1", Login: "sa", Section: "one"},
		"Identifier,Full name,Email address,Status,Grade\nParticipant 101,Student A,a@example.edu,Submitted,": {
			Name: "Student A", Email: "a@example.edu", Identifier: "Participant 101"},
		"First Name,Last Name,SID,Email\nStudent,A,s1,a@example.edu": {Name: "Student A", Number: "s1", Email: "a@example.edu"},
		"identifier,github_username,github_id,name\ns1,sa,5,":        {Identifier: "s1", Login: "sa"},
	} {
		if diff := cmp.Diff([]Student{want}, parse(t, source).Students); diff != "" {
			t.Errorf("%s: %s", source, diff)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"name,id\nA,1\n\xdcnal,2":        "roster.csv:3: this is not text in UTF-8",
		"title\nname,id\nA, Student,1":   "roster.csv:3: the row has more cells",
		"name,id\nA,1.23457E+11":         "roster.csv:2: a spreadsheet has rounded the ID",
		"name,id\nA,1\n\"B,2\nC,3":       "roster.csv:3: ",
		"Student A,1\nStudent B,2":       "no row has headings",
		"The class\nname,id\n,\n":        "no student beneath the headings on line 2",
		"PK\x03\x04\x00\x00[Content_Typ": `save the roster as "CSV UTF-8"`,
	} {
		if _, err := Parse("roster.csv", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	r := parse(t, `name,id,email,submission
"Ünal, Student",007,unal@example.edu,
Student Twin,8,first@example.edu,
Student Twin,9,second@example.edu,
Student Odd,10,,final-v2
`)
	for _, c := range []struct {
		clues []string
		want  string
	}{
		{[]string{"unalstudent_7", "7", "unalstudent"}, "007"},
		{[]string{"student-unal"}, "007"},
		{[]string{"UNAL@example.edu"}, "007"},
		{[]string{"second"}, "9"},
		{[]string{"Student Twin"}, "8 9"},
		{[]string{"Student Twin_9", "9", "Student Twin"}, "9"},
		{[]string{"unal", "8"}, "8 007"},
		{[]string{"final-v2", "7"}, "10"},
		{[]string{"Student Odd"}, ""},
		{[]string{"nobody", "", ""}, ""},
	} {
		var ids []string
		for _, s := range r.Find(c.clues[0], c.clues[1:]...) {
			ids = append(ids, s.ID)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.clues, got, c.want)
		}
	}
}
