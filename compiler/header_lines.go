package compiler

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

var (
	headerLine  = regexp.MustCompile(`^\s*#\s*(?:render\s*$|(expect|simplify|max_bytes|time|speed|render\s+check)\s*:\s*(.*?)\s*$)`)
	maxOpsValue = regexp.MustCompile(`\bmax_ops\s*=\s*(\d+)\b`)
	checkValue  = regexp.MustCompile(`^slot\s+(\d+)\s*>=\s*(\S+)`)
	prose       = regexp.MustCompile(`^\pL\S*\s+\S`)
)

func scanHeaders(text string) (Headers, error) {
	h := Headers{MaxBytes: 20_000, Time: 10 * time.Second, CUDA: syntax.CUDAHeader(text) != nil}
	seen := map[string]bool{}
	number := 0
	for line := range strings.Lines(text) {
		number++
		match := headerLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		key, value := strings.Join(strings.Fields(match[1]), " "), match[2]
		if (key == "time" || key == "speed") && prose.MatchString(value) || seen[key] && key != "render check" {
			continue
		}
		seen[key] = true
		if err := h.set(key, value); err != nil {
			return h, fmt.Errorf("line %d: the header %q is malformed: %w", number, syntax.Abridge(strings.TrimSpace(line)), err)
		}
	}
	return h, nil
}

func (h *Headers) set(key, value string) (err error) {
	word, _, _ := strings.Cut(strings.ReplaceAll(value, "\t", " "), " ")
	switch key {
	case "":
		h.Render = true
	case "expect":
		h.Expect, err = readOutcome(word)
	case "simplify":
		match := maxOpsValue.FindStringSubmatch(value)
		if match == nil {
			return errors.New("want max_ops=N")
		}
		h.Simplify = true
		h.MaxOps, err = strconv.Atoi(match[1])
	case "max_bytes":
		if h.MaxBytes, err = strconv.Atoi(word); err != nil || h.MaxBytes <= 0 {
			return errors.New("want a positive whole number")
		}
	case "time":
		var seconds float64
		seconds, err = readPositive(word)
		h.Time = time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
	case "speed":
		h.Render = true
		h.Speed, err = readPositive(word)
	case "render check":
		var check RenderCheck
		check, err = readCheck(value)
		h.Render, h.Checks = true, append(h.Checks, check)
	}
	return err
}

func readOutcome(word string) (Outcome, error) {
	const wanted = "write pass, assert_fail or invalid"
	switch outcome := Outcome(word); outcome {
	case Pass, AssertFail, Invalid:
		return outcome, nil
	case Match, Mismatch, Rejected, OverBudget:
		return "", fmt.Errorf("the second edition has no such header, and takes the outcome from the file's name; in the first, %s", wanted)
	}
	return "", errors.New(wanted)
}

func readPositive(word string) (float64, error) {
	v, err := strconv.ParseFloat(word, 64)
	if err != nil || !(v > 0) || math.IsInf(v, 0) {
		return 0, errors.New("want a positive number")
	}
	return v, nil
}

func readCheck(value string) (RenderCheck, error) {
	if match := checkValue.FindStringSubmatch(value); match != nil {
		slot, slotErr := strconv.ParseInt(match[1], 10, 64)
		least, err := strconv.ParseFloat(match[2], 64)
		if slotErr == nil && err == nil && !math.IsNaN(least) {
			return RenderCheck{slot, least}, nil
		}
	}
	return RenderCheck{}, errors.New("want slot S >= V")
}
