package submission

import (
	"context"
	"fmt"
	"slices"
	"time"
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
}

// Collect finds the submissions at the paths. It passes over the teacher's own folders, which a pattern such as * matches too.
func Collect(_ context.Context, paths, teachers []string) (*Intake, error) {
	teachers = slices.Clone(teachers)
	for i, path := range teachers {
		teachers[i], _ = Resolve(path) // the output folder may not exist yet
	}
	var intake Intake
	byName := map[string]Submission{}
	for _, path := range paths {
		found, err := Find(path)
		switch other, taken := byName[found.Name]; {
		case err != nil:
			return nil, err
		case len(paths) > 1 && slices.Contains(teachers, found.Real):
		case !taken:
			byName[found.Name] = found
			intake.Submissions = append(intake.Submissions, found)
		case other.Real != found.Real:
			return nil, fmt.Errorf("%q and %q would both be called %q: rename one, or name their folders", other.Path, path, found.Name)
		}
	}
	return &intake, nil
}

// Close removes whatever was unpacked.
func (*Intake) Close() {}
