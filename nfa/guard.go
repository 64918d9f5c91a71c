package nfa

import (
	"math"

	"example.com/pathcast/nfa/internal/route"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
)

// tryGuards activates the states behind those of a thread's guards that the element n passes.
// It goes by what the element has, not by what the guards ask for, of which there may be far more.
func (w *walker) tryGuards(thread *stateSet, n xmldoc.Node) {
	w.guard, w.measured = w.newStamp(), w.measured[:0]
	w.probe(thread, n)
	for _, set := range w.measured {
		for _, id := range set.states {
			if w.states.items[id].kinds.has(route.InRange) {
				w.searchRanges(w.ranges[id], set.least, set.greatest)
			}
		}
	}
	w.activate(w.collect())
}

// probe applies a set's tests to n, and its probes to what n holds.
func (w *walker) probe(set *stateSet, n xmldoc.Node) {
	d := w.doc
	w.test(set, n)
	if set.kinds&(1<<route.ProbeChild|1<<route.ProbeAttribute|1<<route.ProbeText) == 0 {
		return
	}
	for child := n + 1; child < d.End(n); child = d.End(child) {
		var label symbol
		switch kind := d.Kind(child); {
		case kind == xmldoc.AttributeNode:
			if set.kinds.has(route.ProbeAttribute) {
				label = w.symbolOf(route.ProbeAttribute, child)
			}
		case set.kinds&(1<<route.ProbeChild|1<<route.ProbeText) == 0:
			return
		case kind == xmldoc.ElementNode && set.kinds.has(route.ProbeChild):
			label = w.symbolOf(route.ProbeChild, child)
		case kind == xmldoc.TextNode && set.kinds.has(route.ProbeText):
			label = bare(route.ProbeText)
		}
		if label.index() == 0 && label != bare(route.ProbeText) {
			continue
		}
		if next := w.step(set, label); next != nil {
			w.probe(next, child)
		}
	}
}

func (w *walker) test(set *stateSet, n xmldoc.Node) {
	if set.kinds.has(route.Exists) {
		w.activate(w.step(set, bare(route.Exists)))
	}
	if set.kinds.has(route.InNamespace) {
		w.tryValue(set, w.symbols.find(route.InNamespace, w.doc.Namespace(n)))
	}
	if set.kinds&(searches|1<<route.Join) != 0 {
		w.search(w.searchers(set), n)
	}
	if set.kinds.has(route.EqualsString) {
		if value := w.doc.Value(n); len(value) < syntax.MaxLength { // no query holds a longer one
			w.tryValue(set, w.symbols.find(route.EqualsString, value))
		}
	}
	if set.kinds&(1<<route.EqualsNumber|1<<route.InRange) == 0 {
		return
	}
	number := syntax.ParseNumber(w.doc.Value(n))
	if math.IsNaN(number) {
		return
	}
	if set.kinds.has(route.EqualsNumber) {
		w.tryValue(set, w.symbols.findNumber(number))
	}
	if set.kinds.has(route.InRange) {
		if set.measuredIn != w.guard {
			set.measuredIn, set.least, set.greatest = w.guard, number, number
			w.measured = append(w.measured, set)
		}
		set.least, set.greatest = min(set.least, number), max(set.greatest, number)
	}
}

func (w *walker) tryValue(set *stateSet, value symbol) {
	if value.index() != 0 {
		w.activate(w.step(set, value))
	}
}

// pass goes to a state behind a guard. Most end their routes, and need no place in a set.
func (w *walker) pass(to stateID) {
	if w.states.items[to].children == 0 {
		w.report(to)
	} else {
		w.reach(to)
	}
}

// searchRanges passes the ranges in t that the numbers from least to greatest satisfy. It reports
// whether t is exhausted: all its ranges end their routes and have been reported, so that the rest
// of the document need not look at them.
func (w *walker) searchRanges(t *rangeTree, least, greatest float64) (exhausted bool) {
	if t == nil || w.exhausted.has(t.target) {
		return true
	}
	if t.highest < least {
		return false
	}
	left := w.searchRanges(t.left, least, greatest)
	if t.low > greatest {
		return false
	}
	last := w.states.items[t.target].children == 0
	if t.high >= least {
		w.pass(t.target)
	}
	if w.searchRanges(t.right, least, greatest) && left && last && w.reported.has(t.target) {
		return w.exhausted.add(t.target)
	}
	return false
}
