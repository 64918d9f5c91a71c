package xmldoc_test

import (
	"strings"
	"testing"

	"example.com/pathcast/nfa/xmldoc"
)

const latin1 = `<?xml version="1.0" encoding="ISO-8859-1"?>`

var slips = []struct{ source, text, mends string }{
	{"<rss>a</rss><!-- b -->", "a", ""},
	{"<?xml version='1.0'?><!-- <rss> --><rss>&amp;&#233;<![CDATA[&]]></rss>", "&é&", ""},
	{`<!DOCTYPE rss SYSTEM "rss.dtd"><rss>&eacute;</rss>`, "é", ""},
	{"<rss>\nR&D, B & B, a?b=1&copy=2, AT&T; &#1 &#x; &</rss>", "\nR&D, B & B, a?b=1&copy=2, AT&T; &#1 &#x; &", `line 2: a bare "&"`},
	{"<rss>&nbsp;</rss>", "\u00a0", "line 1: an entity of HTML"},
	{"<rss>a\x08b\x0cc\x00\uFFFF<![CDATA[\x0f]]>&#2;</rss>", "ab c", "line 1: a control character"},
	{"<testsuite>\r\n\r\n\x1b[1;31mred\x1b[0m\x1b(B\x1b[2K</testsuite>", "\n\nred", "line 3: a colour code"},
	{"<test-run>&#x1B;[31mred&#27;[m</test-run>", "red", "line 1: a colour code"},
	{"<rss>&#55357;&#xDE00;&#xD83D;!</rss>", "😀\uFFFD!", "line 1: a reference that is not to a character"},
	{"<rss>é\x92\x93s</rss>", "é\uFFFD\uFFFDs", "line 1: bytes that are not valid UTF-8, now U+FFFD"},
	{"<?xml version='1.0' encoding='Shift_JIS'?><rss>\x82\xa0\xff</rss>", "あ\uFFFD", "line 1: bytes that are not valid Shift_JIS, the encoding that the document declares, now U+FFFD"},
	{"\xff\xfe<\x00r\x00s\x00s\x00>\x00&\x00<\x00/\x00r\x00s\x00s\x00>\x00", "&", `line 1: a bare "&"`},
	{"\n" + latin1 + "<rss/>", "", "line 1: junk before the root element"},
	{"\uFEFF\uFEFF<rss/>", "", "line 1: junk before the root element"},
	{"<br />\n<b>Warning</b>: 1 < 2<br>\n" + latin1 + "\n<rss>\xe9&</rss>", "é&", `line 1: junk before the root element; line 4: a bare "&"`},
	{latin1 + "Notice\n<!DOCTYPE rss [<!ENTITY e 'x'>]><rss>&e;</rss>", "x", "line 1: junk before the root element"},
	{"[INFO] \"tests\" ran\n<testsuites/>", "", "line 1: junk before the root element"},
	{"<feed><entry/></feed>\n<script>a && b</script></feed>", "", "line 2: junk after the root element"},
	{"<rss/><!-- cached -- 3 s -->", "", "line 1: junk after the root element"},
	{"<rss><media:a x:k='1'/><media:b/></rss>", "", "line 1: the undeclared prefix media; line 1: the undeclared prefix x"},
	{"<rdf:RDF xmlns='http://purl.org/rss/1.0/'/>", "", "line 1: the undeclared prefix rdf"},
}

func TestSlipsAreMended(t *testing.T) {
	for _, s := range slips {
		d, err := xmldoc.Mender{}.Parse([]byte(s.source))
		if err != nil {
			t.Errorf("%q: %v", s.source, err)
			continue
		}
		checkTree(t, d)
		if mends := strings.Join(d.Mends(), "; "); d.Value(0) != s.text || mends != s.mends || d.Mended() != (s.mends != "") {
			t.Errorf("%q:\n got %q, %s\nwant %q, %s", s.source, d.Value(0), mends, s.text, s.mends)
		}
	}
}

func TestWhatIsAmbiguousOrNoFeedStaysStrict(t *testing.T) {
	for source, want := range map[string]string{
		"<order>R&D</order>":                           "bare",
		"<alert>\x01</alert>":                          "control character",
		"<feed>R&D</feed>":                             "bare",
		"<RDF>R&D</RDF>":                               "bare",
		"<envelope><rss>R&D</rss></envelope>":          "bare",
		"<a><a></a><rss>R&D</rss></a>":                 "bare",
		"<envelope><rss/>":                             "ends before",
		"<html><body><rss/><br></body></html>":         "HTML page",
		`{"feed": "<?xml version='1.0'?><rss></rss>"}`: "JSON",
		"feed.xml\x00\x00<rss/>":                       "not XML",
		"<rss>R&D<channel><item>":                      "ends before <item>",
		"<rss><p>a<br></p></rss>":                      "does not close",
		"<rss>1 < 2</rss>":                             "write it as &lt;",
		"<rss/><item/>":                                "one root element",
		"<item/><rss/>":                                "one root element",
		"<testsuite/>\n<testsuite/>":                   "one root element",
		"<rss><xmlns:a/></rss>":                        "not declared",
		`<!DOCTYPE rss SYSTEM "a.dtd"><rss>&e;</rss>`:  "external DTD",
	} {
		if _, err := (xmldoc.Mender{}).Parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestAnEncodingFromOutsideOverrulesTheDeclaration(t *testing.T) {
	for _, test := range []struct{ encoding, source, text, mends string }{
		{"utf-8", latin1 + "<a>é</a>", "é", "read as utf-8, as the user says, though it declares ISO-8859-1"},
		{"utf-8", "<?xml version='1.0' encoding='UTF-16'?><a>é</a>", "é", "read as utf-8, as the user says, though it declares UTF-16"},
		{"latin1", latin1 + "<a>\xe9</a>", "é", ""},
		{"koi8-r", "<a>\xc4\xc1</a>", "да", ""},
		{"latin1", "\uFEFF<a>é</a>", "é", ""},
		{"binary", "<a>é</a>", "é", ""},
		{"utf-8", "<rss>\xe9</rss>", "\uFFFD", "line 1: bytes that are not valid UTF-8, the encoding that the user names, now U+FFFD"},
	} {
		d, err := xmldoc.Mender{Encoding: test.encoding, NamedBy: "the user"}.Parse([]byte(test.source))
		if err != nil {
			t.Errorf("%q: %v", test.source, err)
		} else if mends := strings.Join(d.Mends(), "; "); d.Value(0) != test.text || mends != test.mends {
			t.Errorf("%q as %s: got %q, %s", test.source, test.encoding, d.Value(0), mends)
		}
	}
}
