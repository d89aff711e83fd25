package native

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/offheap"
)

// Buffers is the memory that a kernel runs on: one 64-byte-aligned block outside Go's heap for each of a program's
// buffers. The blocks never overlap, and data from elsewhere is only ever copied in, so a kernel never sees aliases.
//
// The slices that its methods return are that memory itself. They must not be touched during a call or after Close.
type Buffers struct {
	program *compiler.Program
	layout  []compiler.Buffer
	data    []compiler.Data
	region  *offheap.Region
	table   uintptr // the C array of the blocks' addresses

	arguments [5]uintptr // of the call that holds the claim; kept here because they must be on the heap

	mu            sync.Mutex
	open, claimed bool
}

var errBuffersClosed = fmt.Errorf("buffers: %w", ErrClosed)

// NewBuffers returns buffers that hold the program's declared data, and zeros where it declares none. The caller must
// Close them.
func NewBuffers(program *compiler.Program) (*Buffers, error) {
	const pointerBytes = 8
	b := &Buffers{program: program, layout: program.Buffers(), open: true}
	var err error
	b.data, err = program.InitialIn(func(sizes []int64) (blocks [][]byte, err error) {
		if b.region, blocks, err = offheap.Allocate(append(sizes, int64(len(sizes))*pointerBytes), 0); err != nil {
			return nil, err
		}
		blocks, table := blocks[:len(sizes)], blocks[len(sizes)]
		for i, block := range blocks {
			binary.NativeEndian.PutUint64(table[i*pointerBytes:], uint64(offheap.Address(block)))
		}
		b.table = offheap.Address(table)
		return blocks, nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Data returns every buffer in slot order, or nil after Close.
func (b *Buffers) Data() []compiler.Data {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.open {
		return nil
	}
	return slices.Clone(b.data)
}

// F32 returns the f32 buffer in a slot.
func (b *Buffers) F32(slot int64) ([]float32, error) {
	return typedSlice(b, slot, compiler.F32, compiler.Data.F32)
}

// I32 returns the i32 buffer in a slot.
func (b *Buffers) I32(slot int64) ([]int32, error) {
	return typedSlice(b, slot, compiler.I32, compiler.Data.I32)
}

// Bools returns the bool buffer in a slot.
func (b *Buffers) Bools(slot int64) ([]bool, error) {
	return typedSlice(b, slot, compiler.Bool, compiler.Data.Bools)
}

func typedSlice[T any](b *Buffers, slot int64, dtype compiler.DType, view func(compiler.Data) []T) ([]T, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.open {
		return nil, errBuffersClosed
	}
	i, found := slices.BinarySearchFunc(b.layout, slot, func(buffer compiler.Buffer, slot int64) int {
		return cmp.Compare(buffer.Slot, slot)
	})
	if !found {
		return nil, fmt.Errorf("%w: it has no slot %d", ErrMismatch, slot)
	}
	if b.layout[i].DType != dtype {
		return nil, fmt.Errorf("%w: slot %d is %s, not %s", ErrMismatch, slot, b.layout[i].DType, dtype)
	}
	return view(b.data[i]), nil
}

// Set copies data, in slot order, over every buffer. If data does not match the program, nothing changes.
func (b *Buffers) Set(data []compiler.Data) error {
	if err := b.claim(); err != nil {
		return err
	}
	defer b.release()
	if err := checkLayout(b.layout, data); err != nil {
		return err
	}
	for i, source := range data {
		if source.DType == compiler.Bool && slices.Max(source.Bytes) > 1 {
			return fmt.Errorf("%w: slot %d is bool, and holds a byte that is neither 0 nor 1", ErrMismatch, b.layout[i].Slot)
		}
		// Copying one buffer over another that is still to be copied would lose its contents.
		if b.region.Holds(source.Bytes) && &source.Bytes[0] != &b.data[i].Bytes[0] {
			return fmt.Errorf("%w: the data for slot %d aliases another of these buffers", ErrMismatch, b.layout[i].Slot)
		}
	}
	for i, source := range data {
		copy(b.data[i].Bytes, source.Bytes)
	}
	return nil
}

func checkLayout(layout []compiler.Buffer, data []compiler.Data) error {
	if len(data) != len(layout) {
		return fmt.Errorf("%w: got %d, want %d", ErrMismatch, len(data), len(layout))
	}
	for i, want := range layout {
		if got := data[i]; got.DType != want.DType {
			return fmt.Errorf("%w: slot %d is %s, want %s", ErrMismatch, want.Slot, got.DType, want.DType)
		} else if len(got.Bytes) != want.Len*want.DType.Size() {
			return fmt.Errorf("%w: slot %d has %d elements, want %d", ErrMismatch, want.Slot, got.Len(), want.Len)
		}
	}
	return nil
}

// claim gives the caller sole use of the buffers until release.
func (b *Buffers) claim() error {
	if b == nil {
		return fmt.Errorf("%w: they are nil", ErrMismatch)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.open:
		return errBuffersClosed
	case b.claimed:
		return ErrInUse
	}
	b.claimed = true
	return nil
}

func (b *Buffers) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.claimed = false
	if !b.open {
		_ = b.region.Free() // Close has long returned, so there is no one to tell
	}
}

// Close frees the memory, at once or when the call now running on it returns. Closing again does nothing.
func (b *Buffers) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	wasOpen := b.open
	b.open = false
	if !wasOpen || b.claimed {
		return nil
	}
	return b.region.Free()
}
