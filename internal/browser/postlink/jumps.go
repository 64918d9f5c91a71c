package postlink

import (
	"bytes"
	"slices"
)

// Go compiles every `if` and `for` to a jump through a table, since a goroutine must be able to resume in the
// middle of a function. A browser then sees no loops, and cannot keep values in registers. Here a
// jump forward becomes a branch out of a block, and one backward a branch to a loop. A table is left only for
// coming into the middle of a function or of a loop from outside it.

func straightenAll(section []byte) []byte {
	rest := bytes.NewBuffer(section)
	count := readNumber(rest)
	edited := appendNumber(nil, count)
	for range count {
		body := rest.Next(readNumber(rest))
		if f := readFunction(body); f != nil {
			body = straighten(f)
		}
		edited = appendSized(edited, body)
	}
	return edited
}

// A label is an open block, which ends before a stretch, or an open loop, which begins at one.
type label struct {
	stretch int
	loop    bool
}

type writer struct {
	*function
	lastOf      []int // for the first stretch of a loop its last, and otherwise -1
	firstSource []int // for each stretch the first from which it is jumped to, or -1 for the runtime
	open        []label
	out         []byte
}

func straighten(f *function) []byte {
	count := len(f.stretches)
	w := &writer{function: f, lastOf: slices.Repeat([]int{-1}, count), firstSource: slices.Repeat([]int{count}, count)}
	for i, s := range f.stretches {
		if s.resumable {
			w.firstSource[i] = -1
		}
		for _, step := range s.steps {
			if step.op == 0 || step.place == unwinding {
				continue
			}
			if to := f.stretchAt[step.place]; to <= i {
				w.lastOf[to] = i
			} else {
				w.firstSource[to] = min(w.firstSource[to], i)
			}
		}
	}
	for first := count - 1; first >= 0; first-- { // loops that overlap are made to nest
		for i := first; i <= w.lastOf[first]; i++ {
			w.lastOf[first] = max(w.lastOf[first], w.lastOf[i])
		}
	}
	// The block in the place of Go's loop leads to a trap.
	w.out = slices.Clone(f.head)
	w.begin(opBlock, label{stretch: count})
	w.write(0, count-1, false)
	w.end()
	return append(w.out, f.tail...)
}

func (w *writer) begin(op byte, l label) {
	w.out, w.open = append(w.out, op, noResult), append(w.open, l)
}

func (w *writer) end() { w.out, w.open = append(w.out, opEnd), w.open[:len(w.open)-1] }

// depthOf returns how far out the block is by which a later stretch, or the loop around it, is reached.
// Blocks that lie further out end later.
func (w *writer) depthOf(stretch int) int {
	return len(w.open) - 1 - slices.IndexFunc(w.open, func(l label) bool { return !l.loop && l.stretch <= stretch })
}

// sideEntries reports whether a loop can be entered other than at its beginning.
func (w *writer) sideEntries(first int) bool {
	return w.lastOf[first] > first && slices.Min(w.firstSource[first+1:w.lastOf[first]+1]) < first
}

// write writes the stretches of a loop, or of the whole function. Its parts are stretches and the loops within it.
func (w *writer) write(first, last int, isLoop bool) {
	var parts, entered []int
	for i := first; i <= last; i++ {
		part := i
		if parts = append(parts, part); part > first || !isLoop {
			i = max(i, w.lastOf[part])
		}
		if part > first && slices.Min(w.firstSource[part:i+1]) < part {
			entered = append(entered, part)
		}
	}
	for _, part := range slices.Backward(entered) {
		w.begin(opBlock, label{stretch: part})
	}
	w.writeTable(first, last, isLoop)
	for _, part := range parts {
		inner := w.lastOf[part] >= 0 && (part > first || !isLoop)
		if inner && part > first && w.sideEntries(part) {
			w.setPlace(0)
		}
		if _, found := slices.BinarySearch(entered, part); found {
			w.end()
		}
		if inner {
			w.begin(opLoop, label{part, true})
			w.write(part, w.lastOf[part], true)
			w.end()
		} else {
			w.writeStretch(part)
		}
	}
}

// writeTable sends on those who come from outside. Any other place stands for the beginning of a loop, and traps in a function.
func (w *writer) writeTable(first, last int, isLoop bool) {
	var places []int
	for place, to := range w.stretchAt {
		if first <= to && to <= last && w.firstSource[to] < first && (to > first || !isLoop) {
			places = append(places, place)
		}
	}
	if len(places) == 0 {
		return
	}
	otherwise := 0
	w.begin(opBlock, label{stretch: first})
	if !isLoop {
		otherwise = len(w.open) - 1
		w.out = append(w.out, opLocalGet, placeLocal, opEqz, opBrIf, 0) // a call, and nearly always
	}
	if w.out = append(w.out, opLocalGet, placeLocal); places[0] > 0 {
		w.out = append(appendConstant(w.out, places[0]), opSub)
	}
	w.out = appendNumber(append(w.out, opBrTable), places[len(places)-1]-places[0]+1)
	for place := places[0]; place <= places[len(places)-1]; place++ {
		depth := otherwise
		if to := w.stretchAt[place]; w.firstSource[to] < first {
			depth = w.depthOf(to)
		}
		w.out = appendNumber(w.out, depth)
	}
	w.out = appendNumber(w.out, otherwise)
	w.end()
}

func (w *writer) writeStretch(from int) {
	for _, s := range w.stretches[from].steps {
		if w.out = append(w.out, s.code...); s.op == 0 {
			continue
		}
		depth := len(w.open)
		if s.place != unwinding {
			to := w.stretchAt[s.place]
			if to <= from {
				depth -= 1 + slices.Index(w.open, label{to, true})
			} else {
				depth = w.depthOf(to)
			}
			if w.sideEntries(w.open[len(w.open)-1-depth].stretch) {
				w.setPlace(s.place)
			}
		}
		w.out = appendNumber(append(w.out, s.op), depth+s.nesting)
	}
}

func (w *writer) setPlace(place int) {
	w.out = append(appendConstant(w.out, place), opLocalSet, placeLocal)
}

// appendConstant writes a number that is not negative, with a spare bit for its sign.
func appendConstant(to []byte, n int) []byte {
	for to = append(to, opConst); n >= 0x40; n >>= 7 {
		to = append(to, byte(n)|0x80)
	}
	return append(to, byte(n))
}
