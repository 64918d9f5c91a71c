package nfa

import (
	"slices"

	"example.com/pathcast/nfa/internal/route"
	"example.com/pathcast/nfa/xmldoc"
)

// maxThreads is how many sets may be active on an element before they are merged.
const maxThreads = 64

// A walker runs the automaton over documents, one at a time.
//
// The states that are active on an element are kept as a few sets, called threads: one for the
// path alone, and one more for each guard that was passed on the way. One merged set would depend
// on all the values along the path, and so would seldom be found in the cache.
type walker struct {
	dfa
	finder  finder
	doc     *xmldoc.Document
	threads []*stateSet // of all open elements, outermost first
	open    []openElement

	// For each kind of edge, the symbols of the document's names, or 0 until they are needed.
	names [route.ProbeAttribute + 1][]symbol

	// Stamps tell what was noted for this document, element or guard from what is left over.
	stamp, document, element, guard uint64

	measured []*stateSet // whose ranges the current guard has values for

	reported, exhausted bitSet[stateID]
	matched, candidates bitSet[ID]
}

type openElement struct {
	end     xmldoc.Node
	threads int // where its threads begin
}

func newWalker(a *automaton) *walker {
	return &walker{
		dfa:    dfa{automaton: a, sets: map[uint64]*stateSet{}, next: map[transition]*stateSet{}},
		finder: finder{table: &a.symbols, known: map[searched][]symbol{}},
	}
}

func (w *walker) newStamp() uint64 {
	w.stamp++
	return w.stamp
}

// walk returns the queries that completed an exact route, and those that completed another.
func (w *walker) walk(d *xmldoc.Document, queries []entry) (matched, candidates []ID) {
	w.doc, w.document, w.element = d, w.newStamp(), w.newStamp()
	w.reached.fit(len(w.states.items))
	w.reported.fit(len(w.states.items))
	w.exhausted.fit(len(w.states.items))
	w.matched.fit(len(queries))
	w.candidates.fit(len(queries))
	w.finder.start(d, len(queries))

	w.reached.add(0)
	w.activate(w.collect())
	for n := w.enter(0, 0); n < d.End(0); {
		if d.Kind(n) != xmldoc.ElementNode {
			n++
			continue
		}
		for top := w.open[len(w.open)-1]; top.end <= n; top = w.open[len(w.open)-1] {
			w.threads, w.open = w.threads[:top.threads], w.open[:len(w.open)-1]
		}
		w.element = w.newStamp()
		first, name := len(w.threads), w.symbolOf(route.Child, n)
		for _, thread := range w.threads[w.open[len(w.open)-1].threads:] {
			w.activate(w.step(thread, name))
		}
		n = w.enter(n, first)
	}

	for id := 0; w.finder.budget < 0 && id < len(queries); id++ {
		if queries[id].searching {
			w.candidates.add(ID(id))
		}
	}
	matched, candidates = w.matched.appendTo(nil), w.candidates.appendTo(nil)
	w.reset()
	return matched, candidates
}

func (w *walker) reset() {
	const worthKeeping = 1 << 12
	w.doc, w.threads, w.open = nil, w.threads[:0], w.open[:0]
	for kind, names := range w.names {
		if w.names[kind] = names[:0]; cap(names) > worthKeeping {
			w.names[kind] = nil
		}
	}
	w.finder.reset()
	w.reported.reset()
	w.exhausted.reset()
	w.matched.reset()
	w.candidates.reset()
}

// activate adds a thread to the current element.
func (w *walker) activate(set *stateSet) {
	if set == nil || set.activeOn == w.element {
		return
	}
	set.activeOn = w.element
	if set.reportedIn != w.document {
		set.reportedIn = w.document
		for _, id := range set.matches {
			w.matched.add(id)
		}
		for _, id := range set.accepting {
			w.report(id)
		}
	}
	if set.kinds != 0 {
		w.threads = append(w.threads, set)
	}
}

func (w *walker) report(id stateID) {
	if !w.reported.add(id) {
		return
	}
	for next := w.states.items[id].accepts; next != 0; {
		a := &w.accepts.items[next]
		if next = a.next; a.exact {
			w.matched.add(a.query)
		} else {
			w.candidates.add(a.query)
		}
	}
}

// enter tries the guards of the threads of n, which begin at first. It returns the next node
// worth visiting: where no thread can move, that is after the end of n.
func (w *walker) enter(n xmldoc.Node, first int) xmldoc.Node {
	for i := first; i < len(w.threads); i++ { // a guard that is passed adds a thread
		if w.threads[i].kinds&guards != 0 {
			w.tryGuards(w.threads[i], n)
		}
	}
	moving := slices.DeleteFunc(w.threads[first:], func(set *stateSet) bool { return set.kinds&moves == 0 })
	if len(moving) > maxThreads {
		moving = append(moving[:0], w.union(moving))
	}
	if w.threads = w.threads[:first+len(moving)]; len(moving) == 0 {
		return w.doc.End(n)
	}
	w.open = append(w.open, openElement{w.doc.End(n), first})
	return n + 1
}

func (w *walker) symbolOf(kind route.Kind, n xmldoc.Node) symbol {
	i := w.doc.NameIndex(n)
	if have := len(w.names[kind]); i >= have {
		w.names[kind] = append(w.names[kind], make([]symbol, 2*i+1-have)...)
	}
	s := &w.names[kind][i]
	if *s == 0 {
		name := w.doc.LocalName(n)
		if kind == route.ProbeAttribute {
			name = route.AttributeName(w.doc.Namespace(n) != "", name)
		}
		*s = w.symbols.find(kind, name)
	}
	return *s
}
