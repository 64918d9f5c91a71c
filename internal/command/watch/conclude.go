package watch

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/command/watch/internal/novelty"
)

// An item with a guid whose date alone changes again within this time is stamped at each fetch.
const restampWindow = 6 * time.Hour

// conclude queues what is news, oldest first, and remembers every item.
func (s *survey) conclude(ctx context.Context) error {
	now, then := make([]novelty.Mark, len(s.items)), make([]novelty.Mark, len(s.remembered))
	for i, item := range s.items {
		now[i] = item.Mark
	}
	for j, m := range s.remembered {
		then[j] = m.Mark
	}
	s.familiar = nil
	verdicts := novelty.Judge(now, then)
	superseded := s.supersededRecords()
	for _, i := range s.order(verdicts) {
		item, verdict := s.items[i], verdicts[i]
		var err error
		switch {
		case verdict.Change == novelty.Twin:
		case verdict.Change != novelty.New:
			err = s.revisit(ctx, item, verdict)
		case item.inherited && !superseded[oldIdentity(item.Mark)]:
			m := s.newMemory(item)
			s.set(m.slot, m)
		default:
			err = s.announceItem(ctx, item, s.newMemory(item))
		}
		if err = cmp.Or(err, s.commitIfFull(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// order leaves elements that are not a feed's items in the order of the document.
func (s *survey) order(verdicts []novelty.Verdict) []int {
	times := make([]float64, len(s.items))
	for i, item := range s.items {
		times[i] = item.time
	}
	isNew := func(v novelty.Verdict) bool { return v.Change == novelty.New }
	grewAtTheEnd := slices.IndexFunc(verdicts, isNew) > 0 && isNew(verdicts[len(verdicts)-1])
	return split.Chronology(times, grewAtTheEnd || !s.hasItems)
}

func (s *survey) newMemory(item sighting) memory {
	m := memory{slot: markPrefix(s.source.scope, s.path) + strings.ToLower(rand.Text()[:16]), Mark: item.Mark}
	if item.alert != nil && strings.Contains(item.alert.Key, ",") { // with its sender, it is unique
		m.Key = item.alert.Key
	}
	return m
}

func (s *survey) revisit(ctx context.Context, item sighting, verdict novelty.Verdict) error {
	was := s.remembered[verdict.Was]
	m, isNews := was, verdict.Change == novelty.Edited || s.cfg.Updates && item.Updated != was.Updated
	m.Mark = item.Mark
	if verdict.Change == novelty.Redated {
		isNews = isNews || item.ID == 0 || time.Since(time.Unix(was.Redated, 0)) > restampWindow
		m.Redated = time.Now().Unix()
	}
	switch {
	case isNews:
		return s.announceItem(ctx, item, m)
	case m.Attempts > 0:
		s.bringAlert(ctx, item, m, true)
	case m != was:
		s.tidy[m.slot] = m
	}
	return nil
}

func (s *survey) announceItem(ctx context.Context, item sighting, m memory) error {
	bytes, err := s.spool.read(item.document)
	if err != nil {
		return err
	}
	document := s.describe(bytes, s.mended, m)
	switch {
	case s.quiet && item.alert != nil:
		s.hold(heldAlert{document, *item.alert, m.slot, m})
		return nil
	case s.quiet:
		s.skipped++
	default:
		s.queue(document)
	}
	m.Attempts = 0
	s.bringAlert(ctx, item, m, false)
	return nil
}

func (s *survey) describe(bytes []byte, mended []string, m memory) queuedDocument {
	document := s.document(s.origin, s.title(), bytes, mended)
	if document.Key = m.key(); document.Source == "" && s.address != nil {
		document.Source = s.source.label()
	}
	return document
}
