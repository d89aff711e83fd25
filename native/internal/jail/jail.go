// Package jail holds the steps by which a Linux process gives up its rights: Landlock for files, seccomp for system
// calls, capabilities and resource limits. A step that the system lacks is skipped; sandbox.Probe tells users of it.
// On macOS only resource limits are left.
package jail

import "sync"

// Output keeps the start of what an untrusted process writes.
type Output struct {
	Limit    int
	Overflow func() // called once, when the limit is passed

	mu      sync.Mutex
	kept    []byte
	flooded bool
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := o.Limit - len(o.kept)
	o.kept = append(o.kept, p[:min(room, len(p))]...)
	if len(p) > room && !o.flooded {
		o.flooded = true
		o.Overflow()
	}
	return len(p), nil
}

// Bytes returns what was kept.
func (o *Output) Bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.kept
}

// Flooded reports whether more than the limit was written.
func (o *Output) Flooded() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.flooded
}
