package compiler

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// chainOf has one literal, that many adds and an assert.
func chainOf(adds int) string {
	text := "%x0 = 0\n"
	for i := range adds {
		text += fmt.Sprintf("%%x%d = add %%x%d 0\n", i+1, i)
	}
	return text + fmt.Sprintf("%%t = assert %%x%d 0\n", adds)
}

// doublings calls each body twice from the next, so that its cost doubles with each level.
func doublings(levels int) string {
	text := "%f0 = param [] slot=0 dtype=i32 addrspace=ALU\n"
	for i := range levels {
		text += fmt.Sprintf("%%a%[1]d = call %%f%[1]d %%f0 %%b%[1]d = call %%f%[1]d %%a%[1]d %%f%[2]d = %%b%[1]d\n", i, i+1)
	}
	return text + fmt.Sprintf("%%r = call %%f%d 1 %%t = assert %%r 1", levels)
}

func TestOutcomes(t *testing.T) {
	const holds = "%t = assert 1 1\n"
	padded := func(size int) string { return holds + strings.Repeat(" ", size-len(holds)) }
	wide := func(items int) string {
		return "%s = [" + strings.Repeat("0 ", items) + "] %x = index %s 0 %t = assert %x 0"
	}
	for name, c := range map[string]struct {
		text           string
		weekOne, later Outcome
		reason         string // in week 1
	}{
		"match":                 {"%q = div -7 2 %t = assert %q -4", Match, Match, ""},
		"mismatch":              {"%q = div -7 2 %t = assert %q -3", Mismatch, Mismatch, "left:  -4"},
		"second name":           {holds + "%u = %t", Match, Match, ""},
		"written twice":         {"%a = [1 2] %b = stack 0x1 02 %x = index %b 0 %t = assert %x 1", Match, Match, ""},
		"unused argument":       {"%a = add 1 2 %x = call 1 %a %t = assert %x 1", Match, Match, ""},
		"beneath a list":        {"%k = 1 %x = reshape 5 [%k] %t = assert %x [5]", Rejected, Match, "unknown op reshape"},
		"no assert":             {"%a = 1", Rejected, Rejected, "no assert"},
		"two asserts":           {holds + "%u = assert 1 1", Rejected, Rejected, "already has an assert"},
		"assert not last":       {holds + "%a = 1", Rejected, Rejected, "goes on after its assert"},
		"dead statement":        {"%a = 2\n" + holds, Rejected, Rejected, "1:1: %a is not beneath"},
		"equal only as sugar":   {"%a = mul 3 -1 %b = neg 3 %t = assert %b -3", Rejected, Rejected, "has only add"},
		"free param":            {"%p = param [] slot=0 dtype=i32 addrspace=ALU %x = call 1 %p %t = assert %x 1", Rejected, Rejected, "no call binds"},
		"byte order mark":       {"\ufeff" + holds, Rejected, Rejected, "plain UTF-8"},
		"Latin-1":               {"# d\xe9j\xe0\n" + holds, Rejected, Rejected, "plain UTF-8"},
		"lone carriage return":  {"# one\r%t = assert 1 1\r", Rejected, Rejected, "past a carriage return"},
		"float":                 {"%t = assert 1.0 1.0", Rejected, Match, "is a float"},
		"f32":                   {"%x = cast 1 dtype=f32 %y = cast %x dtype=i32 %t = assert %y 1", Rejected, Match, "not f32"},
		"nested stack":          {"%x = index [[1]] 0 0 %t = assert %x 1", Rejected, Match, "only scalars"},
		"vector assert":         {"%t = assert [1] [1]", Rejected, Match, "only scalars"},
		"4096 bytes":            {padded(4096), Match, Match, ""},
		"4097 bytes, unread":    {padded(4096) + "?", OverBudget, Rejected, "4097 bytes"},
		"99 nodes":              {chainOf(97), Match, Match, ""},
		"100 nodes":             {chainOf(98), OverBudget, Match, "100 nodes"},
		"nodes before types":    {chainOf(97) + "%bad = add 0", OverBudget, Rejected, "100 nodes"},
		"parsing before nodes":  {chainOf(98) + "%bad = add 0 %nowhere", Rejected, Rejected, "is not defined"},
		"299 edges":             {wide(295), Match, Match, ""},
		"300 edges":             {wide(296), OverBudget, Match, "300 edges"},
		"cost of half million":  {doublings(17), Match, Match, ""},
		"cost of a million":     {doublings(18), OverBudget, Match, "a million"},
		"validity before costs": {"%dead = 2 " + doublings(18), Rejected, Rejected, "not beneath"},
	} {
		for week, want := range map[int]Outcome{1: c.weekOne, 2: c.later} {
			got, err := Judge(t.Context(), "test.uir", []byte(c.text), week)
			if err != nil || got.Outcome != want || (got.Reason == nil) != (want == Match) {
				t.Errorf("%s, week %d: got %s (%v, %v), want %s", name, week, got.Outcome, got.Reason, err, want)
			} else if week == 1 && !strings.Contains(fmt.Sprint(got.Reason), c.reason) {
				t.Errorf("%s: the reason is %v, want %q", name, got.Reason, c.reason)
			}
		}
	}
}

func TestLaterWeeksGetNoOutcome(t *testing.T) {
	for _, text := range []string{"%i = range 4 axis=global", "%m = alloc 4 dtype=i8", "%x = mma 1 2 3", "# cuda\n%t = assert 1 1", "# cuda speed: 2\n%a = 1"} {
		if verdict, err := Judge(t.Context(), "test.uir", []byte(text), 8); !errors.Is(err, ErrLaterWeek) || !strings.Contains(err.Error(), "not supported yet") {
			t.Errorf("%q: got %v and %v", text, verdict, err)
		}
		if verdict, err := Judge(t.Context(), "test.uir", []byte(text+" %dead = 0"), 1); err != nil || verdict.Outcome != Rejected {
			t.Errorf("%q in week 1: got %v and %v", text, verdict, err)
		}
	}
	if _, err := Parse(t.Context(), "test.uir", []byte("%i = range 4 axis=local")); !errors.Is(err, ErrLaterWeek) {
		t.Errorf("the first edition gives %v", err)
	}
	if _, err := Parse(t.Context(), "test.uir", []byte("# cuda cores have mma\n%mma = range 4 axis=lop")); err == nil || errors.Is(err, ErrLaterWeek) {
		t.Errorf("a comment and a name give %v", err)
	}
}
