package bundle

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Parts of WebAssembly's binary format.
const (
	headerSize       = 8
	dataSection      = 11
	dataCountSection = 12
	segmentStart     = "\x00\x41" // active, in memory 0, at the i32.const that follows
	offsetEnd        = "\x0b"
)

// mergeSegments gives a module one data segment. Go's linker writes 100,000, to
// leave out the zeros between them, but their offsets are a fourteenth of the
// download and zeros compress to almost nothing. A module in a form that
// today's linker does not write is returned as it is. Edit may change the memory that the segments make.
func mergeSegments(module []byte, edit func(memory []byte)) []byte {
	rest := bytes.NewBuffer(module[headerSize:])
	for {
		start := len(module) - rest.Len()
		id, err := rest.ReadByte()
		if err != nil || id == dataCountSection {
			return module
		}
		section := rest.Next(readNumber(rest))
		if id != dataSection {
			continue
		}
		memory, ok := initialMemory(bytes.NewBuffer(section))
		if !ok {
			return module
		}
		edit(memory)
		const one, atZero = "\x01", "\x00"
		merged := appendSized([]byte(one+segmentStart+atZero+offsetEnd), memory)
		return slices.Concat(module[:start], appendSized([]byte{dataSection}, merged), rest.Bytes())
	}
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

// readNumber reads LEB128, which for numbers that are not negative is Go's varint.
func readNumber(from *bytes.Buffer) int {
	n, _ := binary.ReadUvarint(from) // the linker's output is not cut short
	return int(n)
}

func appendSized(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}
