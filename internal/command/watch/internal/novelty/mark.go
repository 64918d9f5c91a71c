// Package novelty tells which of a feed's items are new, which have changed, and which were there
// before under another guid or address. In doubt an item is news: a repeat is better than a loss.
package novelty

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"net/url"
	"strconv"
	"strings"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xpath"
)

// A hash is 0 for a text that is empty.
type hash uint64

func hashOf(text string) hash {
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return hash(binary.BigEndian.Uint64(sum[:]))
}

// A Mark is what is remembered of an item. Its JSON is a stored format, and so is what goes into
// each hash: to change that would make every item of every watched feed news.
type Mark struct {
	ID       hash `json:"i,omitzero"`
	Link     hash `json:"l,omitzero"`
	Path     hash `json:"p,omitzero"` // of the link
	Title    hash `json:"t,omitzero"`
	Content  hash `json:"c,omitzero"` // of an item, all but what the other fields have
	Date     hash `json:"d,omitzero"`
	Updated  hash `json:"u,omitzero"`
	Counters hash `json:"n,omitzero"`
}

// MarkOf reads a feed's item, or any other element that is published by itself.
func MarkOf(e split.Element) Mark {
	link, isItem := stableAddress(e.Link()), e.IsItem()
	m := Mark{ID: hashOf(stableAddress(e.ID())), Link: hashOf(link)}
	if u, err := url.Parse(link); err == nil {
		m.Path = hashOf(strings.Trim(u.Path, "/"))
	}
	r := contentReader{isItem: isItem, top: e}
	r.element(e)
	m.Content, m.Counters = hashOf(r.words.String()), hashOf(r.counters.String())
	if isItem {
		m.Title, m.Date, m.Updated = hashOf(e.Title()), instant(e.Date()), instant(UpdateTime(e))
	} else {
		m.Title = hashOf(place(e))
	}
	return m
}

// place names an element by its own name and those around it, as a test is named by its suite.
func place(e split.Element) string {
	names := []string{e.Title()}
	for outer := e; outer.Node > 0; outer.Node = e.Doc.Parent(outer.Node) {
		names = append(names, outer.Attribute("name"), outer.Attribute("classname"))
		if outer != e {
			names = append(names, outer.Attribute("id"))
		}
	}
	return strings.Trim(strings.Join(names, "\x00"), "\x00")
}

// UpdateTime is the text of an item's time of last change, or else of publication.
func UpdateTime(item split.Element) string {
	for _, name := range []string{"updated", "modified", "lastmod", "date", "pubDate", "published"} {
		if text := split.FirstValue(item.Children(name)); text != "" {
			return text
		}
	}
	return ""
}

// instant is the same for all spellings of a time.
func instant(text string) hash {
	if seconds := xpath.Seconds(text); !math.IsNaN(seconds) {
		text = strconv.FormatFloat(seconds, 'f', 3, 64)
	}
	return hashOf(text)
}
