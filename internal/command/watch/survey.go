package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/internal/command/watch/internal/novelty"
	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// maxItems bounds the memory that a server can make a poll take.
const maxItems = 1_000_000

// A survey goes through all the items of one document before any is judged, since
// whether a guid tells items apart, and which is the oldest, shows only in the whole.
type survey struct {
	*poll
	origin
	remembered []memory
	familiar   map[novelty.Mark]bool // these need no document

	first    *xmldoc.Document // the first part
	head     split.Head
	mended   []string
	hasItems bool // of a feed
	items    []sighting
	spool    spool
}

// A memory is what is kept of an item. Its JSON is a stored format.
type memory struct {
	slot string // its key in the store
	novelty.Mark
	Key      string `json:"k,omitempty"` // of an alert; other items go by the end of their slot
	Redated  int64  `json:"r,omitzero"`  // when only its date last changed, in seconds since 1970
	Attempts int    `json:"a,omitzero"`  // that have failed to fetch the alert that it links to
}

// key makes an item's later versions replace the earlier. It is random, because two
// feeds may have the same guids, and anything made from an address could give that away.
func (m memory) key() string { return cmp.Or(m.Key, m.slot[strings.LastIndexByte(m.slot, '/')+1:]) }

// A sighting is an item as this poll finds it.
type sighting struct {
	novelty.Mark
	time      float64
	document  extent // in the spool
	inherited bool   // the first release has seen one like it
	alert     *reading.Facts
	link      string // that may lead to an alert
}

func (p *poll) newSurvey(from origin) (*survey, error) {
	entries, err := p.source.store.scan(markPrefix(p.source.scope, from.path))
	s := &survey{poll: p, origin: from, remembered: make([]memory, len(entries)), familiar: make(map[novelty.Mark]bool, len(entries))}
	s.items = make([]sighting, 0, len(entries))
	for i, e := range entries {
		m := &s.remembered[i]
		m.slot, err = e.Key, cmp.Or(err, p.source.store.decode(e, m))
		entries[i].Value = nil // there may be a million
		s.familiar[m.Mark] = m.Attempts == 0
	}
	return s, err
}

func (s *survey) take(ctx context.Context, parts iter.Seq2[stream.Part, error]) error {
	for part, err := range parts {
		if _, ok := errors.AsType[web.Refusal](err); ok {
			return fetchFault(err)
		} else if err != nil {
			return sourceError{error: err}
		}
		s.first, s.head, s.mended = cmp.Or(s.first, part.Doc), part.Head, part.Doc.Mends()
		if source, remote := s.source.Source.(*urlSource); remote {
			concealAddress(&s.head, source.address, s.address)
		}
		for _, element := range part.Elements {
			if err := s.see(element); err != nil {
				return err
			}
		}
		if s.address != nil && len(s.items) > maxItems {
			return plainFault(fmt.Sprintf("it has more than %d items", maxItems))
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (s *survey) see(e split.Element) (err error) {
	item := sighting{Mark: novelty.MarkOf(e)}
	if e.IsItem() {
		s.hasItems, item.time = true, xpath.Seconds(e.Date())
	}
	if !s.familiar[item.Mark] {
		err = s.prepare(&item, e)
	}
	s.items = append(s.items, item)
	return err
}

// prepare keeps all that it would take to publish an item.
func (s *survey) prepare(item *sighting, e split.Element) (err error) {
	if s.source.state.Inherited {
		if item.inherited, err = s.seenByFirstRelease(s.path, e); err != nil {
			return err
		}
	}
	document := s.head.Document(e)
	if item.alert = alertIn(document); item.alert == nil && e.IsItem() {
		item.link = s.alertLink(e)
	}
	if !s.quiet || item.alert != nil && !hasExpired(*item.alert) {
		item.document, err = s.spool.add(document)
	}
	return err
}

// title is the feed's own, if subscribers may know it.
func (s *survey) title() string {
	if source, remote := s.source.Source.(*urlSource); remote {
		return publicTitle(s.head.Title, source.address)
	}
	return shortTitle(s.head.Title)
}
