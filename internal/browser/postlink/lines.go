package postlink

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// Parts of the table of functions that Go 1.20 and later put in a program, as package runtime reads it.
const (
	tableStart = "\xf1\xff\xff\xff\x00\x00\x01\x08" // another layout gets another start

	// The header's words of 8 bytes. All but the first begin its parts, each of which ends at the next.
	functionCount, functionNames, fileNames, programCounters, functionIndex = 1, 4, 5, 7, 8
	// A function's words of 4 bytes.
	name, frameSizes, files, lines, extraCount, unit, firstLine, flags, extras = 1, 4, 5, 6, 7, 8, 9, 10, 11
	// Two extras are needed. The others are for traces, and for signals, which WebAssembly lacks.
	stackMaps, panicBounds = 1, 4
	// After the extras come offsets of further data, of which these are for traces too.
	inlinedCalls, arguments, liveArguments = 3, 5, 6
)

// blankLines takes files, line numbers, arguments and inlined calls out of a program's memory. They are a
// tenth of the download, and only a crash's trace, which keeps its functions' names, would show them.
func blankLines(memory []byte) {
	start := bytes.Index(memory, []byte(tableStart))
	if start < 0 {
		return
	}
	table, order := memory[start:], binary.LittleEndian
	header := func(word int) int { return int(order.Uint64(table[8*word:])) }
	names, counters := table[header(functionNames):header(functionNames+1)], table[header(programCounters):header(functionIndex)]
	keptNames, keptCounters, index := make([]byte, len(names)), make([]byte, len(counters)), table[header(functionIndex):]
	for i := range header(functionCount) {
		function := index[order.Uint32(index[8*i+4:]):]
		field := func(word int) int { return int(order.Uint32(function[4*word:])) }
		ownName, _, _ := bytes.Cut(names[field(name):], []byte{0})
		copy(keptNames[field(name):], withoutTypeArguments(ownName))
		needed, blanked := []int{frameSizes}, []int{files, lines, unit, firstLine}
		for extra := range field(extraCount) {
			if extra == stackMaps || extra >= panicBounds {
				needed = append(needed, extras+extra)
			} else {
				blanked = append(blanked, extras+extra)
			}
		}
		for _, word := range needed {
			if at := field(word); at != 0 {
				copy(keptCounters[at:], firstSequence(counters[at:]))
			}
		}
		for _, word := range blanked {
			order.PutUint32(function[4*word:], 0)
		}
		for _, data := range []int{inlinedCalls, arguments, liveArguments} {
			if count := field(flags) >> 24; data < count {
				order.PutUint32(function[4*(extras+field(extraCount)+data):], math.MaxUint32)
			}
		}
	}
	copy(names, keptNames)
	copy(counters, keptCounters)
	clear(table[header(fileNames):header(programCounters)])
}

// withoutTypeArguments empties the brackets of a generic function's name, for which a trace prints dots.
func withoutTypeArguments(name []byte) []byte {
	first, last := bytes.IndexByte(name, '['), bytes.LastIndexByte(name, ']')
	if first < 0 || last < first {
		return name
	}
	return slices.Concat(name[:first+1], name[last:])
}

// firstSequence returns pairs of varints, up to a later pair that begins with 0.
func firstSequence(counters []byte) []byte {
	rest := bytes.NewBuffer(counters)
	for first := true; readNumber(rest) != 0 || first; first = false {
		readNumber(rest)
	}
	return counters[:len(counters)-rest.Len()]
}
