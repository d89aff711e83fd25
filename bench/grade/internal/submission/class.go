package submission

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
)

// gradescopeFolder is where Gradescope puts one student's upload, whatever that looks like.
const gradescopeFolder = "submission"

// component matches the folders that are parts of one student's work, and so are no students.
var component = regexp.MustCompile(`(?i)^(src|lib|bin|cmd|pkg|internal|build|dist|out|kernels|compiler|runtime|(front|back)end|(week|part)[-_]?\d+)$`)

// findClass looks for many students' work at a path, or beneath its wrapping folders. A platform's download is known by
// its names. Any other class is one only if the path is alone on the command line: among others, it is a student.
func (c *collector) findClass(i item, alone bool) (class place, found bool) {
	if !i.isDir && !isArchive(i) || i.name == gradescopeFolder || platformOf("", []item{i}) != "" {
		return place{}, false
	}
	in, err := openPlace(c.ctx, i.given, i.isDir)
	if err != nil {
		return place{}, false // unpacking it will fail too, and say why
	}
	var work []item
	for range maxWrapping {
		items := slices.DeleteFunc(in.items(), func(i item) bool { return c.isTeachers(in, i) })
		if platform := platformOf(in.name(), items); platform != "" {
			if !alone {
				c.note("%q is taken for a download from %s, and not for one student's work", i.given, platform)
			}
			return in, true
		} else if work = slices.DeleteFunc(items, isPaperwork); len(work) != 1 || !work[0].isDir || in.isLink(work[0]) {
			break
		}
		in = in.child(work[0].name)
	}
	if !alone || slices.ContainsFunc(work, func(i item) bool { return !i.isDir && (i.name == compileScript || i.name == buildScript) }) {
		return place{}, false
	}
	holdsWork := func(in place) bool { return in.isProject() || slices.ContainsFunc(in.items(), isArchive) }
	hasOwn := in.isProject() || slices.ContainsFunc(work, func(i item) bool { return !i.isDir && path.Ext(i.name) == ".c" })
	work = slices.DeleteFunc(work, func(i item) bool { return aside.MatchString(i.name) || component.MatchString(i.name) })
	students := count(work, func(i item) bool {
		return isArchive(i) || i.isDir && !in.isLink(i) && len(in.child(i.name).search(holdsWork, maxWrapping)) > 0
	})
	switch {
	case students > 1 && !hasOwn:
		c.note("%q is taken for a class, since it has no compiler of its own and %d of its entries look like submissions", i.given, students)
		return in, true
	case students <= 1 && (hasOwn || len(work) < 2):
	case i.isDir:
		c.note("%q is taken for one submission: if it is a class, name its students, as in %s", i.given, filepath.Join(in.dir, "*"))
	default:
		c.note("%q is taken for one submission: if it is a class, unpack it and name its students", i.given)
	}
	return place{}, false
}

// isTeachers reports whether an item is the suite or a folder of results, which a pattern such as * matches too.
func (c *collector) isTeachers(in place, i item) bool {
	if in.archive != "" {
		return false
	}
	real, err := Resolve(in.show(i))
	return err == nil && slices.Contains(c.teachers, real)
}

func (in place) holdsRecords() bool {
	return !in.isProject() && slices.ContainsFunc(in.items(), func(i item) bool { return in.has(i.name, "record.json") })
}

// students leaves out the items that are nobody's submission.
func (c *collector) students(in place, items []item) []item {
	return slices.DeleteFunc(items, func(i item) bool {
		switch {
		case c.isTeachers(in, i), archive.IsLitter(i.name), i.name == gradescopeMetadata:
			return true
		case i.isDir && in.has(i.name, "grades.csv") && in.child(i.name).holdsRecords():
		case i.isDir, !listing.MatchString(i.name), platformOf("", []item{i}) != "":
			return false
		case i.executable && startsAsProgram(in.show(i)): // on some disks every file has the run bit
			return false
		}
		c.note("%q is passed over, since it is no submission", in.show(i))
		return true
	})
}
