package stream

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	xencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // unless the command line gives another
		panic(err)
	}
	m.Run()
}

type fataler interface{ Fatalf(string, ...any) }

func compile(t fataler, text string) *xpath.Query {
	query, err := xpath.Compile(text, map[string]string{"p": "urn:p"})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return query
}

func documentsOf(t fataler, doc *xmldoc.Document, query *xpath.Query) (documents []string) {
	elements, err := split.Select(doc, query)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for _, element := range elements {
		document := element.Document()
		if _, err := xmldoc.Parse(document); err != nil {
			t.Fatalf("%v in %.300s", err, document)
		}
		// A piece supplies only the declarations that it lacks itself.
		documents = append(documents, strings.Replace(string(document), ` xmlns:wfw="http://wellformedweb.org/CommentAPI/"`, "", 1))
	}
	return documents
}

func elements(r io.Reader, query *xpath.Query) iter.Seq2[split.Element, error] {
	return func(yield func(split.Element, error) bool) {
		for part, err := range Parts(r, query, xmldoc.Mender{}) {
			if err != nil {
				yield(split.Element{}, err)
			}
			for _, element := range part.Elements {
				if !yield(element, nil) {
					return
				}
			}
		}
	}
}

// compareWithWhole cuts data wherever it can be cut, and demands the elements or
// the error that reading it in one piece gives. It returns how many it found.
func compareWithWhole(t fataler, data []byte, text string) (elements, cuts int) {
	query := compile(t, text)
	paths, plain := query.Paths()
	if !plain {
		t.Fatalf("%s is not plain", text)
	}
	var got []string
	var gotErr error
	for doc, err := range pieces(iotest.OneByteReader(bytes.NewReader(data)), paths, xmldoc.Mender{}, 1) {
		if gotErr = err; err == nil {
			got = append(got, documentsOf(t, doc, query)...)
			cuts++
		}
	}
	whole, wantErr := xmldoc.Mender{}.Parse(data)
	if wantErr != nil {
		if bad, ok := errors.AsType[*xmldoc.Error](gotErr); !ok || bad.Error() != wantErr.Error() {
			t.Fatalf("%s of %q:\n got %v\nwant %v", text, data, gotErr, wantErr)
		}
	} else if want := documentsOf(t, whole, query); gotErr != nil || !slices.Equal(got, want) {
		t.Fatalf("%s of %.2000q:\n got %.200q, %v\nwant %.200q", text, data, got, gotErr, want)
	}
	return len(got), cuts - 1
}

const prolog = `<?xml version="1.0"?>
<!-- <a> it's --><!DOCTYPE a SYSTEM "a>.dtd" [
  <!-- "> --><?p <b> ?>
  <!ENTITY e "<b q='>'>é</b>"> <!ATTLIST b d CDATA "]>">
]>
`

func drawElement(t *rapid.T, depth int) string {
	name := rapid.SampledFrom([]string{"a", "b", "c", "p:b"}).Draw(t, "name")
	tag := "<" + name + rapid.SampledFrom([]string{"", " k='/>'", "\r\n k=\"'\"", " xmlns:p='urn:other'"}).Draw(t, "attribute")
	if depth == 0 {
		return tag + "/>"
	}
	var content strings.Builder
	for range rapid.IntRange(0, 4).Draw(t, "children") {
		content.WriteString(rapid.SampledFrom([]string{"", "\n", "é> it's", "&e;", "<![CDATA[</a>]]>", "<!--</b>-->", "<?p </c>?>"}).Draw(t, "text"))
		content.WriteString(drawElement(t, rapid.IntRange(0, depth-1).Draw(t, "depth")))
	}
	return tag + ">" + content.String() + "</" + name + ">"
}

func drawCase(t *rapid.T) (document, path string) {
	document = rapid.SampledFrom([]string{prolog, "<!DOCTYPE a [<!ENTITY e ''>]>"}).Draw(t, "prolog") +
		"<a xmlns:p='urn:p'>" + drawElement(t, 4) + drawElement(t, 4) + drawElement(t, 2) + "</a>\n<!-- end -->"
	path = rapid.StringMatching(`(/a|/\*|a)?(//?(a|b|c|\*|p:b|p:\*)){1,3}( \| //c)?`).Draw(t, "path")
	return document, path
}

func TestPiecesGiveWhatTheWholeGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document, path := drawCase(t)
		compareWithWhole(t, []byte(document), path)
	})
}

func TestPiecesFailWhereTheWholeFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document, path := drawCase(t)
		root := strings.Index(document, "<a xmlns")
		at := rapid.IntRange(root+1, len(document)).Draw(t, "place")
		for at < len(document) && document[at]&0xc0 == 0x80 {
			at++
		}
		mistake := rapid.SampledFrom([]string{"& ", "<", "</x>", "<x>", "<u:x/>", "\xff", "\x01", `"`, "cut short"}).Draw(t, "mistake")
		if mistake == "cut short" {
			document = document[:at]
		} else {
			document = document[:at] + mistake + document[at:]
		}
		compareWithWhole(t, []byte(document), path)
	})
}

