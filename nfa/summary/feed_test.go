package summary

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"regexp"
	"testing"

	"example.com/pathcast/internal/codec/plaintext"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/internal/words"
	"example.com/pathcast/nfa/xmldoc"
)

func feedItems(tb testing.TB) (texts [][]byte, docs []*xmldoc.Document) {
	entries, err := os.ReadDir(shareddata.Path(tb, "feed-bench", "items"))
	if err != nil {
		tb.Fatal(err)
	}
	for _, entry := range entries {
		text := shareddata.Read(tb, "feed-bench", "items", entry.Name())
		texts, docs = append(texts, text), append(docs, parse(tb, string(text)))
	}
	return texts, docs
}

// absentWords returns English words that no text contains.
func absentWords(t *testing.T, texts [][]byte, count int) (absent []string) {
	unpacked, err := gzip.NewReader(bytes.NewReader(shareddata.Read(t, "feed-bench", "keywords.txt.gz")))
	if err != nil {
		t.Fatal(err)
	}
	all, quoted := bytes.ToLower(bytes.Join(texts, nil)), regexp.MustCompile(`'(\w+)'`)
	for lines := bufio.NewScanner(unpacked); len(absent) < count && lines.Scan(); {
		if word := quoted.FindSubmatch(lines.Bytes())[1]; !bytes.Contains(all, word) {
			absent = append(absent, string(word))
		}
	}
	return absent
}

func TestRareWordsAreSeldomPromised(t *testing.T) {
	texts, docs := feedItems(t)
	s := summarise(t, docs...)
	t.Logf("%d items take %d bytes and %d%% of the room; one takes %d bytes",
		len(docs), len(s.Marshal()), 100*s.filled/mostFilled, len(summarise(t, docs[0]).Marshal()))
	if s.filled > mostFilled*3/4 {
		t.Error("the items take too much room")
	}
	absent := absentWords(t, texts, 2000)
	measure := func(state string) {
		for query, most := range map[string]float64{
			"//*[mentions(., '%s')]":             1.5,
			"//*[mentions(., '%s*')]":            15,
			"//*[contains(lower-case(.), '%s')]": 7,
			"//category[. = '%s']":               1,
		} {
			promised := 0
			for _, word := range absent {
				if s.MayMatch(NeedsOf(compile(t, fmt.Sprintf(query, word)))) {
					promised++
				}
			}
			percent := 100 * float64(promised) / float64(len(absent))
			if t.Logf("%s, %s: %.1f%%", state, query, percent); percent > most {
				t.Errorf("want at most %v%%", most)
			}
		}
	}
	measure("with the items")
	fill(t, s)
	measure("full")
}

func TestEveryNodeKeepsItsWords(t *testing.T) {
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		d := parse(t, string(shareddata.Read(t, "corpus", answer.Document)))
		s := summarise(t, d)
		if s.filled == filterBits {
			t.Errorf("the reader gave up on %s", answer.Document)
		}
		for n := range d.End(0) {
			e := edit{filter: s.filter}
			if e.addWords(words.Fold(nil, plaintext.AppendNode(nil, d, n))); e.filled > 0 {
				t.Fatalf("%s: words are missing of %.80q", answer.Document, d.Value(n))
			}
		}
	}
}

func BenchmarkFeedItems(b *testing.B) {
	texts, docs := feedItems(b)
	b.Run("Parse", func(b *testing.B) {
		for b.Loop() {
			for _, text := range texts {
				if _, err := xmldoc.Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("Add", func(b *testing.B) {
		for b.Loop() {
			summarise(b, docs...)
		}
	})
}
