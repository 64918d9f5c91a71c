package xmldoc_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/pathcast/nfa/xmldoc"
)

func FuzzParse(f *testing.F) {
	for _, c := range contents {
		f.Add([]byte(c.source))
	}
	for _, r := range refusals {
		f.Add([]byte(r.source))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		original := bytes.Clone(data)
		d, err := xmldoc.Parse(data)
		if !bytes.Equal(data, original) {
			t.Fatal("Parse changed its input")
		}
		if err != nil {
			if e, ok := errors.AsType[*xmldoc.Error](err); !ok || e.Line < 1 || e.Column < 1 || !utf8.ValidString(e.Cause) {
				t.Fatalf("a poor refusal: %#v", err)
			}
			return
		}
		checkTree(t, d)
		if _, err := xmldoc.Text(data); err != nil {
			t.Fatalf("Text refuses what Parse accepts: %v", err)
		}
		// The canonical form leaves namespace declarations out, so it can be read back only without prefixes.
		if form := canonical(d, 0); !strings.Contains(form, ":") && len(form) <= xmldoc.MaxSize && !strings.Contains(form, "\r") {
			if again := canonical(parse(t, form), 0); again != form {
				t.Fatalf("%q reads back as %q", form, again)
			}
		}
	})
}

func checkTree(t *testing.T, d *xmldoc.Document) {
	for n := range d.End(0) {
		var text strings.Builder
		afterText := false
		for c := range d.Children(n) {
			isText := d.Kind(c) == xmldoc.TextNode
			if d.Parent(c) != n || d.End(c) > d.End(n) || isText && (afterText || d.Value(c) == "") {
				t.Fatalf("node %d is a poor child of %d", c, n)
			}
			if afterText = isText; isText || d.Kind(c) == xmldoc.ElementNode {
				text.WriteString(d.Value(c))
			}
		}
		if !utf8.ValidString(d.Value(n)) || d.Kind(n) == xmldoc.ElementNode && d.Value(n) != text.String() {
			t.Fatalf("node %d has the value %q", n, d.Value(n))
		}
	}
}
