package xmldoc_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;",
	"\t", "&#9;", "\n", "&#10;", "\r", "&#13;")

// canonical writes a node in James Clark's canonical XML.
func canonical(d *xmldoc.Document, n xmldoc.Node) string {
	var content strings.Builder
	for c := range d.Children(n) {
		content.WriteString(canonical(d, c))
	}
	switch d.Kind(n) {
	case xmldoc.TextNode:
		return escaper.Replace(d.Value(n))
	case xmldoc.InstructionNode:
		return "<?" + d.Name(n) + " " + d.Value(n) + "?>"
	case xmldoc.ElementNode:
		var attributes strings.Builder
		byName := func(a, b xmldoc.Node) int { return strings.Compare(d.Name(a), d.Name(b)) }
		for _, a := range slices.SortedFunc(d.Attributes(n), byName) {
			attributes.WriteString(" " + d.Name(a) + `="` + escaper.Replace(d.Value(a)) + `"`)
		}
		return "<" + d.Name(n) + attributes.String() + ">" + content.String() + "</" + d.Name(n) + ">"
	default:
		return content.String()
	}
}

// clarkCases returns the numbered cases of one folder of xmltest.zip.
func clarkCases(t *testing.T, folder string, inapplicable ...string) map[string][]byte {
	t.Helper()
	data := shareddata.Read(t, "xmlconf", "xmltest.zip")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	names, err := fs.Glob(archive, "xmltest/"+folder+"/*.xml")
	if err != nil || len(names) < 100 {
		t.Fatalf("%s holds %d cases: %v", folder, len(names), err)
	}
	cases := map[string][]byte{}
	for _, name := range names {
		if number := strings.TrimSuffix(path.Base(name), ".xml"); !slices.Contains(inapplicable, number) {
			if cases[number], err = fs.ReadFile(archive, name); err != nil {
				t.Fatal(err)
			}
		}
	}
	return cases
}

func TestValidCasesHaveTheirCanonicalForm(t *testing.T) {
	notations := regexp.MustCompile(`(?s)<!DOCTYPE.*?\]>\r?\n`) // not part of the tree
	forms := clarkCases(t, "valid/sa/out")
	for number, data := range clarkCases(t, "valid/sa", "012", "070", "097") {
		d, err := xmldoc.Parse(data)
		if err != nil {
			t.Errorf("%s: %v", number, err)
		} else if got, want := canonical(d, 0), notations.ReplaceAllString(string(forms[number]), ""); got != want {
			t.Errorf("%s:\n got %s\nwant %s", number, got, want)
		}
	}
}

func TestMalformedCasesAreRefused(t *testing.T) {
	const spaceBeforeDeclaration = "147"
	for number, data := range clarkCases(t, "not-wf/sa", "081", "082", "140", "141", "185") {
		if _, err := xmldoc.Parse(data); (err == nil) != (number == spaceBeforeDeclaration) {
			t.Errorf("%s: got %v for %q", number, err, data)
		}
	}
}

func TestNamespaceCases(t *testing.T) {
	for _, line := range shareddata.Lines(t, "xmlconf", "cases.tsv")[1:] {
		field := strings.Split(line, "\t")
		if _, err := xmldoc.Parse(shareddata.Read(t, "xmlconf", field[0])); (err == nil) != (field[1] == "accept") {
			t.Errorf("%s: want %s, got %v", field[2], field[1], err)
		}
	}
}

func TestUntidyFeeds(t *testing.T) {
	for name, cause := range map[string]string{
		"auml-entity":                   "",
		"nbsp-entity":                   "",
		"space-before-declaration":      "",
		"bare-ampersand":                `a bare "&"`,
		"control-character":             "control character U+000F",
		"declared-utf8-is-windows-1252": "0x92 is not valid UTF-8",
		"latin1-without-declaration":    "is not valid UTF-8",
		"undeclared-prefix":             "prefix wfw is not declared",
	} {
		_, err := xmldoc.Parse(shareddata.Read(t, "corpus", "untidy", name+".xml"))
		refusal, refused := errors.AsType[*xmldoc.Error](err)
		if refused != (cause != "") || refused && !strings.Contains(refusal.Cause, cause) {
			t.Errorf("%s: got %v, want %q", name, err, cause)
		}
	}
}
