package nfa

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/nfa/internal/geo"
	"example.com/pathcast/nfa/internal/route"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/internal/xmlchar"
	"example.com/pathcast/nfa/xmldoc"
)

// Searching is shared work that no query pays for, so it has a budget of its own, in steps of a
// few nanoseconds. It lasts for several passes over all the text, though not for one at each
// level of a deep document. Past it, the evaluator is asked about every query that searches.
const (
	searchBudget         = 1 << 20
	searchBudgetPerByte  = 64
	searchBudgetPerQuery = 512
	lookUpSteps          = 8
)

// A finder lists the needles of all queries that a node holds, in one pass over its text.
type finder struct {
	table  *symbolTable
	budget int

	found      []symbol
	known      map[searched][]symbol // parts of found
	text, seen []byte
	probes     probes
}

type searched struct {
	node xmldoc.Node
	kind uint32
}

// search activates the states behind the needles that n holds.
func (w *walker) search(set *stateSet, n xmldoc.Node) {
	for kind := route.Mentions; set != nil && kind < route.Kinds; kind++ {
		if !set.kinds.has(kind) {
			continue
		}
		for _, needle := range w.finder.needles(w.doc, n, kind) {
			if w.finder.budget -= len(set.states); w.finder.budget < 0 {
				break
			}
			for _, id := range set.states {
				if to := w.follow(id, needle); to != 0 {
					w.pass(to)
				}
			}
		}
	}
	w.activate(w.collect())
}

func (f *finder) start(d *xmldoc.Document, queries int) {
	f.budget = searchBudget + searchBudgetPerByte*d.Size() + searchBudgetPerQuery*queries
}

func (f *finder) reset() {
	const worthKeeping = 1 << 16
	if len(f.known) > worthKeeping/256 || max(cap(f.found), cap(f.text), cap(f.seen)) > worthKeeping {
		*f = finder{table: f.table, known: map[searched][]symbol{}}
	}
	f.found = f.found[:0]
	clear(f.known)
}

func (f *finder) needles(d *xmldoc.Document, n xmldoc.Node, kind route.Kind) []symbol {
	key := searched{n, uint32(kind)}
	if found, known := f.known[key]; known {
		return found
	}
	if f.budget -= lookUpSteps + len(d.Value(n)) + int(d.End(n)-n); f.budget < 0 {
		return nil
	}
	first := len(f.found)
	switch kind {
	case route.Mentions:
		f.seen = plaintext.AppendNode(f.seen[:0], d, n)
		f.text = words.Fold(f.text[:0], f.seen)
		f.substrings(kind, f.text)
	case route.HasToken:
		for token := range strings.FieldsFuncSeq(d.Value(n), func(c rune) bool { return c <= ' ' && xmlchar.IsSpace(byte(c)) }) {
			f.note(f.table.find(kind, token))
		}
	case route.Covers:
		if area := geo.Read(d, n); area != nil {
			f.points(area)
		}
	default:
		f.text = appendForm(f.text[:0], d.Value(n), kind.Form())
		f.substrings(kind, f.text)
	}
	f.known[key] = f.found[first:]
	return f.found[first:]
}

func (f *finder) note(s symbol) {
	if f.budget -= lookUpSteps; s.index() != 0 {
		f.found = append(f.found, s)
	}
}

// substrings reads on from each byte for as long as some needle does. A phrase starts at a space.
func (f *finder) substrings(kind route.Kind, text []byte) {
	filter, indexes := &f.table.prefixes[kind], f.table.byText[kind]
	for start := 0; start < len(text) && f.budget >= 0; {
		start = f.probes.begin(text, start, filter.unchecked(), kind == route.Mentions)
		for f.probes.count > 0 {
			f.budget -= f.probes.count
			for _, end := range f.probes.advance(filter, text) {
				f.note(indexed(kind, indexes[string(text[int(end)-f.probes.length:end])]))
			}
		}
	}
}

func (f *finder) points(area geo.Area) {
	bounds, cost := area.Bounds(), area.Cost()
	for pins := range f.table.points.Near(bounds) {
		f.budget -= lookUpSteps + len(pins)
		for _, pin := range pins {
			if !bounds.Holds(pin.Point) {
				continue
			}
			if f.budget -= cost; f.budget < 0 {
				return
			}
			if area.Holds(pin.Point) {
				f.note(indexed(route.Covers, pin.ID))
			}
		}
	}
}

// appendForm does what lower-case and normalize-space do, in one pass.
func appendForm(text []byte, s string, form route.Form) []byte {
	lower, normal := form&route.LowerCase != 0, form&route.NormalSpace != 0
	if normal {
		s = xmlchar.TrimSpace(s)
	}
	plain := &plainForms[form&(route.LowerCase|route.NormalSpace)]
	for s != "" {
		var read int
		if text, read = appendPlain(text, s, plain); read == len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[read:])
		switch s = s[read+size:]; {
		case normal && r <= ' ' && xmlchar.IsSpace(byte(r)):
			if text[len(text)-1] != ' ' {
				text = append(text, ' ')
			}
		case lower:
			text = utf8.AppendRune(text, unicode.ToLower(r))
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return text
}

// plainForms has, for each form, what becomes of ASCII's printable characters, and else 0.
var plainForms = func() (tables [route.LowerCase | route.NormalSpace + 1][256]byte) {
	for form := range tables {
		for c := byte(' '); c < utf8.RuneSelf; c++ {
			if tables[form][c] = c; route.Form(form)&route.LowerCase != 0 {
				tables[form][c] = byte(unicode.ToLower(rune(c)))
			}
		}
	}
	return tables
}()

// appendPlain stops at a character that the table lacks, and at a space that follows another.
func appendPlain(text []byte, s string, plain *[256]byte) (longer []byte, read int) {
	last := byte(0)
	if len(text) > 0 {
		last = text[len(text)-1]
	}
	text = slices.Grow(text, len(s))
	out := text[len(text):][:len(s)]
	for ; read < len(out); read++ {
		c := plain[s[read]]
		if c == 0 || c|last == ' ' {
			break
		}
		out[read], last = c, c
	}
	return text[:len(text)+read], read
}
