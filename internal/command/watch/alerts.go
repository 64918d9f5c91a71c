package watch

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/nfa/xmldoc"
)

const (
	maxHeldBytes = 32 << 20
	maxAttempts  = 12  // polls that try for a linked alert, which may be put up after its item
	maxFollowed  = 500 // links in one poll
)

// alerts is a poll's dealings with CAP.
type alerts struct {
	held      []heldAlert
	heldBytes int
	ended     map[string]bool // the keys that some alert of a first poll replaces or cancels

	followed    int
	unreachable []string // hosts
	owesAlerts  bool     // the next poll must read the feed, changed or not
}

// A heldAlert waits for the end of a first poll, which may yet find its cancellation.
type heldAlert struct {
	document queuedDocument
	facts    reading.Facts
	key      string // of the record that notes it as seen
	record   any
}

func (p *poll) hold(a heldAlert) {
	if p.ended == nil {
		p.ended = map[string]bool{}
	}
	for _, key := range a.facts.References {
		p.ended[key] = true
	}
	if a.facts.Cancel || hasExpired(a.facts) {
		p.set(a.key, a.record)
		p.skipped++
		return
	}
	if p.held, p.heldBytes = append(p.held, a), p.heldBytes+len(a.document.Bytes); p.heldBytes > maxHeldBytes {
		p.releaseAlerts()
	}
}

func (p *poll) releaseAlerts() {
	for _, a := range p.held {
		if p.set(a.key, a.record); p.ended[a.facts.Key] {
			p.skipped++
		} else {
			p.queue(a.document)
		}
	}
	p.held, p.heldBytes = nil, 0
}

func hasExpired(facts reading.Facts) bool {
	return !facts.Expires.IsZero() && facts.Expires.Before(time.Now())
}

// alertIn returns nil for a document that is no alert.
func alertIn(document []byte) *reading.Facts {
	if !bytes.Contains(document, []byte("alert")) && !bytes.Contains(document, []byte("cap")) {
		return nil // which saves reading it again
	}
	if doc, err := xmldoc.Parse(document); err == nil {
		if facts, ok := reading.Alert(doc); ok {
			facts.Source = "" // which would keep the whole document in memory
			return &facts
		}
	}
	return nil
}

// capCategories are what a feed of links to alerts gives as its items' categories.
var capCategories = []string{"Geo", "Met", "CBRNE", "Rescue", "Env", "Infra"}

// alertLink returns an item's link if there is a sign that it leads to CAP.
// To try every link would fetch all the articles of every news feed.
func (s *survey) alertLink(item split.Element) string {
	base := ""
	if s.address != nil {
		base = s.address.String()
	}
	for _, e := range slices.Concat(item.Children("link"), item.Children("enclosure"), item.Children("content")) {
		address := e.Attribute("href") + e.Attribute("url") + e.Attribute("src")
		if kind := e.Attribute("type"); strings.Contains(kind, "cap+xml") || strings.Contains(kind, "alerting-protocol") || isDataFile(address) {
			return split.Resolve(e, address, base, nil)
		}
	}
	link := split.Resolve(item, item.Link(), base, nil)
	address, err := url.Parse(link)
	if err != nil || strings.HasPrefix(path.Ext(address.Path), ".htm") {
		return ""
	}
	isCategory := func(e split.Element) bool { return slices.Contains(capCategories, e.Value()+e.Attribute("term")) }
	if isDataFile(link) || hasWord(address.Host+address.RequestURI(), "cap") || slices.ContainsFunc(item.Children("category"), isCategory) ||
		s.address != nil && address.Host == s.address.Host && hasWord(link+" "+base+" "+s.head.Title, "cap", "alert", "alerts", "warning", "warnings") {
		return link
	}
	return ""
}

func isDataFile(link string) bool {
	address, err := url.Parse(link)
	return err == nil && slices.Contains([]string{".xml", ".cap"}, strings.ToLower(path.Ext(address.Path)))
}

// hasWord takes words that are joined by hyphens for one: an article on a price-cap is no alert.
func hasWord(text string, words ...string) bool {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' })
	return slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(words, field) })
}

// bringAlert publishes the alert that an item links to, in the item's place, and remembers the item.
func (s *survey) bringAlert(ctx context.Context, item sighting, m memory, belated bool) {
	tree, data, err := s.fetchAlert(ctx, item.link)
	if err != nil {
		if m.Attempts++; m.Attempts == 1 {
			s.cfg.Notef("%s: an item's link may lead to an alert, and cannot be followed: %v", s.source, err)
		}
	}
	if err == nil || m.Attempts >= maxAttempts || s.address == nil {
		m.Attempts = 0
	}
	s.owesAlerts = s.owesAlerts || m.Attempts > 0
	var facts reading.Facts
	isAlert := false
	if tree != nil && split.Root(tree).Name() != "feed" && split.Root(tree).Name() != "rss" {
		facts, isAlert = reading.Alert(tree)
	}
	switch {
	case isAlert && s.quiet:
		s.skipped-- // it is counted when its fate is known
		s.hold(heldAlert{s.describe(data, tree.Mends(), m), facts, m.slot, m})
		return
	case isAlert && (!belated || !hasExpired(facts)):
		s.queue(s.describe(data, tree.Mends(), m))
	}
	s.set(m.slot, m)
}

// fetchAlert returns an error only if another attempt might do better.
func (s *survey) fetchAlert(ctx context.Context, link string) (tree *xmldoc.Document, data []byte, err error) {
	address, err := parseURL(link)
	if err != nil {
		return nil, nil, nil // there is no link, or none to the web
	}
	if s.followed++; s.followed > maxFollowed {
		return nil, nil, errors.New("this poll has followed too many, and a later one goes on")
	} else if slices.Contains(s.unreachable, address.Host) {
		return nil, nil, errors.New("its server cannot be reached")
	}
	if s.visit == nil { // a file may be anybody's
		s.visit = s.client.Visit(nil)
		s.visit.Public = true
	}
	visit := *s.visit // one link's way is not another's
	answer, err := visit.Get(ctx, address, web.Validators{})
	if errors.Is(err, web.ErrPrivate) || errors.Is(err, web.ErrScheme) {
		s.cfg.Notef("%s: an item's link is not followed: %v", s.source, err)
		return nil, nil, nil
	} else if err != nil {
		s.unreachable = append(s.unreachable, address.Host)
		return nil, nil, err
	}
	defer answer.Close()
	if !answer.OK() {
		return nil, nil, statusFault(answer)
	}
	if data, err = stream.Start(answer); err != nil {
		return nil, nil, err
	}
	mender := charset.Mender(answer.Header.Get("Content-Type"))
	if tree, err = mender.Parse(data); err == nil {
		data, err = charset.Apply(mender, tree, data)
	}
	if err != nil && !bytes.Contains(data, []byte("emergency:cap")) {
		return nil, nil, nil // a web page, most likely
	} else if err != nil {
		return nil, nil, err
	}
	return tree, data, nil
}
