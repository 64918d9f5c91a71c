package plaintext

import (
	"strings"
	"testing"

	"example.com/pathcast/nfa/xmldoc"
)

func TestOf(t *testing.T) {
	for given, want := range map[string]string{
		"  Bridge\n\tshut ": "Bridge shut",
		"Mayor&#8217;s plan for AT&amp;T&nbsp;mast &#x1F525;":      "Mayor’s plan for AT&T mast 🔥",
		"R&D, salt&notes, a &amp b, &unknown; &":                   "R&D, salt&notes, a & b, &unknown; &",
		"&lt;b&gt; is bold":                                        "<b> is bold",
		"<p>One</p><P>two<br/>three</P>":                           "One two three",
		"un<b>believ</b>able":                                      "unbelievable",
		`<a href="https://example.org/world?a>b">Read</a> on`:      "Read on",
		`<a href=https://example.org/world>Read</a>`:               "Read",
		`<img alt = 'it"s > 1' src="x">Photo`:                      "Photo",
		`Cut short <a href="https://example.org/wor`:               "Cut short",
		"a<script>if (x<y) z('</p>')</SCRIPT>b<style>p{}</style>c": "a b c",
		"Cut short <style>p { color:":                              "Cut short",
		"The <script> tag and the <script> element":                "The tag and the element",
		"a<!-- <p>no</p> -->b<!-->c":                               "abc",
		"<!DOCTYPE html><o:p>Word</o:p><my-card>x</my-card>":       "Word x",
		"Vec<String> for 1 < 2 and 3<4, x<y":                       "Vec<String> for 1 < 2 and 3<4, x<y",
		"Ann <ann@example.org> at <https://example.org/>":          "Ann <ann@example.org> at <https://example.org/>",
		"if a<b then c=3":                                          "if a<b then c=3",
		"<":                                                        "<",
	} {
		if got := Of(given); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

func TestOfNodeReadsElementsAsMarkup(t *testing.T) {
	d, err := xmldoc.Parse([]byte(`<entry id="no"><title>A &amp;amp; B</title><content><p>un<b>believ</b>able</p><!--no--><p>news</p><script>no();</script></content><code>7</code><style>Modern</style></entry>`))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := OfNode(d, 0), "A & B unbelievable news 7 Modern"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Were any of these read again from each "<" or "&", the test would not end.
func TestUnfinishedMarkupIsReadOnce(t *testing.T) {
	for _, piece := range []string{"<a ", "<a b=", "<x y", "<script>", "&a", "&#"} {
		text := strings.Repeat(piece, 1<<18)
		if got := Of(text); len(got) > len(text) {
			t.Errorf("%q grew to %d bytes", piece, len(got))
		}
	}
}
