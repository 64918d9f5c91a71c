// Package watch polls feeds and folders, and publishes what is new in them.
//
// What a poll finds is marked as seen and put in a queue by one write, and
// leaves the queue once the publisher has stored it. So a crash loses nothing,
// even if the feed has moved on by the next start.
package watch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xpath"
)

const (
	maxFetches = 8 // at once
	// Errors stretch the pause between polls up to this, unless it is longer anyway.
	maxBackOff = time.Hour
)

// Config says how sources are watched.
type Config struct {
	Every   time.Duration // the pause between two polls of a source
	Timeout time.Duration // bounds one fetch, body included
	Settle  time.Duration // how long a file must stay unchanged before it is read
	Each    *xpath.Query  // selects the items; if nil, feeds are split and the rest is not
	Backlog bool          // publish what a source's first poll finds
	Updates bool          // publish an item again when its update time changes
	Records *Records      // keep what was seen
	Network string        // names the network that is published to

	// Join, if set, waits until publishing may begin.
	Join func(context.Context) error
	// Publish returns the publication's id once a crash can no longer lose it. Calls
	// never overlap. An error ends the watch, and the document waits for the next.
	Publish func(ctx context.Context, name string, document []byte) (id string, err error)
	// Outbox is what the publisher still holds from earlier runs, in order.
	Outbox []Publication
	// Meter, if set, shows how far a file has been split.
	Meter func(name string, r io.Reader, size int64) io.ReadCloser
	// Notef reports progress and trouble.
	Notef func(format string, args ...any)
}

// A Publication is a document that the publisher has taken.
type Publication struct{ ID, Name string }

type watcher struct {
	Config
	stores  stores
	fetches chan struct{} // a semaphore

	labels, titles roster

	publishing sync.Mutex
	queued     uint64 // numbers the documents in the queue
}

// Run watches until ctx ends, whose error it returns, or until it cannot store or publish.
func Run(ctx context.Context, sources []Source, cfg Config) error {
	w, all, err := start(ctx, sources, cfg)
	if err == nil {
		group, ctx := errgroup.WithContext(ctx)
		for _, f := range all {
			group.Go(func() error { return w.follow(ctx, f) })
		}
		err = group.Wait()
	}
	return cmp.Or(ctx.Err(), err)
}

// start goes on from where the last run stopped.
func start(ctx context.Context, sources []Source, cfg Config) (*watcher, []*followed, error) {
	stores, err := cfg.Records.stores(cfg.Network)
	if err != nil {
		return nil, nil, err
	}
	w := &watcher{Config: cfg, stores: stores, fetches: make(chan struct{}, maxFetches)}
	all := make([]*followed, len(sources))
	for i, source := range sources {
		if all[i], err = w.recall(source); err != nil {
			return nil, nil, err
		}
	}
	w.assignNames(all)
	return w, all, w.publishLeftovers(ctx, all)
}

// A followed source is one that is being watched.
type followed struct {
	Source
	store         store
	scope         string // under which its state and items are stored
	state, stored sourceState
}

// sourceState is what is kept of a source. Its JSON is a stored format.
type sourceState struct {
	Polled     bool       `json:"polled"` // at least once with success
	Title      string     `json:"title,omitempty"`
	Label      string     `json:"label,omitempty"` // its host or folderLabel, numbered
	Name       string     `json:"name,omitempty"`  // its title, numbered
	Validators validators `json:"validators,omitzero"`
	NotBefore  time.Time  `json:"notBefore,omitzero"` // from Retry-After

	Failures    int       `json:"failures,omitzero"` // in a row
	FailedSince time.Time `json:"failedSince,omitzero"`
}

// documentName is what a URL's documents are published as.
func (s sourceState) documentName() string { return cmp.Or(s.Name, s.Label) }

func scopeOf(source Source, each *xpath.Query) string {
	if each != nil { // another --each makes other items, so it begins with a first poll again
		return source.key() + "\x00" + each.String()
	}
	return source.key()
}

func (w *watcher) recall(source Source) (*followed, error) {
	scope := scopeOf(source, w.Each)
	f := &followed{Source: source, scope: scope, store: w.stores.of(scope)}
	err := f.store.load(sourceKey(f.scope), &f.stored)
	f.state = f.stored
	return f, err
}

func (w *watcher) follow(ctx context.Context, source *followed) (err error) {
	pause := min(time.Until(source.state.NotBefore), maxRetryAfter)
	if pause > 0 {
		w.Notef("%s: it asked not to be polled for another %v", source, pause.Round(time.Second))
	}
	for {
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		if pause, err = w.pollOnce(ctx, source); err != nil {
			return err
		}
	}
}

// pollOnce returns the pause until the next poll.
func (w *watcher) pollOnce(ctx context.Context, source *followed) (time.Duration, error) {
	state, before := &source.state, source.stored
	p := newPoll(w, source)
	err := source.poll(ctx, p)
	fault, failed := errors.AsType[sourceError](err)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	} else if err != nil && !failed {
		return 0, err
	}

	pause := w.Every
	if failed {
		state.Failures++
		if state.Failures == 1 {
			state.FailedSince = time.Now()
		}
		if fault.retryAfter > 0 {
			state.NotBefore = time.Now().Add(fault.retryAfter)
		}
		pause = max(backOff(w.Every, state.Failures), fault.retryAfter)
		w.Notef("%s: %v; next try in %v", source, err, pause.Round(time.Millisecond))
	} else {
		state.Polled, state.Failures, state.FailedSince, state.NotBefore = true, 0, time.Time{}, time.Time{}
		if before.Failures > 0 {
			w.Notef("%s: works again", source)
		}
	}
	if status, changed := statusChange(before, *state, fault); changed {
		p.queue(statusName, status.document())
	}
	if *state != before {
		p.set(sourceKey(source.scope), state)
		source.stored = *state
	}
	if err := p.commit(ctx); err != nil {
		return 0, err
	}
	if p.quiet && !failed {
		w.Notef("%s: first poll, skipped %s (--backlog publishes what a first poll finds)", source, terminal.Count(p.skipped, "item"))
	}
	return pause, nil
}

func backOff(every time.Duration, failures int) time.Duration {
	pause := every
	for ; failures > 1 && pause < maxBackOff; failures-- {
		pause = min(2*pause, maxBackOff)
	}
	return pause
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
