// Package summary describes a few hundred documents in 32 kB, so that a search can skip them all
// without reading one. A summary may promise a match in vain, but never hides one.
//
// It is a Bloom filter of facts about the documents, and for each name the range of the numbers
// and of the dates under it. A query is reduced to the facts that it cannot match without:
//
//	//item[price < 10][mentions(title, 'heat pump')]
//
// needs an item, a price in an item, a title in an item, a price below 10, and the words "heat"
// and "pump". Whatever is not understood, such as not(), needs nothing.
//
// A card says less of one document, in few enough bytes to be sent elsewhere.
package summary

import "example.com/pathcast/nfa/xmldoc"

// A Summary describes some documents. The zero value describes none. It must not be copied, and
// only [Summary.Add] changes it.
type Summary struct {
	filter *filter
	filled int // how many of the filter's bits are set
	ranges ranges
}

// Add takes in a document with its meta strings. If that would leave the summary too vague to be
// of use, it changes nothing and reports false. An empty summary takes any document.
func (s *Summary) Add(doc *xmldoc.Document) bool {
	if s.filled > mostFilled {
		return false
	}
	first := s.filter == nil
	if first {
		s.filter = new(filter)
	}
	r := newReader(doc, s.filter)
	defer r.release()
	finished := r.read()
	if !first && (!finished || s.filled+r.filled > mostFilled) {
		r.undo()
		return false
	}
	if !finished {
		s.saturate()
		return true
	}
	s.filled += r.filled
	for _, m := range r.measures {
		s.ranges.add(m)
	}
	return true
}

// saturate makes a summary that meets every need.
func (s *Summary) saturate() {
	for i := range s.filter {
		s.filter[i] = ^uint64(0)
	}
	s.filled = filterBits
}

// MayMatch is true if any of the documents matches the query, and seldom otherwise.
func (s *Summary) MayMatch(n Needs) bool {
	return s.filled == filterBits || s.filter != nil && n.need.isMetBy(s)
}

func (s *Summary) has(x fact) bool { return s.filter.has(x) }
func (s *Summary) spans() ranges   { return s.ranges }
