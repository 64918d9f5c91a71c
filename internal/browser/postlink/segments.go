package postlink

import "bytes"

const (
	segmentStart = "\x00\x41" // active, in memory 0, at the i32.const that follows
	offsetEnd    = "\x0b"
)

// mergeSegments gives a module one data segment. Go's linker writes 100,000, to
// leave out the zeros between them, but their offsets are a fourteenth of the
// download and zeros compress to almost nothing. Edit may change the memory that the segments make.
func mergeSegments(wasm []byte, edit func(memory []byte)) []byte {
	counted := false
	editSection(wasm, dataCountSection, func(count []byte) []byte { counted = true; return count })
	return editSection(wasm, dataSection, func(section []byte) []byte {
		memory, ok := initialMemory(bytes.NewBuffer(section))
		if !ok || counted {
			return section
		}
		edit(memory)
		const one, atZero = "\x01", "\x00"
		return appendSized([]byte(one+segmentStart+atZero+offsetEnd), memory)
	})
}

func initialMemory(section *bytes.Buffer) (memory []byte, ok bool) {
	skip := func(want string) bool { return string(section.Next(len(want))) == want }
	for range readNumber(section) {
		if !skip(segmentStart) {
			return nil, false
		}
		offset := readNumber(section)
		if !skip(offsetEnd) {
			return nil, false
		}
		data := section.Next(readNumber(section))
		memory = append(memory, make([]byte, max(0, offset+len(data)-len(memory)))...)
		copy(memory[offset:], data)
	}
	return memory, true
}
