package sim

import (
	"bytes"
	"context"
	"fmt"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// An oracle knows which query matches which document. It evaluates each pair on
// its own, and so shares nothing with the peers' automaton, triggers or outlines.
type oracle struct {
	queries   []wire.Query
	compiled  []*xpath.Query
	ways      [][][]ring.ID // by query: see waysTo
	documents []*document
}

type document struct {
	Document
	packed  []byte
	answers []answer // by query
}

type answer uint8

const (
	mismatch answer = iota
	match
	undecided // past the work budget: a notification is neither owed nor wrong
)

func newOracle(ctx context.Context, cfg Config) (*oracle, error) {
	o := &oracle{}
	for i, text := range cfg.Queries {
		compiled, err := xpath.CompileWith(text, cfg.Namespaces, cfg.Variables)
		if err != nil {
			return nil, fmt.Errorf("query %d: %w", i+1, err)
		}
		o.queries, o.compiled = append(o.queries, wire.NewQuery(text, cfg.Namespaces).With(compiled.Variables())), append(o.compiled, compiled)
		o.ways = append(o.ways, waysTo(compiled, cfg.LookAhead))
	}
	for _, source := range cfg.Documents {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		d, err := o.read(source)
		if err != nil {
			return nil, err
		}
		o.documents = append(o.documents, d)
	}
	return o, nil
}

func (o *oracle) read(source Document) (*document, error) {
	tree, err := xmldoc.Parse(source.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	d := &document{Document: source, packed: job.Pack(source.Data), answers: make([]answer, len(o.compiled))}
	for i, query := range o.compiled {
		if matched, err := query.Match(tree); err != nil {
			d.answers[i] = undecided
		} else if matched {
			d.answers[i] = match
		}
	}
	return d, nil
}

// is reports whether packed holds this document, byte for byte.
func (d *document) is(packed []byte) bool {
	if bytes.Equal(packed, d.packed) {
		return true
	}
	data, err := job.Unpack(packed)
	return err == nil && bytes.Equal(data, d.Data)
}
