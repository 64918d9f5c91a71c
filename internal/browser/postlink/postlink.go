// Package postlink makes a WebAssembly module from Go's linker smaller and faster.
// Whatever has a form that today's linker does not write is left as it is.
package postlink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Parts of WebAssembly's binary format.
const (
	headerSize       = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12
)

// Improve returns a module that does the same, except that a crash's trace has only the names of functions.
func Improve(wasm []byte) []byte {
	return mergeSegments(editSection(wasm, codeSection, straightenAll), blankLines)
}

// editSection replaces the content of a section, if the module has it.
func editSection(wasm []byte, wanted byte, edit func([]byte) []byte) []byte {
	for rest := bytes.NewBuffer(wasm[headerSize:]); rest.Len() > 0; {
		start, id := len(wasm)-rest.Len(), rest.Next(1)[0]
		if section := rest.Next(readNumber(rest)); id == wanted {
			return slices.Concat(wasm[:start], appendSized([]byte{id}, edit(section)), rest.Bytes())
		}
	}
	return wasm
}

// readNumber reads LEB128, which for numbers that are not negative is Go's varint.
func readNumber(from *bytes.Buffer) int {
	n, _ := binary.ReadUvarint(from) // the linker's output is not cut short
	return int(n)
}

func appendNumber(to []byte, n int) []byte { return binary.AppendUvarint(to, uint64(n)) }

func appendSized(to, data []byte) []byte { return append(appendNumber(to, len(data)), data...) }
