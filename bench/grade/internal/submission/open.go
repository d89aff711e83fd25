package submission

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/language"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
)

// OpenAny opens a submission, if that is what line names, and else takes it for a command. Only a submission can be
// confined: there is no telling which files a command needs.
func OpenAny(ctx context.Context, line string, policy Policy) (*Compiler, error) {
	info, missing := os.Stat(line)
	if missing == nil && !policy.Confined && !info.IsDir() && !isArchive(item{name: line}) {
		return Command(line)
	}
	intake, err := collect(ctx, []string{line}, nil, false)
	switch {
	case err != nil && missing != nil && !policy.Confined && errors.As(err, new(*os.PathError)):
		return Command(line)
	case err != nil && missing != nil && policy.Confined:
		return nil, fmt.Errorf("only a submission's file or folder can be confined: %w", err)
	case err != nil:
		return nil, err
	}
	first := intake.Submissions[0]
	if slices.ContainsFunc(intake.Submissions, func(s Submission) bool { return s.Real != first.Real }) {
		intake.Close()
		return nil, fmt.Errorf("%q holds %d submissions: name one, such as %q", line, len(intake.Submissions), first.Path)
	}
	c, err := first.Open(ctx, policy)
	if err != nil {
		intake.Close()
		return nil, err
	}
	c.dir = intake.scratch // which holds the copy
	return c, nil
}

// Open copies the submission to a private folder and builds it there. One that cannot be read, built or run opens all
// the same, and fails each test with the reason. Several can be opened at once.
func (s Submission) Open(ctx context.Context, policy Policy) (*Compiler, error) {
	if s.broken != nil {
		return &Compiler{broken: s.broken}, nil
	}
	dir, err := tempDir(s.scratch, "private-")
	if err != nil {
		return nil, err
	}
	c := &Compiler{dir: dir, copy: filepath.Join(dir, "copy"), uploaded: s.uploaded}
	c.command = sandbox.Command{Read: []string{c.copy, s.Real}, Hide: s.hidden(policy), Trusted: !policy.Confined}
	if err := c.install(ctx, s, policy); err != nil && !errors.As(err, &c.broken) {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Compiler) install(ctx context.Context, s Submission, policy Policy) error {
	if err := os.Mkdir(c.copy, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(c.copy)
	if err != nil {
		return err
	}
	defer root.Close()
	policy.Form = Form{strings.TrimSpace(policy.Form.Build), strings.TrimSpace(policy.Form.Run)}
	w := &workspace{Compiler: c, root: root, policy: policy, project: ".", tools: language.NewTools(policy.Confined, policy.AllowRead)}
	if err = s.copyInto(root, policy.Private); err == nil {
		err = w.prepare(ctx, s)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil, errors.As(err, new(*Failure)), errors.As(err, new(*native.EnvironmentError)):
		return err
	case isDiskFull(err):
		return &native.EnvironmentError{Err: err}
	}
	return neverStarted("the submission cannot be read", dropFolder(err.Error(), c.copy))
}
