package summary

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/nfa/xmldoc"
)

func shop(t *testing.T) []*xmldoc.Document {
	return []*xmldoc.Document{
		parse(t, `<rss><item id="7" kind="new offer"><title>Heat pumps for cafés</title><price>12.50</price>
			<pubDate>Fri, 01 Mar 2024 10:00:00 GMT</pubDate><about>&lt;p>Quiet &lt;b>electric&lt;/b>ally</about></item></rss>`).
			WithMeta(map[string]string{"source": "shop.xml", "rank": "3"}),
		parse(t, `<rss><item id="9"><title>東京の天気、大阪</title><price> 80 </price><pubDate>2024-03-05</pubDate>
			<about>un<b>believ</b>able</about><sku><x>AB</x><y>CD</y></sku><stock>2</stock></item></rss>`),
	}
}

func TestPruning(t *testing.T) {
	docs := shop(t)
	s := summarise(t, docs...)
	// Each query matches with the first text, and is ruled out with the second.
	for _, c := range [][3]string{
		{"//%s", "price", "cost"},
		{"/%s", "rss", "item"},
		{"//item/%s", "title", "x"},
		{"//*[@%s]", "id", "price"},
		{"//*[local-name() = '%s']", "sku", "isbn"},
		{"count(//%s) > 0", "sku", "isbn"},
		{"//isbn | //%s", "sku", "ean"},
		{"//item[title and (isbn or %s)]", "sku", "ean"},
		{"//item[(title | about)[mentions(., '%s')]]", "CAFES", "cafe"},
		{"//title[mentions(., '%s')]", "heat pumps", "heat wave"},
		{"//about[mentions(., '%s')]", "electrica*", "electron*"},
		{"//about[mentions(., '%s')]", "unbelievable", "unbeliev"},
		{"//b[mentions(., '%s')]", "believ", "belie"},
		{"//text()[mentions(., '%s')]", "able", "believable"},
		{"//title[mentions(., '%s')]", "東京", "京東"},
		{"//title[mentions(., '%s')]", "天気", "気大"},
		{"mentions(meta('source'), '%s')", "shop", "market"},
		{"meta('source') = '%s'", "shop.xml", "shop"},
		{"meta('%s')", "source", "author"},
		{"meta('rank') > %s", "2", "3"},
		{"//item[@kind = '%s']", "new offer", "new"},
		{"//item[%s = 'AB']", "*/x", "*/y"},
		{"//x[text() = '%s']", "AB", "CD"},
		{"//item[sku = '%s']", "ABCD", "AB"},
		{"//item[contains(sku, '%s')]", "ABCD", "CDAB"},
		{"//item[contains-token(@kind, '%s')]", "offer", "order"},
		{"//item[starts-with(title, '%s')]", "Heat p", "Cold p"},
		{"//item[contains(lower-case(normalize-space(title)), '%s')]", "pumps for", "plums for"},
		{"//item[contains(translate(title, 'HÉ', 'hé'), '%s')]", "heat", "heal"},
		{"//item[contains(title, concat('東', '%s'))]", "京", "北"},
		{"//item[price < %s]", "13", "12.5"},
		{"//item[%s <= price]", "80", "80.01"},
		{"//item[number(price) > %s]", "-1", "8 * 10"},
		{"//item[price = %s]", "12.5", "40"},
		{"//item[@id > %s]", "8", "9"},
		{"//item[* > %s]", "79", "80"},
		{"//item[seconds(pubDate) > seconds('%s')]", "2024-03-04", "2024-03-05"},
		{"//pubDate[seconds(.) < seconds('2024-03-02') - %s * 3600]", "13", "14"},
	} {
		for i, want := range []bool{true, false} {
			q := compile(t, fmt.Sprintf(c[0], c[1+i]))
			matched := slices.ContainsFunc(docs, func(d *xmldoc.Document) bool {
				matched, _ := q.Match(d)
				return matched
			})
			if may := s.MayMatch(NeedsOf(q)); matched != want || may != want {
				t.Errorf("%s: Match is %v and MayMatch is %v, want %v", q, matched, may, want)
			}
		}
	}
}

func TestZeroValues(t *testing.T) {
	empty := reopen(t, new(Summary))
	if empty.MayMatch(Needs{}) || !empty.Add(shop(t)[0]) || !empty.MayMatch(Needs{}) {
		t.Error("only an empty summary should rule out a query that needs nothing")
	}
}

