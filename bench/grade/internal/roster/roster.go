// Package roster reads a class list as learning platforms export it and spreadsheets save it, and finds in it the
// student who sent a submission.
package roster

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uirjit/uirjit/compiler"
)

// A Student is one row. Any field may be empty.
type Student struct {
	Name       string
	ID         string // Canvas's own, or the only one that the roster has
	Number     string // the school's
	Login      string
	Email      string
	Identifier string // Moodle's "Participant 123", or whatever GitHub Classroom was given
	Section    string
	Submission string // the name of the one that is theirs, if the teacher has said
}

// Label is the best that the roster has to call a student by.
func (s Student) Label() string {
	return cmp.Or(s.Name, s.Identifier, s.Email, s.Login, s.Number, s.ID, s.Submission)
}

// A Roster is a class list.
type Roster struct {
	Students  []Student
	Separator rune // between its cells, which is also what its owner's spreadsheet expects

	byKey map[string][]*Student
}

type column int

const (
	unknown column = iota
	name
	firstName
	lastName
	id
	number
	login
	email
	identifier
	section
	submission
)

// headings are those of Canvas, Moodle, Gradescope and GitHub Classroom, and the usual others, squashed.
var headings = map[string]column{
	"name": name, "student": name, "fullname": name, "studentname": name,
	"firstname": firstName, "givenname": firstName, "first": firstName,
	"lastname": lastName, "surname": lastName, "familyname": lastName, "last": lastName,
	"id": id, "sisuserid": number, "sid": number, "studentid": number, "idnumber": number, "studentnumber": number,
	"login": login, "sisloginid": login, "username": login, "githubusername": login, "github": login, "netid": login,
	"email": email, "emailaddress": email, "mail": email,
	"identifier": identifier, "section": section, "submission": submission,
}

// Parse reads a roster. The file's name is for messages.
func Parse(file string, source []byte) (*Roster, error) {
	source, err := compiler.DecodeText(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	lines := lineEnd.Split(string(source), -1)
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.ContainsRune(line, 0) }); i >= 0 {
		return nil, fmt.Errorf(`%s:%d: this is not text in UTF-8: save the roster as "CSV UTF-8"`, file, i+1)
	}
	top, separator := findHeadings(lines)
	if top < 0 {
		return nil, fmt.Errorf("%s: no row has headings that uirjit knows: call the columns name, id, email, login or submission", file)
	}
	r := &Roster{Separator: separator}
	if line, err := r.read(newReader(strings.Join(lines[top:], "\n"), separator)); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, top+line, err)
	} else if len(r.Students) == 0 {
		return nil, fmt.Errorf("%s: there is no student beneath the headings on line %d", file, top+1)
	}
	return r, nil
}

var lineEnd = regexp.MustCompile(`\r*\n|\r`)

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// findHeadings picks the line and the separator that give the most known headings. Any lines above it are a title.
func findHeadings(lines []string) (top int, separator rune) {
	top, most := -1, 0
	for i, line := range lines {
		for _, candidate := range ",;\t" {
			reader := newReader(line, candidate)
			reader.LazyQuotes = true // a later heading may go on in the next line
			cells, _ := reader.Read()
			if known := len(slices.DeleteFunc(columnsOf(cells), func(c column) bool { return c == unknown })); known > most {
				top, separator, most = i, candidate, known
			}
		}
	}
	return top, separator
}

func columnsOf(cells []string) []column {
	columns := make([]column, len(cells))
	for i, cell := range cells {
		columns[i] = headings[squash(cell)]
	}
	return columns
}

var (
	// What a spreadsheet makes of a long number, having lost its last digits.
	rounded = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)
	// What a data frame makes of a whole number, in a column that has gaps.
	withPoint = regexp.MustCompile(`^(\d+)[.,]0$`)
	// Canvas has these among its students.
	notAStudent = regexp.MustCompile(`^(pointspossible|studenttest|teststudent)$`)
)

// read takes the headings and the rows beneath them. An error comes with its line.
func (r *Roster) read(reader *csv.Reader) (line int, err error) {
	var columns []column
	for {
		cells, err := reader.Read()
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			return failure.StartLine, failure.Err
		} else if err == io.EOF {
			return 0, nil
		}
		if line, _ = reader.FieldPos(0); columns == nil {
			columns = columnsOf(cells)
		}
		if slices.Equal(columns, columnsOf(cells)) { // the headings, which two lists joined have twice
			continue
		}
		s, err := studentOf(columns, cells)
		if err != nil {
			return line, err
		}
		sameInAnotherSection := func(other Student) bool { other.Section = s.Section; return other == s }
		if squash(s.Label()) != "" && !notAStudent.MatchString(squash(s.Name)) && !slices.ContainsFunc(r.Students, sameInAnotherSection) {
			r.Students = append(r.Students, s)
		}
	}
}

func studentOf(columns []column, cells []string) (Student, error) {
	var of [submission + 1]string
	for i, cell := range cells {
		switch cell = strings.Join(strings.Fields(cell), " "); {
		case cell == "":
		case i >= len(columns):
			return Student{}, errors.New("the row has more cells than there are headings: put quotes around a name with a comma")
		case (columns[i] == id || columns[i] == number) && rounded.MatchString(cell):
			return Student{}, fmt.Errorf("a spreadsheet has rounded the ID %s: export the roster again, or format that column as text", cell)
		default:
			of[columns[i]] = cmp.Or(of[columns[i]], cell)
		}
	}
	full := cmp.Or(of[name], strings.TrimSpace(of[firstName]+" "+of[lastName]))
	if of[firstName] != "" && of[lastName] == "" && of[name] != "" && !strings.Contains(of[name], of[firstName]) { // "Name" is the surname
		full = of[firstName] + " " + of[name]
	}
	whole := func(code string) string { return withPoint.ReplaceAllString(code, "$1") }
	return Student{full, whole(of[id]), whole(of[number]), of[login], of[email], of[identifier], of[section], of[submission]}, nil
}
