package xpath

import (
	"sync"

	"example.com/pathcast/nfa/xmldoc"
)

// What a unit of work buys.
const (
	bytesComparedPerUnit = 32 // by the library's vectorised loops
	bytesSearchedPerUnit = 8  // for a substring
	bytesReadPerUnit     = 4  // one at a time

	// maxHeld bounds the nodes in an evaluation's node-sets and indexes, and so its memory.
	maxHeld = 32 << 20
)

type (
	document = xmldoc.Document
	node     = xmldoc.Node
)

// A focus is the context of an expression.
type focus struct {
	node           node
	position, size int32
}

var atRoot = focus{0, 1, 1}

// A run is the state of one evaluation.
type run struct {
	doc    *xmldoc.Document
	budget int
	held   int // nodes kept until the end of the run

	// Node-sets are built on this stack. They are read-only, in document order, and valid until
	// whoever asked for them cuts the stack back.
	stack []node

	steps []stepState
	memos []any
	words map[node]string
}

var runs = sync.Pool{New: func() any { return new(run) }}

type overBudget struct{}

func evaluate(d *xmldoc.Document, p *program, budget int, body func(*run)) (work int, err error) {
	r, _ := runs.Get().(*run)
	r.doc, r.held, r.budget = d, 0, budget
	r.fit(p)
	defer func() {
		if p := recover(); p == (overBudget{}) {
			err = ErrBudget
		} else if p != nil {
			panic(p)
		}
		work = budget - r.budget
		r.recycle()
	}()
	body(r)
	return work, nil
}

// fit makes room for the state of all that has been compiled into p.
func (r *run) fit(p *program) {
	r.steps = append(r.steps, make([]stepState, p.steps-len(r.steps))...)
	r.memos = append(r.memos, make([]any, p.memos-len(r.memos))...)
}

func (r *run) recycle() {
	const worthKeeping = 1 << 16
	clear(r.steps)
	clear(r.memos)
	*r = run{stack: r.stack[:0], steps: r.steps[:0], memos: r.memos[:0]}
	if cap(r.stack) <= worthKeeping {
		runs.Put(r)
	}
}

func (r *run) spend(units int) {
	if r.budget -= units; r.budget < 0 {
		panic(overBudget{})
	}
}

// read pays for going through a string byte by byte.
func (r *run) read(s string) string {
	r.spend(1 + len(s)/bytesReadPerUnit)
	return s
}

// scan pays for searching, comparing or hashing a string.
func (r *run) scan(s string) string {
	r.spend(1 + len(s)/bytesComparedPerUnit)
	return s
}

func (r *run) equal(a, b string) bool { return len(a) == len(b) && r.scan(a) == b }

// hold accounts for memory that stays in use until the run ends, in units of a node.
func (r *run) hold(nodes int) {
	if r.held += nodes; r.held+len(r.stack) > maxHeld {
		panic(overBudget{})
	}
}

// since returns the node-set that has been built above a mark.
func (r *run) since(mark int) []node {
	r.hold(0)
	return r.stack[mark:len(r.stack):len(r.stack)]
}

func (r *run) push(nodes ...node) {
	r.spend(len(nodes))
	r.stack = append(r.stack, nodes...)
	r.hold(0)
}

func (r *run) cut(mark int) { r.stack = r.stack[:mark] }

// settle replaces all that lies above a mark with nodes, which may lie there themselves.
func (r *run) settle(mark int, nodes []node) {
	r.cut(mark)
	r.push(nodes...)
}
