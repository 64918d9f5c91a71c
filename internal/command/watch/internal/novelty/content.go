package novelty

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xmldoc"
)

// A contentReader lists the names, attributes and words of an element, however it is indented.
// Of a feed's item it sets aside what changes with no news in it.
type contentReader struct {
	top             split.Element
	isItem          bool
	words, counters strings.Builder
}

func (r *contentReader) say(words ...string) {
	for _, word := range words {
		r.words.WriteString(word + " ")
	}
}

func (r *contentReader) element(e split.Element) {
	r.say("<" + e.Name())
	for a := range e.Doc.Attributes(e.Node) {
		switch name, value := e.Doc.LocalName(a), e.Doc.Value(a); {
		case r.isItem && (e.Doc.Namespace(a) == threadNamespace || name == "count"):
			r.counters.WriteString(value + " ")
		case r.isItem && (name == "base" || e == r.top && (name == "about" || name == "id")):
		default:
			r.say("@"+name, stableAddress(value))
		}
	}
	for n := range e.Doc.Children(e.Node) {
		switch child := (split.Element{Doc: e.Doc, Node: n}); e.Doc.Kind(n) {
		case xmldoc.TextNode:
			r.text(e.Doc.Value(n))
		case xmldoc.ElementNode:
			if r.isItem && isCounter(child) {
				r.count(child)
			} else if !r.isItem || e != r.top || !isLabel(child, e) {
				r.element(child)
			}
		}
	}
}

const threadNamespace = "http://purl.org/syndication/thread/1.0"

// isLabel reports whether a [Mark] has a field of its own for a child of an item.
func isLabel(child, item split.Element) bool {
	own := child.Namespace() == item.Namespace()
	switch child.Name() {
	case "guid", "id":
		return own
	case "link":
		return own && slices.Contains([]string{"", "alternate"}, child.Attribute("rel")) && child == item.Own("link")[0] ||
			child.Attribute("href") == item.Link()
	case "date":
		return own || strings.HasPrefix(child.Namespace(), "http://purl.org/dc/")
	}
	return slices.Contains([]string{"pubDate", "published", "issued", "updated", "modified", "edited"}, child.Name())
}

// counted are the things that readers do, in the singular. Scores and votes may be the news itself.
var counted = []string{
	"comment", "reply", "replie", "view", "like", "dislike", "upvote", "download", "hit", "play",
	"favorite", "retweet", "boost", "reaction", "seeder", "leecher",
}

func isCounted(word string) bool {
	word = strings.ToLower(strings.Trim(word, "#:()[],.|"))
	return slices.Contains(counted, strings.TrimSuffix(word, "s"))
}

func isNumber(word string) bool {
	word = strings.TrimRight(strings.Trim(word, "()[],.|"), "kKM")
	return word != "" && strings.Trim(word, "0123456789,.") == ""
}

func isCounter(e split.Element) bool {
	name := strings.ToLower(e.Name())
	if slices.Contains([]string{"community", "statistics", "starrating", "hit_parade"}, name) || name == "total" && e.Namespace() == threadNamespace {
		return e.Namespace() != ""
	}
	name = strings.Trim(strings.TrimPrefix(strings.TrimSuffix(name, "count"), "num"), "_-")
	return isCounted(name) && isNumber(e.Value())
}

func (r *contentReader) count(e split.Element) {
	for n := e.Node; n < e.Doc.End(e.Node); n++ {
		if e.Doc.Kind(n) != xmldoc.ElementNode {
			r.counters.WriteString(strings.TrimSpace(e.Doc.Value(n)) + " ")
		}
	}
}

func (r *contentReader) text(text string) {
	if !r.isItem {
		r.say(strings.Fields(text)...)
		return
	}
	words := strings.Fields(withoutMarkup(text))
	hasComments := slices.Contains(words, "Comments:") // so that "Points:" are a forum's, and not a team's
	for i, word := range words {
		var before, after string
		if i > 0 && (strings.HasSuffix(words[i-1], ":") || word[0] == '(') {
			before = words[i-1]
		}
		if i+1 < len(words) && !strings.HasSuffix(words[i+1], ":") {
			after = words[i+1]
		}
		switch {
		case isNumber(word) && (isCounted(before) || isCounted(after) || hasComments && before == "Points:"):
			r.counters.WriteString(word + " ")
		case isCounted(word):
			r.say(strings.ToLower(word[:min(len(word), 4)])) // one reply, two replies
		default:
			r.say(stableAddress(word))
		}
	}
}

// withoutMarkup leaves of HTML its words, its links and the pictures that can be seen.
func withoutMarkup(text string) string {
	if !strings.ContainsAny(text, "<&") {
		return text
	}
	var plain strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(text)); ; {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case kind == html.ErrorToken:
			return plain.String() + raw
		case kind == html.TextToken:
			plain.WriteString(token.Data)
		case token.DataAtom == 0 && kind != html.CommentToken: // as in "expected <green>"
			plain.WriteString(raw)
		default:
			plain.WriteString(" " + target(token) + " ")
		}
	}
}

func target(tag html.Token) (address string) {
	for _, a := range tag.Attr {
		switch {
		case a.Key == "href":
			address = a.Val
		case a.Key == "src":
			address, _, _ = strings.Cut(a.Val, "?") // which defeats caches, or counts readers
		case tag.DataAtom == atom.Img && a.Key == "width" && (a.Val == "0" || a.Val == "1"):
			return ""
		}
	}
	return address
}

var (
	// Parameters that say who is reading, or for how long they may, and not what.
	passingPrefixes = []string{"utm_", "mtm_", "pk_", "mc_", "ns_", "at_", "wt_", "wt.", "_hs", "_ga", "x-amz-", "x-goog-"}
	passingNames    = []string{
		"fbclid", "gclid", "dclid", "msclkid", "yclid", "igshid", "mkt_tok", "xtor", "ocid", "ncid", "cmp", "cmpid", "ito",
		"phpsessid", "jsessionid", "sessionid", "expires", "signature", "key-pair-id",
	}
)

func isPassing(parameter string) bool {
	name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
	return slices.Contains(passingNames, name) || slices.ContainsFunc(passingPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// stableAddress leaves the scheme and the tracking out of a web address. Other text stays as it is.
func stableAddress(text string) string {
	if !strings.HasPrefix(text, "http") && !strings.HasPrefix(text, "/") {
		return text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return text
	}
	u.Scheme, u.Host = "", strings.ToLower(u.Host)
	u.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(u.RawQuery, "&"), isPassing), "&")
	if strings.Contains(u.Fragment, "=") && isPassing(u.Fragment) {
		u.Fragment = ""
	}
	return u.String()
}
