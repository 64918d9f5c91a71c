package xmldoc_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"example.com/pathcast/nfa/xmldoc"
)

func parse(t *testing.T, text string) *xmldoc.Document {
	t.Helper()
	d, err := xmldoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return d
}

func refusal(t *testing.T, text string) *xmldoc.Error {
	t.Helper()
	_, err := xmldoc.Parse([]byte(text))
	e, ok := errors.AsType[*xmldoc.Error](err)
	if !ok {
		t.Fatalf("%.200q: got %v, want a refusal", text, err)
	}
	return e
}

var contents = []struct{ source, canonical string }{
	{`<a z='1' b = "2"/>`, `<a b="2" z="1"></a>`},
	{"<a>x<![CDATA[<y>&]]>z&#33;&#x21;&lt;]]</a >", "<a>x&lt;y&gt;&amp;z!!&lt;]]</a>"},
	{"<a b='1\r\n2\t3&#10;\"'>1\r\n2\r3&#13;</a>", `<a b="1 2 3&#10;&quot;">1&#10;2&#10;3&#13;</a>`},
	{"<?p  q ?><a><!-- x --><?r?></a>\n<?s t?>", "<?p q ?><a><?r ?></a><?s t?>"},
	{"\n <?xml version='1.0'?><a/>", "<a></a>"},
	{"<?xml-stylesheet x?><週報 é·='1'/>", `<?xml-stylesheet x?><週報 é·="1"></週報>`},
	{"<a b='&eacute;'>&nbsp;&auml;&NotEqualTilde;&semi;</a>", "<a b=\"é\">\u00a0ä\u2242\u0338;</a>"},
	{`<!DOCTYPE a SYSTEM "absent.dtd"><a>&uuml;</a>`, "<a>ü</a>"},
	{`<!DOCTYPE a [<!ENTITY nbsp "mine"><!ENTITY nbsp "later">]><a>&nbsp;</a>`, "<a>mine</a>"},
	{`<!DOCTYPE a [<!ENTITY i "1'"><!ENTITY e "<b c='&i;'>&i;<?p q?></b>">]><a>x&e;&i;</a>`, `<a>x<b c="1'">1'<?p q?></b>1'</a>`},
	{`<!DOCTYPE a [<!ENTITY % p "<!ENTITY e 'x'>">%p;]><a>&e;</a>`, "<a>x</a>"},
	{
		`<!DOCTYPE a [<!ELEMENT a (b,(c|d)*)?><!ELEMENT b (#PCDATA|c)*><!NOTATION n PUBLIC "n">
		<!ATTLIST a x CDATA " d " y NMTOKENS #IMPLIED z (p|q) #FIXED " p " w CDATA "unused">]><a y=" 1  2 " w=""/>`,
		`<a w="" x=" d " y="1 2" z="p"></a>`,
	},
	{`<!DOCTYPE p:a [<!ATTLIST p:a xmlns:p CDATA "urn:p">]><p:a/>`, "<p:a></p:a>"},
	{`<!DOCTYPE a [<!ENTITY % p SYSTEM "absent">%p;<!ATTLIST a x CDATA "overridden?">]><a/>`, "<a></a>"},
}

func TestContent(t *testing.T) {
	for _, c := range contents {
		if got := canonical(parse(t, c.source), 0); got != c.canonical {
			t.Errorf("%s:\n got %s\nwant %s", c.source, got, c.canonical)
		}
	}
}

