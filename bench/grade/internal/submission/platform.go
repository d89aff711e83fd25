package submission

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
)

// A parcel is one student's share of a folder's items.
type parcel struct {
	name   string
	sender Sender
	parts  []part

	fromPlatform bool  // the name stands for a person, so two parcels that have it are attempts of one student
	order        int64 // grows from one attempt to the next
}

// A part is an item and its place in the submission.
type part struct {
	item
	as       string // "." for a folder whose contents are the submission's; empty for an item that is no code
	uploaded string // what Canvas called it, if that is not as
	order    int64
}

var (
	// NAME[_LATE]_USER_FILE_UPLOAD, or a page in the place of a file.
	canvasName = regexp.MustCompile(`^([^.]*?)_(?:(LATE|late)_)?(\d+)_(?:(\d{3,})_(.+)|(?:link|text)\.html)$`)
	// What Canvas adds to the name of a file that a student has uploaded before.
	canvasRepeat = regexp.MustCompile(`(.)-\d{1,2}((?:\.\w+)*)$`)
	// NAME_PARTICIPANT_assignsubmission_KIND, as a folder or before the name of an upload.
	moodleName     = regexp.MustCompile(`^(.*)_(\d+)_assignsubmission_([a-z]+)_?(.*)$`)
	gradescopeName = regexp.MustCompile(`^submission_(\d+)$`)
)

const classroomSuffix = "-submissions"

// platformOf names the platform that a folder was downloaded from, if most of its items show one.
func platformOf(folder string, items []item) string {
	most := func(shows func(item) bool) bool {
		work := slices.DeleteFunc(slices.Clone(items), func(i item) bool { return !shows(i) && isPaperwork(i) })
		return 2*count(work, shows) > len(work)
	}
	canvas := canvasItems(items)
	assignment, cloned := strings.CutSuffix(folder, classroomSuffix)
	switch {
	case most(func(i item) bool { return moodleName.MatchString(i.name) }):
		return "Moodle"
	case most(func(i item) bool { return !i.isDir && canvas[i.name] != nil }):
		return "Canvas"
	case most(func(i item) bool { return i.isDir && gradescopeName.MatchString(i.name) }):
		return "Gradescope"
	case cloned && most(func(i item) bool { return i.isDir && strings.HasPrefix(i.name, assignment+"-") }):
		return "GitHub Classroom"
	}
	return ""
}

// sortOut gives each student the items of a folder that are theirs.
func (c *collector) sortOut(in place, items []item) (parcels []*parcel) {
	byID := map[string]*parcel{}
	deliver := func(sender Sender, p part) {
		name := safeName(strings.TrimPrefix(sender.Name+"_"+sender.ID, "_"))
		if byID[name] == nil {
			byID[name] = &parcel{name: name, sender: sender, fromPlatform: true}
			parcels = append(parcels, byID[name])
		}
		to := byID[name]
		to.sender.Late, to.order = to.sender.Late || sender.Late, max(to.order, p.order)
		if p.as != "" {
			to.parts = append(to.parts, p)
		}
	}
	exported, prefix := c.gradescopeExport(in, items), classroomPrefix(in, items)
	fromCanvas := canvasItems(in.items()) // so that a name does not depend on who else is being graded
	for _, i := range items {
		canvas, moodle := fromCanvas[i.name], moodleName.FindStringSubmatch(i.name)
		switch {
		case moodle != nil:
			p := part{item: i}
			if moodle[3] == "file" {
				p.as = cmp.Or(moodle[4], ".")
			}
			deliver(Sender{ID: moodle[2], Name: moodle[1]}, p)
		case canvas != nil && !i.isDir:
			order, _ := strconv.ParseInt(canvas[4], 10, 64)
			deliver(canvasSender(canvas), part{item: i, as: canvas[5], order: order})
		case len(exported[i.name]) > 0:
			for _, sender := range exported[i.name] {
				parcels = append(parcels, &parcel{name: safeName(cmp.Or(sender.Email, sender.ID, sender.Name, i.name)), sender: sender,
					parts: []part{{item: i, as: "."}}, fromPlatform: true, order: sender.Sent.Unix()})
			}
		default:
			p := c.plainParcel(in, i, items)
			if login, ok := strings.CutPrefix(i.name, prefix); ok && prefix != "" && i.isDir {
				p.sender.ID = login
			} else if canvas != nil { // the teacher has unpacked it
				p.sender = canvasSender(canvas)
			}
			parcels = append(parcels, p)
		}
	}
	for _, p := range byID {
		p.restoreNames()
	}
	return parcels
}

