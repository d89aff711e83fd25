package submission

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// A Form is the course's own way to build and run a submission: two command lines, of which either may be empty.
// They are the teacher's text, and run in the student's folder as a shell would run them.
type Form struct{ Build, Run string }

// commandOf gives the words that run a line, to which arguments can be added. A shell takes part only if it is needed,
// since it would report a crash as an exit status. What is added never becomes part of its text.
func commandOf(line string) []string {
	line = strings.TrimSpace(line)
	words, err := shellquote.Split(line)
	if err != nil || len(words) == 0 || strings.ContainsAny(line, "|&;<>()$`*?[#~\n") || strings.Contains(words[0], "=") {
		return []string{"sh", "-c", line + ` "$@"`, "sh"}
	}
	return words
}

func wordsOf(line string) []string {
	words, _ := shellquote.Split(line)
	return words
}

// namedFiles lists the files of a folder that a command line names: as a word, as a Python module, or as a folder to work in.
func namedFiles(line, dir string) (found []string) {
	previous := ""
	for _, word := range wordsOf(line) {
		names := []string{word}
		if module := strings.ReplaceAll(word, ".", "/"); previous == "-m" {
			names = []string{module + ".py", module + "/__main__.py"}
		}
		for _, name := range names {
			info, err := os.Stat(filepath.Join(dir, name))
			if err == nil && filepath.IsLocal(name) && (!info.IsDir() || slices.Contains([]string{"cd", "-C"}, previous)) {
				found = append(found, filepath.ToSlash(filepath.Clean(name)))
			}
		}
		previous = word
	}
	return found
}

// fits reports whether a folder has a file that the form names.
func (f Form) fits(in place) bool {
	return len(namedFiles(f.Build, in.dir))+len(namedFiles(f.Run, in.dir)) > 0
}
