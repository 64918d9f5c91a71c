package web

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var pageStarts = []atom.Atom{atom.Html, atom.Head, atom.Title, atom.Meta, atom.Link}

// Advertised returns the feed that a web page names as its own, or nil.
func Advertised(page []byte, base *url.URL) *url.URL {
	var best string
	bestRank, isPage := 0, false
	for tokens := html.NewTokenizer(bytes.NewReader(page)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			break
		}
		tag := tokens.Token()
		if kind == html.DoctypeToken {
			isPage = strings.HasPrefix(strings.ToLower(tag.Data), "html")
		} else if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		} else if isPage = isPage || slices.Contains(pageStarts, tag.DataAtom); !isPage {
			return nil
		}
		if href := attribute(tag, "href"); tag.DataAtom == atom.Base {
			if other, err := base.Parse(href); err == nil {
				base = other
			}
		} else if r := rank(tag); r > bestRank && href != "" {
			best, bestRank = href, r
		}
	}
	feed, err := base.Parse(best)
	if err != nil || best == "" {
		return nil
	}
	feed.Fragment = ""
	return feed
}

// rank is 0 for a tag that advertises no feed. A site's comments are seldom what is wanted.
func rank(tag html.Token) int {
	if tag.DataAtom != atom.Link || !slices.Contains(strings.Fields(strings.ToLower(attribute(tag, "rel"))), "alternate") {
		return 0
	}
	kind, _, _ := strings.Cut(strings.ToLower(attribute(tag, "type")), ";")
	about := strings.ToLower(attribute(tag, "title") + attribute(tag, "href"))
	switch kind {
	case "application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json":
		if strings.Contains(about, "comments") {
			return 2
		}
		return 3
	case "application/json": // JSON Feed 1.0's, and any API's
		if !strings.Contains(about, "wp-json") {
			return 1
		}
	}
	return 0
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}
