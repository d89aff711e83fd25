package grade

import (
	"context"
	"errors"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
)

// An examinee is a compiler under test, with the edition in which it gets the tests.
type examinee struct {
	*submission.Compiler
	edition compiler.Edition
}

// request is the test as this compiler gets it.
func (e examinee) request(key *answerKey) submission.Request {
	request := key.request
	if e.edition == compiler.SecondEdition && key.respelled != nil {
		request.Files = key.respelled
	}
	request.Edition = e.edition
	return request
}

// admit settles the edition for a compiler: the suite's, or if the suite exists in both, the one that the compiler
// reads. It says which, calling the compiler by the given name.
func (j *judge) admit(ctx context.Context, name string, c *submission.Compiler) (examinee, error) {
	if j.edition != 0 {
		return examinee{c, j.edition}, nil
	} else if !c.ReadsTests() {
		return examinee{c, compiler.FirstEdition}, nil
	}
	edition, err := j.probeEdition(ctx, c)
	switch {
	case err != nil:
		return examinee{}, err
	case edition == 0:
		j.notice("%s renders a small program in neither edition, so it gets the first; --edition 2 gives it the second", name)
		edition = compiler.FirstEdition
	default:
		j.notice("%s reads the %s, and gets the tests in it", name, edition)
	}
	return examinee{c, edition}, nil
}

// probeEdition has a compiler render one small program in each edition. The result is 0 if it does so in neither, and
// the first edition if it does equally well in both.
func (j *judge) probeEdition(ctx context.Context, c *submission.Compiler) (compiler.Edition, error) {
	probe, err := j.newTest(ctx, suite.EditionProbe())
	if err == nil {
		err = j.prepareOnce(ctx, probe)
	}
	if err != nil {
		return 0, err
	}
	var answering []examinee
	for _, candidate := range []examinee{{c, compiler.FirstEdition}, {c, compiler.SecondEdition}} {
		if _, err := candidate.Output(ctx, submission.Render, candidate.request(probe.key)); err == nil {
			answering = append(answering, candidate)
		} else if !errors.As(err, new(*submission.Failure)) {
			return 0, err
		}
	}
	if len(answering) == 0 {
		return 0, nil
	} else if len(answering) > 1 { // a lax parser may print some C for a spelling that it does not understand
		for _, candidate := range answering {
			if _, err := j.checkRender(ctx, candidate, probe, probe.key); !errors.As(err, new(*submission.Failure)) {
				return candidate.edition, err
			}
		}
	}
	return answering[0].edition, nil
}
