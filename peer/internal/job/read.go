package job

import (
	"errors"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/wire"
)

// maxPointing is how many of the queries that matched are asked what in the document they mean.
const maxPointing = 16

// maxWordsText is the most text whose words are sent. More would have nearly every keyword anyway.
const maxWordsText = 1 << 20

// parse returns a packed document's bytes, and its tree as queries see it.
func parse(body []byte, meta []wire.Pair) ([]byte, *xmldoc.Document, error) {
	document, err := Unpack(body)
	if err != nil {
		return nil, nil, err
	}
	read := xmldoc.Parse
	if xmldoc.IsJSON(document) {
		read = xmldoc.ParseJSON
	}
	tree, err := read(document)
	if err != nil {
		return nil, nil, err
	}
	strings := make(map[string]string, len(meta))
	for _, pair := range meta {
		strings[pair.Name] = pair.Value
	}
	return document, tree.WithMeta(strings), nil
}

// open gives the document and its reading, unless queries have ruled it out and it can end no other.
func (r *Runner) open(j *Job, result *Result) error {
	e := &j.Envelope
	if result.Forged = !r.verifier.authored(j.Network, e) || !j.Firsthand && !r.verifier.Genuine(j.Network, e); result.Forged {
		return nil
	}
	document, tree, err := parse(e.Body, e.Meta())
	if err != nil {
		return err
	}
	var matched []member
	if e.Facts.Effect != wire.Erase { // a withdrawal is only for those who got the original
		matched = r.decide(j, tree, result)
	}
	label := e.Label()
	if len(result.Matched)+len(result.OverBudget) == 0 && !label.MayEnd() && (j.Set != nil || len(j.Queries) > 0) {
		return nil
	}
	var nodes []xmldoc.Node
	allowance := j.allow(tree)
	for _, m := range matched[:min(len(matched), maxPointing)] {
		selected, _ := allowance.Select(m.query) // a query that is no path, or too costly, points at nothing
		nodes = append(nodes, selected...)
	}
	result.Document, result.Reading = document, new(reading.Of(tree, nodes))
	return nil
}

func readWords(j *Job, result *Result) error {
	_, tree, err := parse(j.Envelope.Body, nil)
	if err != nil {
		return err
	}
	words, ok := xpath.Words(tree, maxWordsText)
	if !ok {
		return errors.New("too many words")
	}
	result.Words = automaton.SplitWords(words)
	return nil
}
