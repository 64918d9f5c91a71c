package split_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/split"
)

func TestAnItemInheritsFromItsFeed(t *testing.T) {
	const dc = ` xmlns:dc="http://purl.org/dc/elements/1.1/"`
	for _, test := range []struct{ source, want string }{
		{`<feed xml:lang="de"><title>T</title><author><name>Eva</name></author><entry/><entry><author>Max</author></entry></feed>`,
			`<feed xml:lang="de"><entry><author><name>Eva</name></author></entry></feed> <feed xml:lang="de"><entry><author>Max</author></entry></feed>`},
		{`<rss><channel><language>de</language><managingEditor>Eva</managingEditor><item/></channel></rss>`,
			`<rss><channel><language>de</language><item xml:lang="de"><author>Eva</author></item></channel></rss>`},
		{`<RDF xmlns="http://purl.org/rss/1.0/"><channel` + dc + `><dc:language>de</dc:language><dc:creator>Eva</dc:creator></channel><item/></RDF>`,
			`<RDF xmlns="http://purl.org/rss/1.0/"><item xml:lang="de"><dc:creator` + dc + `>Eva</dc:creator></item></RDF>`},
		{`<rss><channel><link>https://a.example/b/</link><item><link> /c?d </link><enclosure url="e.mp3"/><comments>3</comments></item></channel></rss>`,
			`<rss><channel><item><link>https://a.example/c?d</link><enclosure url="https://a.example/b/e.mp3"/><comments>3</comments></item></channel></rss>`},
		{`<feed xml:base="/b/"><link rel="self" href="https://secret.example/"/><link href="https://a.example/"/><entry xml:base="c/"><link href="d"/></entry></feed>`,
			`<feed xml:base="/b/"><entry xml:base="c/"><link href="https://a.example/b/c/d"/></entry></feed>`},
		{`<rss><channel><item><link>nowhere</link></item></channel></rss>`, `<rss><channel><item><link>nowhere</link></item></channel></rss>`},
	} {
		doc := parse(t, []byte(test.source))
		var head split.Head
		head.Read(doc)
		var got []string
		for _, item := range split.Items(doc) {
			_, markup, _ := strings.Cut(string(head.Document(item)), "\n")
			got = append(got, strings.TrimSpace(markup))
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestChronology(t *testing.T) {
	unknown := math.NaN()
	for _, test := range []struct {
		times   []float64
		appends bool
		want    string
	}{
		{[]float64{3, 1, 2}, false, "[1 2 0]"},
		{[]float64{2, 2, 1}, true, "[2 1 0]"},
		{[]float64{1, 2, 2}, false, "[0 1 2]"},
		{[]float64{3, unknown, 1}, false, "[2 1 0]"},
		{[]float64{unknown, unknown}, false, "[1 0]"},
		{[]float64{unknown, unknown}, true, "[0 1]"},
	} {
		if got := fmt.Sprint(split.Chronology(test.times, test.appends)); got != test.want {
			t.Errorf("%v, %v: got %s, want %s", test.times, test.appends, got, test.want)
		}
	}
}
