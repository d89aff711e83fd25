package report

import (
	"math"
	"strconv"

	"github.com/uirjit/uirjit/bench"
)

// absent stands for a figure that was not measured.
const absent = "-"

// number shows three significant digits, or all those before the point.
func number(x bench.Measure) string {
	if x == 0 {
		return absent
	}
	decimals := 2 - int(math.Floor(math.Log10(float64(x)*1.0005))) // 9.996 rounds to 10.0
	return strconv.FormatFloat(float64(x), 'f', max(decimals, 0), 64)
}

func times(x bench.Measure) string {
	if x == 0 {
		return absent
	}
	return number(x) + "x"
}

func duration(ns bench.Measure) string {
	if ns == 0 {
		return absent
	}
	return scaled(ns, 1000, "ns", "µs", "ms", "s")
}

func size(bytes int64) string {
	if bytes < 1024 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	return scaled(bench.Measure(bytes), 1024, "B", "KiB", "MiB", "GiB")
}

func scaled(x, step bench.Measure, units ...string) string {
	for x >= step-0.5 && len(units) > 1 {
		x, units = x/step, units[1:]
	}
	return number(x) + " " + units[0]
}

func percent(fraction float64) string {
	return strconv.FormatFloat(100*fraction, 'f', 1, 64) + "%"
}

func signedPercent(fraction float64) string {
	if fraction >= 0 {
		return "+" + percent(fraction)
	}
	return percent(fraction)
}
