package peer

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/inbox"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Search says which kept documents to find.
type Search struct {
	Queries     []Query   // a document must match one; with none, any does
	Since       time.Time // zero is as far back as history reaches
	All         bool      // also those that are no longer current
	OldestFirst bool
}

var errPartial = &Error{Code: CodePartial, Message: "part of the history could not be asked, since those who have it are away"}

// Search yields the kept documents that match, newest first. They have no Index
// and no Subscriptions, and do not enter the inbox. Members are asked for a page
// at a time, so ending the loop or ctx ends the search.
//
// An error is the last thing that it yields. [CodePartial] follows the hits
// if there may be others that it could not reach.
func (p *Peer) Search(ctx context.Context, s Search) iter.Seq2[Notification, error] {
	return func(yield func(Notification, error) bool) {
		asked, err := p.question(s)
		if err == nil {
			err = p.search(ctx, asked, false, func(hit core.Hit) bool {
				n := p.newHit(hit)
				return yield(n, nil)
			})
		}
		if err != nil {
			yield(Notification{}, err)
		}
	}
}

func (p *Peer) question(s Search) (wire.Search, error) {
	asked := wire.Search{All: s.All, OldestFirst: s.OldestFirst}
	if !s.Since.IsZero() {
		asked.SinceUS = max(s.Since.UnixMicro()+p.clockError().Microseconds(), 0)
	}
	size := 0
	for _, q := range s.Queries {
		query, err := p.compile(q)
		if err != nil {
			return asked, err
		} else if !query.Valid() {
			return asked, overLimit("a query", wire.MaxQuery, "bytes")
		}
		asked.Queries, size = append(asked.Queries, query), size+query.Size()
	}
	if len(asked.Queries) > wire.MaxSearchQueries {
		return asked, overLimit("the search", wire.MaxSearchQueries, "queries")
	} else if size > maxSearchBytes {
		return asked, overLimit("the search", maxSearchBytes>>20, "MiB of queries")
	}
	return asked, nil
}

const maxSearchBytes = 4 << 20

// clockError is what turns a time of this machine into the network's.
func (p *Peer) clockError() (behind time.Duration) {
	p.input(func() { behind = time.UnixMilli(p.core.WallMS()).Sub(p.clock.read()).Round(time.Second) })
	return behind
}

func (p *Peer) newHit(hit core.Hit) Notification {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := p.newNotification(&inbox.Item{Entry: hit.Entry, State: hit.Entry.State})
	n.Subscriptions, n.Document = nil, hit.Document
	return n
}

func (p *Peer) search(ctx context.Context, asked wire.Search, here bool, each func(core.Hit) bool) error {
	var id core.SearchID
	var err error = errLeft
	p.input(func() {
		if id, err = p.core.Search(asked, here); err != nil {
			err = p.refusal(err)
		} else {
			p.answers[id] = nil
		}
	})
	if err != nil {
		return err
	}
	defer p.input(func() {
		p.core.EndSearch(id)
		delete(p.answers, id)
	})
	for {
		page, err := nextAnswer[core.Hits](ctx, p, id)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(page.Hits, func(hit core.Hit) bool { return !each(hit) }):
			return nil
		case page.Partial:
			return errPartial
		case page.Last:
			return nil
		}
		p.input(func() { p.core.More(id) })
	}
}

func (p *Peer) answer(id core.SearchID, o core.Output) {
	if _, awaited := p.answers[id]; awaited {
		p.answers[id] = o
		p.news.add(0)
	}
}

func nextAnswer[T any](ctx context.Context, p *Peer, id core.SearchID) (answer T, err error) {
	err = p.await(ctx, func() (answered bool) {
		answer, answered = p.answers[id].(T)
		p.answers[id] = nil
		return answered
	})
	return answer, waitingFor("the members that hold the history", err)
}

// A Catalogue is what the network's history holds.
type Catalogue struct {
	Kinds   []Kind // the latest first
	Partial bool   // part of the history could not be asked
}

// A Kind is the kept documents with one source, author and root element.
type Kind struct {
	Source string    `json:"source"` // empty if they name none
	Author string    `json:"author"`
	Root   string    `json:"root"`
	Count  int       `json:"count"`
	First  time.Time `json:"first"`
	Last   time.Time `json:"last"`
}

// Catalogue asks the members what is published.
func (p *Peer) Catalogue(ctx context.Context) (Catalogue, error) {
	var id core.SearchID
	p.input(func() {
		id = p.core.Catalogue()
		p.answers[id] = nil
	})
	defer p.input(func() { delete(p.answers, id) })
	answer, err := nextAnswer[core.Catalogued](ctx, p, id)
	names := map[ring.ID]string{}
	p.input(func() {
		if g := p.core.Group(); g != nil {
			for _, m := range g.Members() {
				names[m.Person().ID()] = m.Name
			}
		}
	})
	return Catalogue{Partial: answer.Partial, Kinds: convert(answer.Tallies, func(t wire.Tally) Kind {
		return Kind{
			Source: t.Kind.Source, Author: cmp.Or(names[t.Kind.Author], t.Kind.Author.String()), Root: t.Kind.Root, Count: t.Count,
			First: instant(t.FirstUS / 1000), Last: instant(t.LastUS / 1000),
		}
	})}, err
}
