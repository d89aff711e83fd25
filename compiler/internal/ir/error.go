package ir

import "fmt"

// Pos is a place in a program's text, counted from 1. The zero Pos stands for the whole file.
type Pos struct{ Line, Col int32 }

// Error says what is wrong with a program, and where.
type Error struct {
	Pos   Pos
	Cause string
	Hint  string // how to mend it, if known
}

// Errorf returns an Error with no hint.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Pos.Line, e.Pos.Col, e.Cause) }

type refusal struct{ err *Error }

// Refuse abandons a statement with err, unless that is nil. It is a panic, which Catch ends.
func Refuse(err *Error) {
	if err != nil {
		panic(refusal{err})
	}
}

// Catch, when deferred, stores the error of a Refuse.
func Catch(err **Error) {
	switch thrown := recover().(type) {
	case nil:
	case refusal:
		*err = thrown.err
	default:
		panic(thrown)
	}
}
