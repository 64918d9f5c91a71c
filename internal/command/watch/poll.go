package watch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/nfa/xmldoc"
)

// A poll that finds more than this commits it in parts.
const maxBatchChanges, maxBatchBytes = 2000, 4 << 20

// A poll is one look at a source.
type poll struct {
	*watcher
	source  *followed
	quiet   bool // note what is there, and publish none of it
	skipped int

	// What the next commit stores and publishes.
	changes   map[string]any
	documents []queuedDocument
	bytes     int
}

// An origin is a URL or one file of a folder.
type origin struct {
	address    *url.URL // nil for a file
	name, path string   // of a file, within its folder
}

// documentState is what is kept of an origin. Its JSON is a stored format.
type documentState struct {
	Feed   bool   `json:"feed,omitzero"`
	Digest string `json:"digest,omitempty"` // of the content, unless it is a feed
}

func newPoll(w *watcher, source *followed) *poll {
	return &poll{watcher: w, source: source, quiet: !source.state.Polled && !w.Backlog, changes: map[string]any{}}
}

// read finds what is new in one document.
func (p *poll) read(ctx context.Context, from origin, r io.Reader) error {
	if p.Each == nil {
		return p.readWhole(ctx, from, r)
	}
	selected := false
	for part, err := range stream.Parts(r, p.Each, xmldoc.Mender{}) {
		if err != nil {
			return sourceError{error: err}
		}
		for _, item := range part.Elements {
			selected = true
			if err := p.consider(ctx, from, item); err != nil {
				return err
			}
		}
	}
	// A feed may well be empty now and then, so only its first poll says so.
	if !selected && (from.address == nil || !p.source.state.Polled) {
		p.Notef("%s%s: --each %s selects no element", p.source, from.path, p.Each)
	}
	return nil
}

func (p *poll) readWhole(ctx context.Context, from origin, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, xmldoc.MaxSize+1))
	if err != nil {
		return sourceError{error: err}
	} else if len(data) > xmldoc.MaxSize {
		return sourceError{error: fmt.Errorf("it is over the limit of %d MiB; --each publishes a large file element by element", xmldoc.MaxSize>>20)}
	}
	doc, err := xmldoc.Parse(data)
	if err != nil {
		return sourceError{error: err}
	}
	key := documentKey(p.source.scope, from.path)
	var before documentState
	if err := p.source.store.load(key, &before); err != nil {
		return err
	}
	feed, isFeed := split.AsFeed(doc)
	if !isFeed && before.Feed && from.address != nil {
		return plainFault("the answer is no longer an RSS or Atom feed") // likely an error page
	}
	now := documentState{Feed: isFeed}
	if !isFeed {
		now.Digest = digest(string(data))
	}
	if now != before {
		p.set(key, now)
		if !isFeed {
			return p.found(ctx, from, func() []byte { return data })
		}
	}
	if isFeed && from.address != nil {
		p.entitle(p.source, publicTitle(firstValue(feed.Channel.Own("title")), from.address))
	}
	for _, item := range feed.Items {
		if err := p.consider(ctx, from, item); err != nil {
			return err
		}
	}
	return nil
}

func (p *poll) consider(ctx context.Context, from origin, item split.Element) error {
	id := identity(item)
	isNew, err := p.see(itemKey(p.source.scope, from.path, id))
	if err != nil {
		return err
	}
	// Noted also without --updates, so that adding the flag announces nothing old.
	if updated := updateTime(item); updated != "" {
		isUpdate, err := p.see(itemKey(p.source.scope, from.path, id, updated))
		if err != nil {
			return err
		}
		isNew = isNew || isUpdate && p.Updates
	}
	if !isNew {
		return p.commitIfFull(ctx)
	}
	return p.found(ctx, from, item.Document)
}

// see marks key as seen, and tells whether it was new.
func (p *poll) see(key string) (bool, error) {
	_, seen := p.changes[key]
	if err := p.source.store.load(key, &seen); seen || err != nil {
		return false, err
	}
	p.set(key, true)
	return true, nil
}

func (p *poll) found(ctx context.Context, from origin, document func() []byte) error {
	if p.quiet {
		p.skipped++
	} else {
		p.queue(cmp.Or(from.name, p.source.state.documentName()), document())
	}
	return p.commitIfFull(ctx)
}

func (p *poll) set(key string, value any) { p.changes[key] = value }

func (p *poll) queue(name string, document []byte) {
	p.documents = append(p.documents, queuedDocument{Name: name, Bytes: document})
	p.bytes += len(document)
}

func (p *poll) commitIfFull(ctx context.Context) error {
	if len(p.changes) < maxBatchChanges && p.bytes < maxBatchBytes {
		return ctx.Err()
	}
	return p.commit(ctx)
}

func (p *poll) commit(ctx context.Context) error {
	err := p.announce(ctx, p.source.store, p.changes, p.documents)
	p.changes, p.documents, p.bytes = map[string]any{}, nil, 0
	return err
}