// canvasItems matches the names that Canvas gave. It numbers each file anew, so hw_6_2026_a.zip and hw_6_2026_b.zip are
// not two files of one student.
func canvasItems(items []item) map[string][]string {
	matches, uses := map[string][]string{}, map[string]int{}
	for _, i := range items {
		if match := canvasName.FindStringSubmatch(i.name); match != nil {
			matches[i.name] = match
			if !i.isDir && match[4] != "" {
				uses[match[4]]++
			}
		}
	}
	maps.DeleteFunc(matches, func(_ string, match []string) bool { return uses[match[4]] > 1 })
	return matches
}

func canvasSender(match []string) Sender {
	return Sender{ID: match[3], Name: match[1], Late: match[2] != ""}
}

// plainParcel is named after its item, less an archive's extension.
func (c *collector) plainParcel(in place, i item, beside []item) *parcel {
	p := &parcel{name: i.name, parts: []part{{item: i, as: i.name}}}
	if i.isDir {
		p.parts[0].as = "."
	}
	if stem, packed := archive.Stem(i.name); packed && !i.isDir {
		rivals := count(beside, func(other item) bool { name, _ := archive.Stem(other.name); return name == stem })
		if rivals > 1 {
			c.note("%q keeps its extension, since another submission is called %q too: one student may be graded twice", in.show(i), stem)
		} else if stem != "" && !listing.MatchString(stem) { // the output folder has files with such names
			p.name = stem
		}
		p.name = safeName(p.name)
	} else if in.archive != "" {
		p.name = safeName(p.name)
	}
	return p
}

// restoreNames takes Canvas's numbers off a student's files, and keeps the latest file of each name. Kernels such as
// conv-1.c and conv-3.c may be different ones, and stay as they are.
func (p *parcel) restoreNames() {
	restored := func(of part) string { return canvasRepeat.ReplaceAllString(of.as, "$1$2") }
	uploads := slices.Clone(p.parts)
	for i, file := range uploads {
		differs := func(other part) bool { return restored(other) == restored(file) && other.as != file.as }
		if file.order != 0 && (path.Ext(file.as) != ".c" || !slices.ContainsFunc(uploads, differs)) {
			p.parts[i].as, p.parts[i].uploaded = restored(file), file.as
		}
	}
	uploads = slices.Clone(p.parts)
	p.parts = slices.DeleteFunc(p.parts, func(file part) bool {
		return slices.ContainsFunc(uploads, func(other part) bool { return other.as == file.as && other.order > file.order })
	})
}

// classroomPrefix gives the "ASSIGNMENT-" that GitHub Classroom puts before each login. The folder's name has it, or else
// it is what the names of the clones share.
func classroomPrefix(in place, items []item) string {
	if assignment, ok := strings.CutSuffix(in.name(), classroomSuffix); ok {
		return assignment + "-"
	}
	clones := slices.DeleteFunc(slices.Clone(items), func(i item) bool { return !i.isDir || !in.has(i.name, ".git") })
	if len(clones) < 2 {
		return ""
	}
	prefix := clones[0].name
	for prefix != "" {
		prefix = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '-')+1]
		if count(clones, func(i item) bool { return strings.HasPrefix(i.name, prefix) }) == len(clones) {
			break
		}
	}
	return prefix
}

// safeName makes a name that can be a folder's on any system.
func safeName(name string) string {
	const maxBytes = 200
	name = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name)
	name = strings.ToValidUTF8(name[max(0, len(name)-maxBytes):], "") // an ID is at the end
	return cmp.Or(strings.Trim(name, ". "), "_")
}

func count[T any](all []T, counts func(T) bool) (n int) {
	for _, one := range all {
		if counts(one) {
			n++
		}
	}
	return n
}
