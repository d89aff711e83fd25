package grade

import (
	"encoding/xml"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit saves results as JUnit XML, atomically. A failed test is a failure there, and a faulty one an error.
func WriteJUnit(file string, results []Result) error {
	total := Sum(results)
	suite := junitSuite{Name: "uirjit", Tests: len(results), Failures: total.Failed, Errors: total.Faulty, Skipped: total.Skipped}
	for _, r := range results {
		c := junitCase{Name: text.Line(r.Test), Class: suite.Name, Seconds: r.Seconds}
		switch r.Status {
		case Passed:
			c.Output = strings.TrimSpace(r.summary() + "\n" + r.Detail)
		case Failed:
			if c.Failure = (&junitProblem{r.summary(), r.Detail}); r.Diagnosis != nil {
				c.Failure.Detail = paragraphs(r.Detail, r.Diagnosis.String())
			}
		case Skipped:
			c.Skipped = &junitProblem{r.summary(), r.Detail}
		case Faulty:
			c.Error = &junitProblem{r.summary(), r.Detail}
		}
		suite.Cases, suite.Seconds = append(suite.Cases, c), round(suite.Seconds+r.Seconds)
	}
	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(file, []byte(xml.Header+string(encoded)+"\n"))
}
