package submission

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// A Sender is what the packaging tells of who sent a submission, and when. Any field may be empty.
type Sender struct {
	ID    string    `json:"id,omitempty"` // the platform's: Canvas's user, Moodle's participant, Gradescope's student, GitHub's login
	Name  string    `json:"name,omitempty"`
	Email string    `json:"email,omitempty"`
	Late  bool      `json:"late,omitempty"`
	Sent  time.Time `json:"sent,omitzero"`
}

// An Intake is the submissions that some paths hold.
type Intake struct {
	Submissions []Submission
	Notes       []string // what the teacher should know of how they were found

	scratch string // holds all that is unpacked and every private copy, so that one path hides them from each other
}

// Close removes whatever was unpacked. The submissions' compilers cannot be used after it.
func (i *Intake) Close() { removeAll(i.scratch) }

type collector struct {
	Intake
	ctx      context.Context
	teachers []string
	parcels  map[string]*parcel // by name, those of the submissions so far
}

// Collect finds the submissions at the paths, and unpacks those that are packed. A path is a submission, a class, or
// CLASS/NAME for one student of a download. It passes over the teacher's own folders, which a pattern such as * matches too.
func Collect(ctx context.Context, paths, teachers []string) (*Intake, error) {
	return collect(ctx, paths, teachers, len(paths) == 1)
}

func collect(ctx context.Context, paths, teachers []string, alone bool) (*Intake, error) {
	scratch, err := tempDir("", "uirjit-submissions-")
	if err != nil {
		return nil, err
	}
	c := collector{Intake: Intake{scratch: scratch}, ctx: ctx, parcels: map[string]*parcel{}}
	for _, path := range teachers {
		if real, err := Resolve(path); err == nil { // the output folder may not exist yet
			c.teachers = append(c.teachers, real)
		}
	}
	if err := c.addPaths(paths, alone); err != nil {
		c.Close()
		return nil, err
	}
	return &c.Intake, nil
}

func (c *collector) addPaths(paths []string, alone bool) error {
	// The files of one folder are sorted out together, since several may be one student's.
	var folders []string
	named := map[string][]item{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			if err := c.addMember(path, err); err != nil {
				return err
			}
			continue
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		i := item{name: filepath.Base(absolute), isDir: info.IsDir(), executable: isExecutable(info), given: path}
		folder := filepath.Join(path, "..")
		if len(paths) > 1 && len(c.students(place{dir: folder}, []item{i})) == 0 {
			continue
		} else if class, ok := c.findClass(i, alone); ok {
			if err := c.add(class, c.sortOut(class, c.students(class, class.items()))); err != nil {
				return err
			}
		} else if !slices.ContainsFunc(named[folder], func(other item) bool { return other.name == i.name }) {
			if named[folder] == nil {
				folders = append(folders, folder)
			}
			named[folder] = append(named[folder], i)
		}
	}
	for _, folder := range folders {
		if err := c.add(place{dir: folder}, c.sortOut(place{dir: folder}, named[folder])); err != nil {
			return err
		}
	}
	if len(paths) > 0 && len(c.Submissions) == 0 {
		return errors.New("none of the paths is a submission")
	}
	return c.ctx.Err()
}

// addMember takes a path that does not exist for CLASS/NAME, and gives the error missing if it is not that either.
func (c *collector) addMember(path string, missing error) error {
	download := filepath.Dir(path)
	info, err := os.Stat(download)
	if err != nil {
		return missing
	}
	i := item{name: filepath.Base(download), isDir: info.IsDir(), given: download}
	quiet := collector{ctx: c.ctx} // what there is to say of the classmates is of no use
	class, found := place{dir: download}, i.isDir
	if !found {
		class, found = quiet.findClass(i, true)
	}
	if !found {
		return missing
	}
	parcels := slices.DeleteFunc(quiet.sortOut(class, class.items()), func(p *parcel) bool {
		return p.name != filepath.Base(path) || i.isDir && !p.fromPlatform
	})
	if len(parcels) == 0 && i.isDir {
		return missing
	} else if len(parcels) == 0 {
		return fmt.Errorf("%q has no submission called %q", download, filepath.Base(path))
	}
	return c.add(class, parcels)
}

// add makes submissions of parcels, and keeps their names apart.
func (c *collector) add(in place, parcels []*parcel) error {
	submissions, err := c.receive(in, parcels)
	if err != nil {
		return err
	}
	for n, s := range submissions {
		p, rival := parcels[n], c.parcels[s.Name]
		if rival == nil {
			c.parcels[s.Name], c.Submissions = p, append(c.Submissions, s)
			continue
		}
		other := &c.Submissions[slices.IndexFunc(c.Submissions, func(other Submission) bool { return other.Name == s.Name })]
		switch {
		case other.Real == s.Real || other.Path == s.Path:
		case !p.fromPlatform || !rival.fromPlatform:
			return fmt.Errorf("%q and %q would both be called %q: rename one, or name their folders", other.Path, s.Path, s.Name)
		default:
			if p.order >= rival.order {
				c.parcels[s.Name], *other, s = p, s, *other
			}
			c.note("%q is graded and %q is not, since it is the later of two from one student", other.Path, s.Path)
		}
	}
	return nil
}

func (c *collector) note(format string, args ...any) {
	c.Notes = append(c.Notes, text.Line(fmt.Sprintf(format, args...)))
}
