// Package probe sums up what the engine makes of a document and a query, in any build.
package probe

import (
	"fmt"
	"hash/crc32"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// Answer goes through every part of the engine.
func Answer(document []byte, query string) string {
	d, err := xmldoc.Parse(document)
	if err != nil {
		return err.Error()
	}
	q, err := xpath.Compile(query, nil)
	if err != nil {
		return err.Error()
	}
	m := nfa.NewMatcher()
	m.Add(q)
	nodes, err := q.Select(d)
	deadEnd, _ := q.DeadEnd(d)
	text := d.Value(0)
	return fmt.Sprintf("%v, %d nodes (%v), %d paths, %d warnings, %v, text %+.20q %x", m.Match(d), len(nodes), err,
		len(d.Outline()), len(q.Warnings(d)), deadEnd, text, crc32.ChecksumIEEE([]byte(text)))
}
