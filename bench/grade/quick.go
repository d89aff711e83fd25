package grade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"time"
)

// A quickLoop is what a compiler's author asks of [Test], and a grade never does.
type quickLoop struct {
	noTiming bool
	budget   time.Duration // for all timing; 0 for no limit
	diagnose bool
	folder   string
}

// diagnosisTime is shorter for a test than for one program, since many may fail.
const diagnosisTime = 20 * time.Second

// keep saves a test's files, and diagnoses a failed attempt, as far as each is asked for. The attempt may be nil.
func (q quickLoop) keep(ctx context.Context, candidate examinee, t *test, attempt *Attempt, passed bool) (*Diagnosis, error) {
	var folder string
	if q.folder != "" {
		folder = filepath.Join(q.folder, filepath.FromSlash(filepath.Clean("/"+t.Name)))
		files := maps.Clone(candidate.request(t.key).Files)
		if attempt != nil {
			files[wholeKernel] = attempt.C
		}
		if err := keepFiles(folder, files, t.Path); err != nil {
			return nil, fmt.Errorf("cannot keep its files: %w", err)
		}
	}
	if !q.diagnose || passed || !candidate.ReadsTests() {
		return nil, nil
	}
	c, err := &Compiler{candidate.Compiler}, error(nil)
	if attempt == nil && (t.asksToRun() || t.asksOutcome()) {
		if attempt, err = c.retry(ctx, t); err != nil {
			return nil, err
		}
	}
	if attempt == nil || attempt.OK() {
		return nil, nil
	}
	failed := *attempt
	if t.key.respelled != nil {
		if failed.Program, err = inEdition(ctx, attempt.Program, candidate.edition); err != nil {
			return nil, err
		}
	}
	diagnosis, err := c.Diagnose(ctx, &failed, diagnosisTime)
	if err != nil {
		return nil, err
	}
	return diagnosis, diagnosis.Save(folder)
}

// retry puts a test of asserts again, as an attempt. The result is nil unless it is valid and its asserts hold.
func (c *Compiler) retry(ctx context.Context, t *test) (*Attempt, error) {
	program, err := t.Parse(ctx) // a test of week 1 has not been parsed yet
	if err != nil {
		return nil, ctx.Err()
	}
	attempt, err := c.checkAsserts(ctx, program, t.Week, t.Time)
	if errors.Is(err, errNoMatch) {
		return nil, nil
	}
	return attempt, err
}
