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
	ways      [][][]ring.ID // by query and trigger: the keys of the states at which a publish stops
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
	compiled := make([]*xpath.Query, len(cfg.Queries))
	for i, text := range cfg.Queries {
		var err error
		if compiled[i], err = xpath.Compile(text, cfg.Namespaces); err != nil {
			return nil, fmt.Errorf("query %d: %w", i+1, err)
		}
		o.queries = append(o.queries, wire.NewQuery(text, cfg.Namespaces))
		o.ways = append(o.ways, waysTo(compiled[i], cfg.LookAhead))
	}
	for _, source := range cfg.Documents {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		tree, err := xmldoc.Parse(source.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
		d := &document{Document: source, packed: job.Pack(source.Data), answers: make([]answer, len(compiled))}
		for i, query := range compiled {
			if matched, err := query.Match(tree); err != nil {
				d.answers[i] = undecided
			} else if matched {
				d.answers[i] = match
			}
		}
		o.documents = append(o.documents, d)
	}
	return o, nil
}

// is reports whether packed holds this document, byte for byte.
func (d *document) is(packed []byte) bool {
	if bytes.Equal(packed, d.packed) {
		return true
	}
	data, err := job.Unpack(packed)
	return err == nil && bytes.Equal(data, d.Data)
}
