package watch

import (
	"net/mail"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xmldoc"
)

// What these functions return is stored as a hash. Changing it would make every
// item of every watched feed new.

// identity is an item's guid or id, else its link, else its content.
func identity(item split.Element) string {
	for _, id := range []string{
		firstValue(item.Own("guid")), firstValue(item.Own("id")), attribute(item, "about"), attribute(item, "id"),
	} {
		if id != "" {
			return "id " + id
		}
	}
	for _, link := range item.Own("link") {
		address := strings.TrimSpace(link.Doc.Value(link.Node))
		if relation := attribute(link, "rel"); address == "" && (relation == "" || relation == "alternate") {
			address = attribute(link, "href")
		}
		if address != "" {
			return "link " + address
		}
	}
	return "content " + content(item)
}

// content lists the names, attributes and words of an item, however it is indented.
func content(item split.Element) string {
	var words []string
	for n := item.Node; n < item.Doc.End(item.Node); n++ {
		switch item.Doc.Kind(n) {
		case xmldoc.ElementNode:
			words = append(words, "<"+item.Doc.LocalName(n))
		case xmldoc.AttributeNode:
			words = append(words, "@"+item.Doc.LocalName(n), item.Doc.Value(n))
		case xmldoc.TextNode:
			words = append(words, strings.Fields(item.Doc.Value(n))...)
		}
	}
	return strings.Join(words, " ")
}

// updateTime is the time of an item's last change, or else of its publication,
// in one spelling for each instant.
func updateTime(item split.Element) string {
	for _, name := range []string{"updated", "modified", "lastmod", "date", "pubDate", "published"} {
		text := firstValue(item.Children(name))
		instant, err := time.Parse(time.RFC3339, text)
		if err != nil {
			instant, err = mail.ParseDate(text)
		}
		if err == nil {
			return instant.UTC().Format(time.RFC3339Nano)
		} else if text != "" {
			return text
		}
	}
	return ""
}

func firstValue(elements []split.Element) string {
	if len(elements) == 0 {
		return ""
	}
	return strings.TrimSpace(elements[0].Doc.Value(elements[0].Node))
}

func attribute(e split.Element, local string) string {
	for a := range e.Doc.Attributes(e.Node) {
		if e.Doc.LocalName(a) == local {
			return strings.TrimSpace(e.Doc.Value(a))
		}
	}
	return ""
}
