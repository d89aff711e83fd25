package native

import "github.com/uirjit/uirjit/native/internal/jit"

// KeepWinners puts o.Winners in the cache, in place of any earlier ones for the same program and plan. Later kernels for
// the same [Options.Target] then use them, in any process. bench.Tune calls it.
func (o Options) KeepWinners() error {
	target, err := o.machine()
	if err != nil {
		return err
	}
	return jit.KeepWinners(target, o.Winners)
}
