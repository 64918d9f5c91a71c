package split_test

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func parse(t *testing.T, data []byte) *xmldoc.Document {
	t.Helper()
	doc, err := xmldoc.Parse(data)
	if err != nil {
		t.Fatalf("%v in %.300s", err, data)
	}
	return doc
}

func compile(t *testing.T, text string) *xpath.Query {
	t.Helper()
	query, err := xpath.Compile(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func TestDocument(t *testing.T) {
	for _, test := range []struct{ name, source, query, want string }{
		{"ancestors lose their other content", `<a v="1"><t>x</t><b><c>1</c><c>2</c></b></a>`, "/a/b/c",
			`<a v="1"><b><c>1</c></b></a> <a v="1"><b><c>2</c></b></a>`},
		{"namespaces, used or not", `<a xmlns="urn:a" xmlns:p="urn:p"><p:b xmlns="" xmlns:q="urn:q" t="q:n"/></a>`, "//b",
			`<a xmlns="urn:a" xmlns:p="urn:p"><p:b xmlns="" xmlns:q="urn:q" t="q:n"/></a>`},
		{"entities and defaults", `<!DOCTYPE a [<!ENTITY e "<b>&#233;</b>"><!ATTLIST b d CDATA "x">]><a>&e;</a>`, "/a/b",
			`<a><b d="x">é</b></a>`},
		{"escapes", `<a k="&quot;&#10;&#9;&lt;">&#13;<![CDATA[<&]]]]>&gt;<!--c--><?p d?></a>`, "/a",
			`<a k="&quot;&#10;&#9;&lt;">&#13;&lt;&amp;]]&gt;<!--c--><?p d?></a>`},
		{"another encoding", "<?xml version='1.0' encoding='latin1'?><a><b>\xe9</b></a>", "/a/b", `<a><b>é</b></a>`},
		{"nested selections", `<b><b k="1"/></b>`, "//b", `<b><b k="1"/></b> <b><b k="1"/></b>`},
		{"any XPath", `<a><b>1</b><b>7</b><b>9</b></a>`, "(//b[. > 5])[last()]", `<a><b>9</b></a>`},
	} {
		t.Run(test.name, func(t *testing.T) {
			elements, err := split.Select(parse(t, []byte(test.source)), compile(t, test.query))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, element := range elements {
				parse(t, element.Document())
				_, markup, _ := strings.Cut(string(element.Document()), "\n")
				got = append(got, strings.TrimSpace(markup))
			}
			if got := strings.Join(got, " "); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestOnlyElementsAreSelected(t *testing.T) {
	for _, query := range []string{"/a/@k", "/a/text()", "/"} {
		if _, err := split.Select(parse(t, []byte(`<a k="1">t</a>`)), compile(t, query)); err == nil {
			t.Errorf("%s was accepted", query)
		}
	}
}

func TestAsFeed(t *testing.T) {
	const notAFeed = -1
	for source, want := range map[string]int{
		`<rss><channel><item/><x:item xmlns:x="urn:x"/><item/></channel></rss>`: 2,
		`<rss><channel/></rss>`:                                                             0,
		`<rss><channel><item/></channel><item/></rss>`:                                      2,
		`<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry/></a:feed>`:                 1,
		`<feed xmlns="http://www.w3.org/2005/Atom"/>`:                                       0,
		`<r:RDF xmlns:r="urn:r" xmlns="http://purl.org/rss/1.0/"><channel/><item/></r:RDF>`: 1,
		`<r:RDF xmlns:r="urn:r"><item/></r:RDF>`:                                            notAFeed,
		`<feed><product/></feed>`:                                                           notAFeed,
		`<alert><item/></alert>`:                                                            notAFeed,
	} {
		feed, ok := split.AsFeed(parse(t, []byte(source)))
		if ok != (want != notAFeed) || ok && len(feed.Items) != want {
			t.Errorf("%s: got %d items and %v, want %d", source, len(feed.Items), ok, want)
		}
	}
}

func TestRealFeedsKeepEachItemWhole(t *testing.T) {
	for family, path := range map[string]string{"atom": "/feed/entry", "rss1": "/rdf:RDF/item", "rss2": "/rss/channel/item"} {
		files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus", "docs", family), "*.xml"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no %s feeds: %v", family, err)
		}
		query := compile(t, path)
		for _, file := range files {
			doc := parse(t, shareddata.Read(t, "corpus", "docs", family, filepath.Base(file)))
			want, err := split.Select(doc, query)
			feed, _ := split.AsFeed(doc)
			if err != nil || len(want) == 0 || len(feed.Items) != len(want) {
				t.Fatalf("%s: %d items, want %d (%v)", file, len(feed.Items), len(want), err)
			}
			for i, item := range feed.Items {
				got, err := split.Select(parse(t, item.Document()), query)
				if err != nil || len(got) != 1 || describe(got[0]) != describe(want[i]) {
					t.Fatalf("%s: item %d changed (%v)", file, i+1, err)
				}
			}
		}
	}
}

// describe lists every node of e without going through the code under test.
func describe(e split.Element) string {
	var out strings.Builder
	for n := e.Node; n < e.Doc.End(e.Node); n++ {
		out.WriteString(strings.Join([]string{e.Doc.Namespace(n), e.Doc.Name(n), e.Doc.Value(n), "\n"}, "|"))
	}
	return out.String()
}
