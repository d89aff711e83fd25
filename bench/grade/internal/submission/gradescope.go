package submission

import (
	"cmp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

const gradescopeMetadata = "submission_metadata.yml"

// An exportedSubmission is an entry of Gradescope's metadata, whose keys are Ruby's symbols.
type exportedSubmission struct {
	Submitters []struct {
		Name  string `yaml:":name"`
		ID    string `yaml:":sid"`
		Email string `yaml:":email"`
	} `yaml:":submitters"`
	Created rubyTime `yaml:":created_at"`
}

// A rubyTime is written as text, or as an object that has the text under "utc". It is zero if it is neither.
type rubyTime time.Time

func (t *rubyTime) UnmarshalYAML(node *yaml.Node) error {
	var zoned struct{ UTC string }
	_ = node.Decode(&zoned)
	for _, layout := range []string{"2006-01-02 15:04:05 Z07:00", time.RFC3339} {
		if parsed, err := time.Parse(layout, cmp.Or(zoned.UTC, node.Value)); err == nil {
			*t = rubyTime(parsed.UTC())
		}
	}
	return nil
}

// gradescopeExport says who sent each of the folders that Gradescope has numbered. A group's has several senders.
func (c *collector) gradescopeExport(in place, items []item) map[string][]Sender {
	items = slices.DeleteFunc(slices.Clone(items), func(i item) bool { return !i.isDir || !gradescopeName.MatchString(i.name) })
	if len(items) == 0 {
		return nil
	}
	const unnamed = "so %d submissions keep Gradescope's numbers, which change when a student sends another"
	var exported map[string]exportedSubmission
	metadata, err := in.read(c.ctx, gradescopeMetadata)
	if err == nil {
		err = yaml.Unmarshal(metadata, &exported)
	}
	senders := map[string][]Sender{}
	for _, i := range items {
		entry := exported[i.name]
		for _, s := range entry.Submitters {
			senders[i.name] = append(senders[i.name], Sender{ID: s.ID, Name: s.Name, Email: s.Email, Sent: time.Time(entry.Created)})
		}
		if len(entry.Submitters) > 1 {
			c.note("%q is from a group of %d, and is graded for each of them", in.show(i), len(entry.Submitters))
		}
	}
	if missing, file := len(items)-len(senders), in.show(item{name: gradescopeMetadata}); missing > 0 && err != nil {
		c.note("%q cannot be read (%v), "+unnamed, file, err, missing)
	} else if missing > 0 {
		c.note("%q does not name every sender, "+unnamed, file, missing)
	}
	return senders
}
