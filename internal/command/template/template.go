// Package template fills in text such as "{title}: {failure/@message}" for a notification.
package template

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

var fields = map[string]func(report.Notification) string{
	"title":     report.Notification.Headline,
	"summary":   report.Notification.Text,
	"source":    report.Notification.Source,
	"link":      func(n report.Notification) string { return n.Link },
	"id":        func(n report.Notification) string { return n.ID },
	"name":      func(n report.Notification) string { return n.Name },
	"author":    func(n report.Notification) string { return n.Author },
	"key":       func(n report.Notification) string { return n.Key },
	"state":     func(n report.Notification) string { return string(n.State) },
	"published": func(n report.Notification) string { return n.Published.Format(time.RFC3339) },
	"expires": func(n report.Notification) string {
		if n.Expires == nil {
			return ""
		}
		return n.Expires.Format(time.RFC3339)
	},
}

// A Template is its author's own text, with holes for other people's.
type Template struct{ parts []part }

// A part is literal text, and then a field, a query or nothing.
type part struct {
	literal string
	field   string
	query   *xpath.Query
}

// Parse reads a template, in which {{ and }} stand for braces.
func Parse(text string, compile func(xpath string) (*xpath.Query, error)) (*Template, error) {
	t, literal := new(Template), ""
	for text != "" {
		switch {
		case strings.HasPrefix(text, "{{"), strings.HasPrefix(text, "}}"):
			literal, text = literal+text[:1], text[2:]
		case text[0] == '}':
			return nil, errors.New("a } has no {; write }} for the sign itself")
		case text[0] != '{':
			literal, text = literal+text[:1], text[1:]
		default:
			end := holeEnd(text)
			if end < 0 {
				return nil, errors.New("a { has no }; write {{ for the sign itself")
			}
			p := part{literal: literal, field: strings.TrimSpace(text[1:end])}
			if fields[p.field] == nil {
				var err error
				if p.query, err = compile(p.field); err != nil {
					return nil, fmt.Errorf("in %s: %w", text[:end+1], err)
				}
			}
			t.parts, literal, text = append(t.parts, p), "", text[end+1:]
		}
	}
	t.parts = append(t.parts, part{literal: literal})
	return t, nil
}

// holeEnd finds the first } that is not in one of XPath's strings.
func holeEnd(text string) int {
	var quote rune
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '}':
			return i
		}
	}
	return -1
}

// A Piece is a part of a template that has been filled in.
type Piece struct {
	Text    string
	Foreign bool // it comes from the document or its publisher
}

// Fill starts XPath at the first node that any of the matched queries selects, or else at the root element.
func (t *Template) Fill(n report.Notification, document []byte, matched []*xpath.Query) (pieces []Piece) {
	var tree *xmldoc.Document
	var at xmldoc.Node
	for _, p := range t.parts {
		var value string
		if p.query != nil && tree == nil {
			tree, at = start(n, document, matched)
		}
		if p.query != nil && tree != nil {
			value, _ = p.query.Text(tree, at) // one that is too costly leaves its hole empty
		} else if field := fields[p.field]; field != nil {
			value = field(n)
		}
		pieces = append(pieces, Piece{p.literal, false}, Piece{strings.TrimSpace(value), true})
	}
	return pieces
}

func start(n report.Notification, document []byte, matched []*xpath.Query) (*xmldoc.Document, xmldoc.Node) {
	tree, err := mend.Parse(document)
	if err != nil {
		return nil, 0
	}
	meta := map[string]string{"author": n.Author}
	maps.Copy(meta, n.Meta)
	tree = tree.WithMeta(meta)
	for _, query := range matched {
		if nodes, _ := query.Select(tree); len(nodes) > 0 && nodes[0] != 0 {
			return tree, nodes[0]
		}
	}
	for child := range tree.Children(0) {
		if tree.Kind(child) == xmldoc.ElementNode {
			return tree, child
		}
	}
	return tree, 0
}

// Join makes one text of the pieces, with the foreign ones as escape makes them.
func Join(pieces []Piece, escape func(string) string) string {
	var text strings.Builder
	for _, piece := range pieces {
		if piece.Foreign {
			piece.Text = escape(piece.Text)
		}
		text.WriteString(piece.Text)
	}
	return text.String()
}