var refusals = []struct{ source, message string }{
	{"", "line 1, column 1: the document is empty"},
	{"\xef\xbb\xbf \n", "the document is empty"},
	{"\n{\"a\": 1}", "line 1, column 1: this is JSON, not XML"},
	{"PK\x03\x04\x14\x00", "this is a zip archive, not XML"},
	{"\x1f\x8b\x08", "this is a gzip archive, not XML"},
	{"404 Not Found\n", `this is not XML: it begins with "404 Not Found"`},
	{"<!doctype html><title>x</title>", "this is an HTML page, not XML"},
	{"<!-- x -->\n<HTML><br></HTML>", "this is an HTML page, not XML"},
	{"<a>\r\n <b>\r\n é</a>", "line 3, column 3: </a> does not close <b> of line 2"},
	{"<a>\r<b>", "line 2, column 4: the text ends before <b> of line 2 is closed"},
	{"<a>R&D</a>", `line 1, column 5: a bare "&"`},
	{"<a href='?x=1&y=2'/>", `line 1, column 14: a bare "&"`},
	{"<a>1 < 2</a>", `line 1, column 6: "<" is followed by ' '`},
	{"<a>&notanentity;</a>", "line 1, column 4: the entity &notanentity; is not declared"},
	{"<a>&#1;</a>", "U+0001, which is not allowed"},
	{"<a>&#99999999999;</a>", "a character reference is written like"},
	{"<a>]]></a>", `"]]>" is not allowed`},
	{"<a>\x0f</a>", "line 1, column 4: the control character U+000F"},
	{"<a>\uffff</a>", "the character U+FFFF"},
	{"<a>caf\xe9</a>", "line 1, column 7: the byte 0xE9 is not valid UTF-8"},
	{"<a b=1/>", "expected an attribute value in straight quotes"},
	{"<a b/>", `expected "=" and a value for the attribute b`},
	{"<a b='1'c='2'/>", "expected a space before the attribute c"},
	{"<a b='1' b='2'/>", "line 1, column 10: the attribute b appears twice"},
	{"<a b='<'/>", `"<" is not allowed in an attribute value`},
	{"<a b='1", "line 1, column 6: the attribute value is never closed"},
	{"<a/><b/>", "line 1, column 5: a document has one root element"},
	{"<a/>x", "text is not allowed after the root element"},
	{"<a><!-- -- --></a>", `"--" is not allowed`},
	{"<a><![CDATA[x</a>", "line 1, column 4: the CDATA section is never closed"},
	{"<!-- x --><?xml version='1.0'?><a/>", "allowed only at the very start"},
	{"<?xml version='2.0'?><a/>", `version "2.0" is not supported`},
	{"<?xml version='1.0' encoding='klingon'?><a/>", `line 1, column 31: the encoding "klingon" is not supported`},
	{"<?xml version='1.0' encoding='UTF-16'?><a/>", "declares UTF-16 but is not saved so"},
	{"<?xml version='1.0' encoding='Shift_JIS'?><a>\x81 </a>", "line 1, column 46: the bytes here are not valid Shift_JIS"},
	{"\xff\xfe<\x00\x00\xd8a\x00", "line 1, column 2: the bytes here are not valid UTF-16"},
	{"<\x00a\x00/\x00>\x00", "UTF-16 without a byte-order mark"},
	{"<a><b xmlns:p='u'/><p:c/></a>", "line 1, column 21: the prefix p is not declared"},
	{"<a xmlns:p='u' xmlns:q='u' p:b='' q:b=''/>", "under two prefixes of one namespace"},
	{"<a xmlns:p=''/>", "cannot be bound to an empty namespace"},
	{"<a:b:c/>", "a colon must stand between"},
	{`<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>`, "&e; is an external entity"},
	{`<!DOCTYPE a SYSTEM "a.dtd"><a>&mine;</a>`, "an external DTD is never read"},
	{`<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>`, "line 1, column 36: in the entity &e;: the entity refers to itself"},
	{`<!DOCTYPE a [<!ENTITY e "<b>">]><a>&e;</b></a>`, "ends before <b> is closed"},
	{`<!DOCTYPE a [<!ENTITY e "</a>">]><a>&e;`, "cannot close an element that it did not open"},
	{`<!DOCTYPE a [<!ELEMENT a (b,c|d)>]><a/>`, "the group's one separator"},
}

