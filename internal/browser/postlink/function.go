package postlink

import "bytes"

// The instructions that shape a function.
const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opConst        = 0x41
	opEqz          = 0x45
	opSub          = 0x6b
	noResult       = 0x40

	// The first two locals are the place at which to go on, and a copy of the stack pointer.
	placeLocal, stackLocal = 0, 1
)

// A function is what Go writes for one that has jumps. It is cut into stretches, and each jump,
// like a goroutine that resumes, sets a place and goes through the one table at the top:
//
//	head  [block]  loop  block…  local.get place  br_table  end  stretch  end  stretch … end  tail
type function struct {
	head, tail []byte
	stretchAt  []int // by place
	stretches  []stretch
}

type stretch struct {
	steps     []step
	resumable bool // the runtime may enter the function here
}

// A step is some instructions, and then perhaps a branch out of their stretch.
type step struct {
	code    []byte
	op      byte // opBr, opBrIf or 0
	nesting int  // within the stretch
	place   int  // or unwinding
}

// unwinding is the branch to the block around the loop, by which a goroutine gives way.
const unwinding = -1

// readFunction returns nil for a function of another form.
func readFunction(body []byte) *function {
	rest := bytes.NewBuffer(body)
	skip := func(code ...byte) bool {
		return bytes.HasPrefix(rest.Bytes(), code) && rest.Next(len(code)) != nil
	}
	for range readNumber(rest) { // the kinds of locals
		readNumber(rest)
		rest.Next(1)
	}
	skip(opGlobalGet, 0, opLocalSet, stackLocal)
	skip(opBlock, noResult)
	f := &function{head: body[:len(body)-rest.Len()]}
	if !skip(opLoop, noResult) {
		return nil
	}
	for skip(opBlock, noResult) {
		f.stretches = append(f.stretches, stretch{})
	}
	if !skip(opLocalGet, placeLocal, opBrTable) {
		return nil
	}
	for range readNumber(rest) + 1 {
		f.stretchAt = append(f.stretchAt, readNumber(rest))
	}
	if !skip(opEnd) {
		return nil
	}
	for i, afterCall := 0, true; i < len(f.stretches); i++ {
		r := stretchReader{rest: rest, toLoop: len(f.stretches) - 1 - i, places: len(f.stretchAt)}
		if !r.read() {
			return nil
		}
		// After a panic the runtime goes on at a call of deferreturn, which takes nothing from registers.
		f.stretches[i], afterCall = stretch{r.steps, afterCall || r.calls && !r.readsRegister}, r.calls
	}
	if f.tail = rest.Bytes(); !skip(opUnreachable) {
		return nil
	}
	return f
}

type stretchReader struct {
	rest           *bytes.Buffer
	toLoop, places int

	steps                []step
	calls, readsRegister bool // calls within an `if` never resume after themselves
}

// read goes up to the stretch's end. It reports false for what it does not know.
func (r *stretchReader) read() bool {
	var code []byte
	for nesting := 0; ; {
		if place, ok := r.readJump(nesting); ok {
			r.steps, code = append(r.steps, step{code, opBr, nesting, place}), nil
			continue
		}
		instruction := readInstruction(r.rest)
		if instruction == nil {
			return false
		}
		switch op, operand := instruction[0], readNumber(bytes.NewBuffer(instruction[1:])); op {
		case opBlock, opLoop, opIf:
			nesting++
		case opEnd:
			if nesting--; nesting < 0 {
				r.steps = append(r.steps, step{code: code})
				return true
			}
		case opCall, opCallIndirect:
			r.calls = r.calls || nesting == 0
		case opLocalGet:
			r.readsRegister = r.readsRegister || operand != stackLocal
		case opBr, opBrIf:
			if operand == nesting+r.toLoop+1 {
				r.steps, code = append(r.steps, step{code, op, nesting, unwinding}), nil
				continue
			} else if operand >= nesting {
				return false
			}
		}
		code = append(code, instruction...)
	}
}

// readJump reads nothing unless a jump comes next.
func (r *stretchReader) readJump(nesting int) (place int, ok bool) {
	ahead := bytes.NewBuffer(r.rest.Bytes())
	if !bytes.Equal(ahead.Next(1), []byte{opConst}) {
		return 0, false
	}
	place = readNumber(ahead)
	if place >= r.places || !bytes.Equal(ahead.Next(3), []byte{opLocalSet, placeLocal, opBr}) || readNumber(ahead) != nesting+r.toLoop {
		return 0, false
	}
	r.rest.Next(r.rest.Len() - ahead.Len())
	return place, true
}

// readInstruction returns nil for one that Go does not write within a stretch.
func readInstruction(rest *bytes.Buffer) []byte {
	all := rest.Bytes()
	op, err := rest.ReadByte()
	numbers := 0
	switch {
	case err != nil:
		return nil
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, 0x45 <= op && op <= 0xc4: // control and arithmetic
	case opBlock <= op && op <= opIf, op == opBr, op == opBrIf, op == opCall, opLocalGet <= op && op <= 0x24, 0x3f <= op && op <= 0x42:
		numbers = 1
	case op == opCallIndirect, 0x28 <= op && op <= 0x3e: // loads and stores
		numbers = 2
	case op == 0x43, op == 0x44: // floating-point constants
		rest.Next(4 << (op - 0x43))
	case op == 0xfc:
		const lastConversion, memoryCopy, memoryFill = 7, 10, 11
		switch second := readNumber(rest); {
		case second == memoryCopy:
			numbers = 2
		case second == memoryFill:
			numbers = 1
		case second > lastConversion:
			return nil
		}
	default:
		return nil
	}
	for numbers > 0 && rest.Len() > 0 {
		if rest.Next(1)[0] < 0x80 {
			numbers--
		}
	}
	return all[:len(all)-rest.Len()]
}
