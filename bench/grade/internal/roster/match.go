package roster

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Find returns the students who may have sent a submission, given its name and what else is known of its sender, such
// as an ID or an email. It is theirs only if there is exactly one: every clue that fits anybody must fit that one.
func (r *Roster) Find(submission string, clues ...string) (candidates []*Student) {
	for i := range r.Students {
		if s := &r.Students[i]; strings.EqualFold(norm.NFC.String(s.Submission), norm.NFC.String(submission)) {
			candidates = append(candidates, s)
		}
	}
	if len(candidates) > 0 {
		return candidates
	}
	var anyClue []*Student
	for _, clue := range append(clues, submission) {
		fitting := r.fitting(clue)
		if len(anyClue) == 0 {
			candidates = slices.Clone(fitting)
		} else if len(fitting) > 0 {
			candidates = slices.DeleteFunc(candidates, func(s *Student) bool { return !slices.Contains(fitting, s) })
		}
		anyClue = append(anyClue, slices.DeleteFunc(fitting, func(s *Student) bool { return slices.Contains(anyClue, s) })...)
	}
	if len(candidates) == 0 { // the clues disagree
		return anyClue
	}
	return candidates
}

// Knows reports whether a clue fits any student.
func (r *Roster) Knows(clue string) bool { return len(r.fitting(clue)) > 0 }

func (r *Roster) fitting(clue string) (students []*Student) {
	if r.byKey == nil {
		r.index()
	}
	for _, key := range []string{exact(clue), "name " + squash(clue), "name " + sorted(clue)} {
		for _, s := range r.byKey[key] {
			if !slices.Contains(students, s) {
				students = append(students, s)
			}
		}
	}
	return students
}

func (r *Roster) index() {
	r.byKey = map[string][]*Student{}
	for i := range r.Students {
		s := &r.Students[i]
		if s.Submission != "" { // no other is theirs
			continue
		}
		mailbox, _, _ := strings.Cut(s.Email, "@")
		var keys []string
		for _, code := range []string{s.ID, s.Number, s.Login, s.Email, mailbox, strings.TrimPrefix(s.Identifier, "Participant ")} {
			keys = append(keys, exact(code))
		}
		// Canvas runs a name together with the surname first, and people write it in either order.
		for _, name := range []string{s.Name, s.Identifier} {
			words := wordsOf(name)
			for first := range words {
				keys = append(keys, "name "+strings.Join(slices.Concat(words[first:], words[:first]), ""), "name "+sorted(name))
			}
		}
		for _, key := range slices.DeleteFunc(keys, func(key string) bool { return key == "" }) {
			r.byKey[key] = append(r.byKey[key], s)
		}
	}
}

// exact forgives only case, and the leading zeros that a spreadsheet drops from a number.
func exact(code string) string {
	if strings.Trim(code, "0123456789") == "" {
		return strings.TrimLeft(code, "0")
	}
	return strings.ToLower(code)
}

// wordsOf gives a name's words in lower case, without accents or punctuation.
func wordsOf(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func squash(text string) string { return strings.Join(wordsOf(text), "") }

func sorted(name string) string {
	return strings.Join(slices.Sorted(slices.Values(wordsOf(name))), " ")
}
