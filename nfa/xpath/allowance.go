package xpath

import "example.com/pathcast/nfa/xmldoc"

// The work budget grows with the document, so that a query which needs a few dozen passes fits
// at any size, and a quadratic one fits only while it is quick. A unit is about one node visited.
const (
	baseBudget    = 20_000_000
	briefBudget   = 1_000_000
	budgetPerNode = 48
	budgetPerByte = 16

	ampleBudgets = 4 // whole ones, in an ample allowance
	compileCost  = 8 // for each byte of a query
)

func manyPasses(d *xmldoc.Document) int { return budgetPerNode*d.Len() + budgetPerByte*d.Size() }

func budgetFor(d *xmldoc.Document) int { return baseBudget + manyPasses(d) }

// An Allowance is the work that one owner's queries may do together on one document, however
// many they are. No query gets more than its own budget from it.
type Allowance struct {
	doc    *xmldoc.Document
	shared int
	free   int // for each query, before it draws on what is shared
	entry  int // what a query pays to start, for each of its bytes
}

// Brief returns an allowance for work that others wait for: a few milliseconds, and a few
// times as long as it took to read the document.
func Brief(d *xmldoc.Document) *Allowance {
	return &Allowance{doc: d, shared: briefBudget + manyPasses(d), entry: compileCost}
}

// Ample returns an allowance for work that only its owner waits for. Every query may make a few
// passes over the document, whatever those before it have taken.
func Ample(d *xmldoc.Document) *Allowance {
	return &Allowance{doc: d, shared: ampleBudgets * budgetFor(d), free: (briefBudget/8 + manyPasses(d)) / 8}
}

// Match is [Query.Match] on the allowance's document.
func (a *Allowance) Match(q *Query) (matched bool, err error) { return draw(a, q, (*Query).match) }

// Select is [Query.Select] on the allowance's document.
func (a *Allowance) Select(q *Query) ([]xmldoc.Node, error) { return draw(a, q, (*Query).selection) }

func draw[T any](a *Allowance, q *Query, evaluate func(*Query, *xmldoc.Document, int) (T, int, error)) (value T, err error) {
	a.shared = max(0, a.shared-a.entry*len(q.text))
	limit := min(budgetFor(a.doc), a.shared+a.free)
	if limit == 0 {
		return value, ErrBudget
	}
	value, work, err := evaluate(q, a.doc, limit)
	a.shared = max(0, a.shared-max(0, work-a.free))
	return value, err
}
