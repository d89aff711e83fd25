//go:build darwin || (linux && portable)

package jail

import "math"

// ConfineWorker runs load, if it is not nil, and then applies the limits that every Unix has. Memory is not among them.
func ConfineWorker(limits Resources, load func()) error {
	if load != nil {
		load()
	}
	limits.DataBytes = math.MaxUint64
	return limits.Apply()
}
