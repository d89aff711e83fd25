package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// checkedWriter is every command's cmd.OutOrStdout(). A failed write cancels the command and sets the exit code, so
// commands need not check their own prints.
type checkedWriter struct {
	file   *os.File
	failed func(error)
	broken atomic.Bool
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		w.broken.Store(true)
		w.failed(withExitCode(exitEnvironment, fmt.Errorf("cannot write the output: %w", err)))
	}
	return n, err
}

// isTerminal reports whether w, a command's stdout or stderr, is a terminal that can redraw a line.
func isTerminal(w io.Writer) bool {
	if erasing, ok := w.(erasingWriter); ok {
		return isTerminal(erasing.Writer)
	}
	if checked, ok := w.(*checkedWriter); ok {
		w = checked.file
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// useColour reports whether text written to w may be coloured.
func useColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == ""
}

// colour is a terminal's code for one.
type colour int

const (
	red    colour = 31
	green  colour = 32
	yellow colour = 33
)

// paint returns text in this colour if w takes colours, and else as it is.
func (c colour) paint(w io.Writer, text string) string {
	if !useColour(w) {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", c, text)
}

// warn prints a warning on stderr.
func warn(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), yellow.paint(cmd.ErrOrStderr(), "warning:"), text)
}
