package mend_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

// FuzzRead demands that what is mended is XML with the same text, and that nothing else changes.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"<a>&nbsp;</a>", "<rss k='a&b'>R&D\x1b[0m\x92</rss>", "junk<br><!DOCTYPE rss [<!ENTITY e 'a&#38;b'>]><rss>&e;</rss>junk",
		"<!--c--><x:testsuite xmlns:y='u'><y:a z:k=''><z:b xmlns:z='v'/></y:a>&#0;</x:testsuite>",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		strict, strictErr := xmldoc.Parse(data)
		tree, document, err := mend.Read(data)
		if err != nil {
			if strictErr == nil {
				t.Fatalf("only the mender refuses it: %v", err)
			}
			return
		}
		again, err := xmldoc.Parse(document)
		if err != nil || again.Value(0) != tree.Value(0) || strictErr == nil && strict.Value(0) != tree.Value(0) {
			t.Fatalf("it became %q (%v)", document, err)
		}
	})
}

func corpus(t *testing.T, pattern string) map[string][]byte {
	root := shareddata.Path(t, "corpus")
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing is like %s: %v", pattern, err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)] = shareddata.Read(t, "corpus", strings.TrimPrefix(path, root))
	}
	return files
}

func TestUntidyFeedsBecomeXML(t *testing.T) {
	for name, data := range corpus(t, "untidy/*.xml") {
		tree, document, err := mend.Read(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for decoder := xml.NewDecoder(bytes.NewReader(document)); err == nil; {
			_, err = decoder.Token()
		}
		items := bytes.Count(data, []byte("</item>")) + bytes.Count(data, []byte("</entry>"))
		if got := len(split.Items(tree)); !errors.Is(err, io.EOF) || got != items || len(tree.Mends()) == 0 {
			t.Errorf("%s: %d of %d items, mends %q, %v", name, got, items, tree.Mends(), err)
		}
	}
}

func TestTidyDocumentsStayAsTheyAre(t *testing.T) {
	for name, data := range corpus(t, "docs/*/*.xml") {
		if tree, document, err := mend.Read(data); err != nil || !bytes.Equal(document, data) || tree.Mends() != nil {
			t.Errorf("%s has changed (%v)", name, err)
		}
	}
}