func TestRefusalsNameThePlaceAndTheCause(t *testing.T) {
	for _, r := range refusals {
		if err := refusal(t, r.source); !strings.Contains(err.Error(), r.message) || err.Limit {
			t.Errorf("%q:\n got %v\nwant %s", r.source, err, r.message)
		}
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		label    string
		encoding encoding.Encoding
		text     string
	}{
		{"UTF-8", unicode.UTF8BOM, "é€😀"},
		{"utf8", unicode.UTF8, "é\uFFFD"},
		{"ISO-8859-1", unicode.UTF8BOM, "the mark wins: é"},
		{"UTF-8", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "é€😀"},
		{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "é€😀"},
		{"UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "é€😀"},
		{"ISO-8859-1", charmap.ISO8859_1, "é\u0081"},
		{"windows-1252", charmap.Windows1252, "é€’"},
		{"koi8-r", charmap.KOI8R, "России"},
		{"Shift_JIS", japanese.ShiftJIS, "週報"},
		{"iso-2022-jp", japanese.ISO2022JP, "週報"},
	} {
		source := fmt.Sprintf("<?xml version='1.0' encoding='%s'?>\r\n<a>%s</a>", c.label, c.text)
		saved, err := c.encoding.NewEncoder().String(source)
		if err != nil {
			t.Fatal(err)
		}
		if got := parse(t, saved).Value(0); got != c.text {
			t.Errorf("%v: got %q, want %q", c.encoding, got, c.text)
		}
		if got, err := xmldoc.Text([]byte(saved)); got != source || err != nil {
			t.Errorf("%v: Text gives %q, %v", c.encoding, got, err)
		}
	}
}

func TestNamespaces(t *testing.T) {
	d := parse(t, `<a xmlns="u" xmlns:p="v" b=""><p:a p:b="" xml:lang=""/><a xmlns=""><p:a xmlns:p="w"/></a><p:a/><a/></a>`)
	var got []string
	for n := xmldoc.Node(1); n < d.End(0); n++ {
		got = append(got, d.Prefix(n)+"|"+d.LocalName(n)+"|"+d.Namespace(n))
	}
	want := []string{"|a|u", "|b|", "p|a|v", "p|b|v", "xml|lang|http://www.w3.org/XML/1998/namespace", "|a|", "p|a|w", "p|a|v", "|a|u"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if got := maps.Collect(d.Declarations(1)); !maps.Equal(got, map[string]string{"": "u", "p": "v"}) {
		t.Errorf("the root declares %v", got)
	}
}

func TestOutline(t *testing.T) {
	got := parse(t, `<r xmlns:p="u"><a><b/></a><c x="1">text</c><p:a><d><b/></d><b/></p:a></r>`).Outline()
	want := xmldoc.Outline{{1, "r"}, {2, "a"}, {3, "b"}, {3, "d"}, {4, "b"}, {2, "c"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// tower declares entities of which each refers to the one before a number of times, and uses the last.
func tower(bottom string, levels, width int, use string) string {
	dtd := []byte(`<!ENTITY e0 "` + bottom + `">`)
	for i := range levels {
		dtd = fmt.Appendf(dtd, `<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), width))
	}
	return "<!DOCTYPE a [" + string(dtd) + "]>" + fmt.Sprintf(use, fmt.Sprintf("&e%d;", levels))
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }
	sized := func(size int) string { return "<a>" + strings.Repeat("x", size-len("<a></a>")) + "</a>" }
	parse(t, nested(xmldoc.MaxDepth))
	parse(t, sized(xmldoc.MaxSize))

	long := strings.Repeat("x", 1<<20)
	for name, c := range map[string]struct{ source, limit string }{
		"size":                  {sized(xmldoc.MaxSize + 1), "16 MiB"},
		"depth":                 {nested(xmldoc.MaxDepth + 1), "512 levels"},
		"entities in text":      {tower(long[:100], 9, 10, "<a>%s</a>"), "16 MiB"},
		"entities in a value":   {tower(long[:100], 9, 10, "<a b='%s'/>"), "16 MiB"},
		"empty entities":        {tower("", 9, 10, "<a>%s</a>"), "16 MiB"},
		"one entity many times": {tower(long, 1, 16, "<a>%s</a>"), "16 MiB"},
		"a chain of entities":   {tower("x", 64, 1, "<a>%s</a>"), "64 levels"},
		"defaults":              {`<!DOCTYPE a [<!ATTLIST b c CDATA "` + long + `">]><a>` + strings.Repeat("<b/>", 16) + "</a>", "16 MiB"},
		"a content model":       {"<!DOCTYPE a [<!ELEMENT a " + strings.Repeat("(", 1000), "512 levels"},
	} {
		if err := refusal(t, c.source); !err.Limit || !strings.Contains(err.Cause, "limit of "+c.limit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
