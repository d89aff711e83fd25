package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

const (
	progressDelay    = time.Second // so that a quick command draws nothing
	progressInterval = time.Second // seldom enough not to disturb a kernel that is being timed
	progressWidth    = 60          // a line that wrapped could not be erased
	eraseLine        = "\r\x1b[K"
)

// progress is the last line of a terminal: what a long command is doing, and for how long it has run.
type progress struct {
	terminal io.Writer
	started  time.Time

	mu           sync.Mutex
	text         string
	drawn, ended bool
}

// showProgress keeps a line on stderr, if that is a terminal, until end is called. Whatever the command then prints
// through its writers erases the line first, and must be whole lines.
func showProgress(cmd *cobra.Command, text string) *progress {
	p := &progress{terminal: cmd.ErrOrStderr(), started: time.Now(), text: text}
	if isTerminal(p.terminal) {
		cmd.SetOut(erasingWriter{cmd.OutOrStdout(), p})
		cmd.SetErr(erasingWriter{p.terminal, p})
		time.AfterFunc(progressDelay, p.draw)
	}
	return p
}

// describe says what the command is doing now.
func (p *progress) describe(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = fmt.Sprintf(format, args...)
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		fmt.Fprintf(p.terminal, "%s[%v] %.*s", eraseLine, time.Since(p.started).Round(time.Second), progressWidth, p.text)
		p.drawn = true
		time.AfterFunc(progressInterval, p.draw)
	}
}

// erase needs the lock.
func (p *progress) erase() {
	if p.drawn {
		fmt.Fprint(p.terminal, eraseLine)
		p.drawn = false
	}
}

// end removes the line for good. It may be called again.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.ended = true
}

// erasingWriter keeps a command's output from landing on its line of progress.
type erasingWriter struct {
	io.Writer
	progress *progress
}

func (w erasingWriter) Write(text []byte) (int, error) {
	w.progress.mu.Lock()
	defer w.progress.mu.Unlock()
	w.progress.erase()
	return w.Writer.Write(text)
}
