package report

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/uirjit/uirjit/bench"
)

// absent stands for a figure that was not measured.
const absent = "-"

// roundsUp lifts a figure such as 9.996, which is shown as 10.0, into the power of ten that it is shown in.
const roundsUp = 1.0005

// number shows three significant digits, or all those before the point.
func number(x bench.Measure) string {
	if x == 0 {
		return absent
	}
	decimals := 2 - int(math.Floor(math.Log10(float64(x)*roundsUp)))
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
	if ns >= 1e9 { // nobody reads kiloseconds
		return number(ns/1e9) + " s"
	}
	value, prefix := humanize.ComputeSI(float64(ns) * roundsUp / 1e9)
	return number(bench.Measure(value/roundsUp)) + " " + prefix + "s"
}

func size(bytes int64) string {
	if bytes < 1024 { // a whole number of bytes needs no decimals
		return humanize.IBytes(uint64(bytes))
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

// count spells a size as --size takes it.
func count(n int) string {
	unit := 0
	for ; n != 0 && n%1024 == 0 && unit < 3; unit++ {
		n /= 1024
	}
	return strconv.Itoa(n) + []string{"", "k", "m", "g"}[unit]
}

// roughCount is count for an estimate, which it rounds to about two digits.
func roughCount(n int) string {
	unit := 1
	for n/unit >= 10<<10 {
		unit <<= 10
	}
	if n/unit >= 100 {
		unit *= int(math.Pow10(len(strconv.Itoa(n/unit)) - 2))
	}
	return count((n + unit/2) / unit * unit)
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