func reopen(t *testing.T, s *Summary) *Summary {
	t.Helper()
	data := s.Marshal()
	opened, err := Unmarshal(data)
	if err != nil || len(data) > 32<<10 || !bytes.Equal(opened.Marshal(), data) {
		t.Fatalf("%d bytes did not come back: %v", len(data), err)
	}
	return opened
}

// numbered has a name, a word, a number and a date that no other has.
func numbered(t *testing.T, i int) *xmldoc.Document {
	return parse(t, fmt.Sprintf(`<n%d at="%d-01-01" word="%x">%[1]d</n%[1]d>`, i, 1000+i, mix(1, uint64(i))))
}

// fill returns how many numbered documents there was room for.
func fill(t *testing.T, s *Summary) (count int) {
	for s.Add(numbered(t, count)) {
		count++
	}
	return count
}

func TestFullSummary(t *testing.T) {
	s := new(Summary)
	count := fill(t, s)
	before := s.Marshal()
	if s.Add(numbered(t, count)) || !bytes.Equal(s.Marshal(), before) {
		t.Error("a document that was refused changed the summary")
	}
	again := new(Summary)
	for i := range count {
		if i%100 == 0 {
			again = reopen(t, again)
		}
		again.Add(numbered(t, i))
	}
	if !bytes.Equal(again.Marshal(), before) {
		t.Error("the summary depends on being stored, or on what it refused")
	}
	if count < 4*maxRanges {
		t.Fatalf("%d names are too few to run out of ranges", count)
	}
	s = reopen(t, s)
	for i := range count {
		if q := compile(t, fmt.Sprintf("/n%d[. = %[1]d][seconds(@at) = seconds('%d')]", i, 1000+i)); !s.MayMatch(NeedsOf(q)) {
			t.Fatalf("%s is ruled out", q)
		}
	}
}

func TestDocumentsThatDefySummary(t *testing.T) {
	nest := func(name, text string) string {
		return strings.Repeat("<"+name+"> ", 500) + text + strings.Repeat("</"+name+">", 500)
	}
	var many strings.Builder
	for i := range 50000 {
		fmt.Fprintf(&many, "%x ", mix(1, uint64(i)))
	}
	for name, text := range map[string]string{
		"many words":     "<a>" + many.String() + "</a>",
		"nested inline":  nest("b", strings.Repeat("word ", 20000)),
		"nested styles":  nest("style", strings.Repeat("word ", 20000)),
		"nested numbers": nest("n", strings.Repeat("1", 100000)),
		"nested space":   nest("n", strings.Repeat(" ", 100000)),
	} {
		d := parse(t, text)
		if s := summarise(t, shop(t)...); s.Add(d) || !bytes.Equal(s.Marshal(), summarise(t, shop(t)...).Marshal()) {
			t.Errorf("%s: spoilt a summary of other documents", name)
		}
		s := reopen(t, summarise(t, d))
		for _, query := range []string{"//*[mentions(., 'word')]", "/*[. > 1]", "//n/n", "/a"} {
			q := compile(t, query)
			if matched, _ := q.Match(d); matched && !s.MayMatch(NeedsOf(q)) {
				t.Errorf("%s: %s is ruled out", name, q)
			}
		}
		if s.Add(shop(t)[0]) {
			t.Errorf("%s: its summary took another document", name)
		}
	}
}

func TestUnmarshalRefuses(t *testing.T) {
	good := summarise(t, shop(t)...).Marshal()
	for name, data := range map[string][]byte{
		"nothing":               nil,
		"another version":       append([]byte{version + 1}, good[1:]...),
		"half a range":          good[:12],
		"no filter":             {version, 0},
		"half a gap":            append(slices.Clone(good), 0x80),
		"a bit past the filter": append(slices.Clone(good), 0xff, 0xff, 0x7f),
		"a range twice":         slices.Concat([]byte{version, 2}, good[2:22], good[2:22], []byte{1}),
	} {
		if _, err := Unmarshal(data); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

// A stored summary whose facts were made in another way would hide matches.
func TestFactsChangeOnlyWithTheVersion(t *testing.T) {
	const want = "2 16223351e9eb1025"
	sum := sha256.Sum256(summarise(t, shop(t)...).Marshal())
	if got := fmt.Sprintf("%d %x", version, sum[:8]); got != want {
		t.Errorf("got %q, want %q; if that is meant, raise the version", got, want)
	}
}
