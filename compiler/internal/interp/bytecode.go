package interp

// opcode says what an instruction does. Only the statements that hand-written loops spend their time in have one of
// their own. Any other scalar op runs through its operation, and everything else through a closure.
type opcode uint8

const (
	opMulAddI32 opcode = iota // out = a*b + c, which serves for a lone add or mul too
	opAddF32                  // out = a + b
	opMulF32                  // out = a * b
	opMulAddF32               // out = a*b + c, rounded after each of the two
	opLoad                    // out = words[a+b+c]
	opStore                   // words[a+b+c] = out
	opEnter                   // start the loop whose counter is out and whose bound is a, or jump past it
	opRepeat                  // advance that counter, and jump back unless it has reached the bound
	opApply                   // out = apply(a, b, c)
	opCall                    // call()
)

// instruction is a scalar statement, or a few that feed each other. Its operands and its result point at the words of cells.
type instruction struct {
	opcode       opcode
	out, a, b, c *uint32
	words        []uint32
	jump         int // how far, from the next instruction
	steps        int // that an iteration of the loop takes, apart from its inner loops and shaped values
	apply        func(a, b, c uint32) uint32
	call         func()
}

// execute runs code from its first instruction to its last.
func (m *machine) execute(code []instruction) {
	for pc := 0; uint(pc) < uint(len(code)); {
		in := &code[pc]
		pc++
		switch in.opcode {
		case opMulAddI32:
			*in.out = *in.a**in.b + *in.c
		case opAddF32:
			*in.out = word(float(*in.a) + float(*in.b))
		case opMulF32:
			*in.out = word(float(*in.a) * float(*in.b))
		case opMulAddF32:
			product := float32(float(*in.a) * float(*in.b)) // the conversion keeps Go from fusing it with the add
			*in.out = word(product + float(*in.c))
		case opLoad:
			*in.out = in.words[*in.a+*in.b+*in.c]
		case opStore:
			in.words[*in.a+*in.b+*in.c] = *in.out
		case opEnter:
			if int32(*in.a) > 0 {
				*in.out = 0
				m.spend(in.steps)
			} else {
				pc += in.jump
			}
		case opRepeat:
			if next := *in.out + 1; next < *in.a {
				*in.out, pc = next, pc+in.jump
				m.spend(in.steps)
			}
		case opApply:
			*in.out = in.apply(*in.a, *in.b, *in.c)
		case opCall:
			in.call()
		}
	}
}
