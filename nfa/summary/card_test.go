package summary

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func needsOf(t *testing.T, query string, args ...any) []Needs {
	return []Needs{NeedsOf(compile(t, fmt.Sprintf(query, args...)))}
}

func TestCardRulesOut(t *testing.T) {
	card := Card(shop(t)[0])
	// Each query matches with the first text, and is ruled out with the second.
	for _, c := range [][3]string{
		{"//%s", "price", "cost"},
		{"/%s", "rss", "item"},
		{"//title[mentions(., '%s')]", "heat pumps", "heat wave"},
		{"meta('source') = '%s'", "shop.xml", "shop"},
		{"//item[@kind = '%s']", "new offer", "new"},
		{"//item[price < %s]", "13", "12.5"},
		{"//item[seconds(pubDate) > seconds('%s')]", "2024-03-01", "2024-03-02"},
	} {
		if !CardMayMatch(card, needsOf(t, c[0], c[1])) || CardMayMatch(card, needsOf(t, c[0], c[2])) {
			t.Errorf("%s should be kept with %s, and ruled out with %s", c[0], c[1], c[2])
		}
	}
	if !CardMayMatch(card, slices.Concat(needsOf(t, "//cost"), needsOf(t, "//price"))) {
		t.Error("one query of two is not enough")
	}
}

func TestCardSeldomPromisesARareWord(t *testing.T) {
	texts, docs := feedItems(t)
	absent, promised, size := absentWords(t, texts, 500), 0, 0
	var needs [][]Needs
	for _, word := range absent {
		needs = append(needs, needsOf(t, "//*[mentions(., '%s')]", word))
	}
	for _, d := range docs {
		card := Card(d)
		size += len(card)
		for _, n := range needs {
			if CardMayMatch(card, n) {
				promised++
			}
		}
	}
	t.Logf("an item's card takes %d bytes; %d of %d words are promised", size/len(docs), promised, len(docs)*len(absent))
	if promised > len(docs)*len(absent)/2000 || size/len(docs) > 500 {
		t.Error("want at most one in 2,000, and 500 bytes")
	}
}

func TestCardThatSaysNothingRulesNothingOut(t *testing.T) {
	var words strings.Builder
	for i := range maxCardFacts {
		fmt.Fprintf(&words, "w%d ", i)
	}
	absent, card := needsOf(t, "//cost"), Card(shop(t)[0])
	if wordy := Card(parse(t, "<a>"+words.String()+"</a>")); len(wordy) > 0 || !CardMayMatch(wordy, absent) {
		t.Errorf("a document of too many words has a card of %d bytes", len(wordy))
	}
	for end := range card {
		if !CardMayMatch(card[:end], absent) {
			t.Errorf("a card that is cut after %d bytes is believed", end)
		}
	}
}
