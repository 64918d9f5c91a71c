// Package xpath compiles XPath 1.0 and evaluates it on documents.
//
// The language is all of XPath 1.0 but id() and the namespace axis. An element name
// with no prefix matches that local name in any namespace. The prefixes xml, atom, dc, content,
// media, itunes, georss, rdf, xlink and xsi are built in. Also accepted are the functions
// lower-case, upper-case, ends-with, contains-token, seconds, mentions, covers and meta, "<>" for
// "!=", and step/[predicate] for step[predicate].
package xpath

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/xmlchar"
	"example.com/pathcast/nfa/xmldoc"
)

// MaxLength is the length in bytes of the longest query.
const MaxLength = syntax.MaxLength

// ErrBudget says that a query needs more work than one document is allowed. Work is counted,
// not timed, so a query and a document give the same answer on every machine.
var ErrBudget = errors.New("the query is past its work budget for this document")

// An Error says where and why a query was refused.
type Error struct {
	Line, Column int // from 1
	Length       int // columns and lengths count characters
	Cause        string
	Limit        bool // refused for its length or depth, not for a mistake
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// A Query is a valid expression. It is safe for concurrent use.
type Query struct {
	text string
	used syntax.Bindings

	// The automaton decides most queries alone, so a query is little more than its text until
	// it is first evaluated.
	matching, selecting atomic.Pointer[program]
}

// Compile checks a query. The namespaces bind prefixes to URIs, ahead of the built-in ones.
// Errors are of type [*Error].
func Compile(text string, namespaces map[string]string) (*Query, error) {
	return CompileWith(text, namespaces, nil)
}

// CompileWith is [Compile] for a query with variables. A value is a string, a boolean or any kind
// of number. It is never read as XPath, and is as quick to match as a constant.
func CompileWith(text string, namespaces map[string]string, variables map[string]any) (*Query, error) {
	_, used, mistake := syntax.Parse(text, syntax.Bindings{Namespaces: namespaces, Variables: variables})
	if mistake != nil {
		line, column, length := locate(text, mistake.Span)
		return nil, &Error{line, column, length, mistake.Cause, mistake.Limit}
	}
	return &Query{text: text, used: used}, nil
}

func locate(text string, at syntax.Span) (line, column, length int) {
	line, column = xmlchar.Position(text[:at.Start])
	return line, column, utf8.RuneCountInString(text[at.Start:at.End])
}

// String returns the text of the query.
func (q *Query) String() string { return q.text }

// Namespaces returns those of the bindings given to [Compile] that the query uses.
func (q *Query) Namespaces() map[string]string { return maps.Clone(q.used.Namespaces) }

// Variables returns those given to [CompileWith] that the query uses, each as a string, bool or float64.
func (q *Query) Variables() map[string]any { return maps.Clone(q.used.Variables) }

func (q *Query) tree() *syntax.Expr {
	x, _, _ := syntax.Parse(q.text, q.used)
	return x
}

// Match reports whether boolean(q) is true at the document node. The only error is [ErrBudget].
func (q *Query) Match(d *xmldoc.Document) (matched bool, err error) {
	matched, _, err = q.match(d, budgetFor(d))
	return matched, err
}

func (q *Query) match(d *xmldoc.Document, budget int) (matched bool, work int, err error) {
	p := q.matching.Load()
	if p == nil {
		p = new(program)
		p.matches = compiler{program: p}.boolean(q.tree())
		q.matching.Store(p)
	}
	work, err = evaluate(d, p, budget, func(r *run) { matched = p.matches(r, atRoot) })
	return matched, work, err
}

// Select returns the nodes that q selects from the document node, in document order. A query
// whose value is not a node-set selects none. The only error is [ErrBudget].
func (q *Query) Select(d *xmldoc.Document) (nodes []xmldoc.Node, err error) {
	nodes, _, err = q.selection(d, budgetFor(d))
	return nodes, err
}

func (q *Query) selection(d *xmldoc.Document, budget int) (nodes []xmldoc.Node, work int, err error) {
	p := q.selecting.Load()
	if p == nil {
		p = new(program)
		if x := q.tree(); x.Type == syntax.NodeSet {
			p.selects = compiler{program: p}.nodes(x)
		}
		q.selecting.Store(p)
	}
	if p.selects == nil {
		return nil, 0, nil
	}
	work, err = evaluate(d, p, budget, func(r *run) { nodes = slices.Clone(p.selects(r, atRoot)) })
	return nodes, work, err
}

// Text returns string(q), with a node as the context. The only error is [ErrBudget].
func (q *Query) Text(d *xmldoc.Document, at xmldoc.Node) (text string, err error) {
	p := new(program)
	value := compiler{program: p}.text(q.tree())
	_, err = evaluate(d, p, budgetFor(d), func(r *run) { text = value(r, focus{at, 1, 1}) })
	return text, err
}
