package inputs

import "github.com/uirjit/uirjit/compiler"

// PoisonByte makes a float and an integer so large that adding to it shows.
const PoisonByte = 0x5e

// IsPureOutput reports whether the program writes the buffer and never reads it.
func IsPureOutput(buffer compiler.Buffer) bool { return buffer.Written && !buffer.Read }

// Fill sets every byte of data.
func Fill(data compiler.Data, value byte) {
	for i := range data.Bytes {
		data.Bytes[i] = value
	}
}

// PoisonOutputs fills the buffers that the program only writes, so that a kernel cannot count on finding zeros there.
// Bools have no value to spare, and take turns.
func PoisonOutputs(program *compiler.Program, data []compiler.Data, turn int) {
	for i, buffer := range program.Buffers() {
		switch {
		case IsPureOutput(buffer) && buffer.DType == compiler.Bool:
			Fill(data[i], byte(turn%2))
		case IsPureOutput(buffer):
			Fill(data[i], PoisonByte)
		}
	}
}