func TestEveryKindOfEncoding(t *testing.T) {
	for _, test := range []struct {
		label, text string
		encoding    xencoding.Encoding
	}{
		{"UTF-8", "é😀", unicode.UTF8BOM},
		{"UTF-16", "㹁Ā㸀😀\uFFFD", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}, // the bytes of > astride two characters
		{"UTF-16", "Ā㹁😀", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		{"windows-1251", "привет", charmap.Windows1251},
		{"Shift_JIS", "<![CDATA[ゾ]>]]>", japanese.ShiftJIS}, // ゾ ends in the byte of ]
		{"ISO-2022-JP", "小さな上昇", japanese.ISO2022JP},        // these begin with the byte of >
	} {
		source := fmt.Sprintf("<?xml version='1.0' encoding=%q?><a>%s</a>", test.label, strings.Repeat("<b>"+test.text+"</b>\r\n", 200))
		data, err := test.encoding.NewEncoder().Bytes([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if elements, cuts := compareWithWhole(t, data, "/a/b"); elements != 200 || cuts < 50 {
			t.Errorf("%s: %d elements and %d cuts", test.label, elements, cuts)
		}
	}
}

func TestRealDocuments(t *testing.T) {
	for _, folder := range []string{"docs/atom", "docs/rss1", "docs/rss2", "docs/misc", "untidy"} {
		files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus", folder), "*.xml"))
		if err != nil || len(files) == 0 {
			t.Fatalf("nothing in %s: %v", folder, err)
		}
		for _, file := range files {
			compareWithWhole(t, shareddata.Read(t, "corpus", folder, filepath.Base(file)), "//item | /feed/entry | /*/Class")
		}
	}
}

func TestPiecesAreMendedLikeTheWhole(t *testing.T) {
	item := "<item k='a&b'>R&D &auml; &#27;[1m\x1b[0m\x92<media:x/>&#55357;&#56832;</item>\r\n"
	feed := "Warning<br>\n<?xml version='1.0'?><rss><channel>" + strings.Repeat(item, 100) + "</channel></rss><p>junk"
	if elements, cuts := compareWithWhole(t, []byte(feed), "//item"); elements != 100 || cuts < 20 {
		t.Errorf("%d elements and %d cuts", elements, cuts)
	}
}

func TestWhatIsNotAPlainPath(t *testing.T) {
	for _, text := range []string{"/a[1]", "/a/@b", "/a/..", "/a/.", "/a/text()", "/a/following::b", "/a or /b", "/a * 2", "/", "1", "(/a)[1]", "(/a | /b)/c", "/a | /b[1]", "/a/descendant-or-self::node()"} {
		if _, plain := compile(t, text).Paths(); plain {
			t.Errorf("%s was taken for plain", text)
		}
	}
}

// endless repeats text for ever, and counts what has been read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestALongDocumentIsReadOnlyAsFarAsItIsUsed(t *testing.T) {
	item := "<b>" + strings.Repeat("x", 10_000) + "</b>"
	rest := &endless{text: item}
	want, got := xmldoc.MaxSize/len(item)+100, 0
	for _, err := range elements(io.MultiReader(strings.NewReader("<a>"), rest), compile(t, "/a/b")) {
		if err != nil {
			t.Fatal(err)
		}
		if got++; got == want {
			break
		}
	}
	if ahead := rest.read - got*len(item); got != want || ahead > 4*pieceSize {
		t.Errorf("%d of %d elements, and %d bytes read beyond them", got, want, ahead)
	}
}

func TestALongDocumentIsRefusedWithItsCause(t *testing.T) {
	long := strings.Repeat("x", 4000)
	for _, test := range []struct{ start, repeated, query, want string }{
		{"<a>", "<b/>", "/a/b[1]", "plain path"},
		{"<a><b>", "<c>" + long + "</c>", "/a/b", "over the limit of 16 MiB"},
		{"<a><b>", long, "/a/b", "over the limit of 16 MiB"},
		{"<a>\n<b><br></b>", "<b>" + long + "</b>", "/a/b", "line 2, column 8"},
		{"", "<a>", "/x", "512"},
		{"<a><!--", "<b/>", "/a/b", "over the limit of 16 MiB"},
		{"\x1f\x8b>", long, "/a/b", "a gzip archive"},
	} {
		var last error
		for _, last = range elements(io.MultiReader(strings.NewReader(test.start), &endless{text: test.repeated}), compile(t, test.query)) {
			if last == nil {
				break
			}
		}
		if last == nil || !strings.Contains(last.Error(), test.want) {
			t.Errorf("%s%.10s…: got %v, want %q", test.start, test.repeated, last, test.want)
		}
	}
}

func TestAShortDocumentIsCheckedBeforeItsFirstElement(t *testing.T) {
	source := "<a>" + strings.Repeat("<b/>", pieceSize) + "&</a>"
	for _, err := range elements(strings.NewReader(source), compile(t, "/a/b")) {
		if err == nil {
			t.Fatal("an element came before the error")
		}
		return
	}
	t.Fatal("there was no error")
}

func BenchmarkElements(b *testing.B) {
	feed := string(shareddata.Read(b, "corpus", "docs", "atom", "nws-alerts-index.xml"))
	first, end := strings.Index(feed, "<entry>"), strings.LastIndex(feed, "</feed>")
	long := feed[:first] + strings.Repeat(feed[first:end], 4*xmldoc.MaxSize/(end-first)) + feed[end:]
	b.SetBytes(int64(len(long)))
	for b.Loop() {
		for _, err := range elements(strings.NewReader(long), compile(b, "/feed/entry")) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
