// Package watch polls feeds and folders, and publishes what is new in them.
//
// What a poll finds is marked as seen and put in a queue by one write, and
// leaves the queue once the publisher has stored it. So a crash loses nothing,
// even if the feed has moved on by the next start.
package watch

import (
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
	Data    string        // the folder that keeps what was seen; if empty, nothing is kept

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
	store   *store
	fetches chan struct{} // a semaphore

	publishing sync.Mutex
	queued     uint64 // numbers the documents in the queue
}

func newWatcher(cfg Config, store *store) *watcher {
	return &watcher{Config: cfg, store: store, fetches: make(chan struct{}, maxFetches)}
}

// A sourceError is the source's fault, and does not end the watch.
type sourceError struct {
	error
	retryAfter time.Duration
}

func (e sourceError) Unwrap() error { return e.error }

// Run watches until ctx ends, or until it cannot store or publish.
func Run(ctx context.Context, sources []Source, cfg Config) (err error) {
	store, err := openStore(cfg.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.close()) }()
	w := newWatcher(cfg, store)
	if err = w.publishLeftovers(ctx); err == nil {
		group, ctx := errgroup.WithContext(ctx)
		for _, source := range sources {
			group.Go(func() error { return w.follow(ctx, source) })
		}
		err = group.Wait()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// sourceState is what is kept of a source. Its JSON is a stored format.
type sourceState struct {
	Polled     bool       `json:"polled"` // at least once with success
	Title      string     `json:"title,omitempty"`
	Validators validators `json:"validators,omitzero"`
	NotBefore  time.Time  `json:"notBefore,omitzero"` // from Retry-After

	Failures    int       `json:"failures,omitzero"` // in a row
	FailedSince time.Time `json:"failedSince,omitzero"`
}

// recall returns the scope under which source's state and items are stored, and that state.
func (w *watcher) recall(source Source) (scope string, state sourceState, err error) {
	scope = source.key()
	if w.Each != nil { // another --each makes other items, so it begins with a first poll again
		scope += "\x00" + w.Each.String()
	}
	err = w.store.load(sourceKey(scope), &state)
	return scope, state, err
}

func (w *watcher) follow(ctx context.Context, source Source) error {
	scope, state, err := w.recall(source)
	if err != nil {
		return err
	}
	pause := min(time.Until(state.NotBefore), maxRetryAfter)
	if pause > 0 {
		w.Notef("%s: it asked not to be polled for another %v", source, pause.Round(time.Second))
	}
	for {
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		if pause, err = w.pollOnce(ctx, source, scope, &state); err != nil {
			return err
		}
	}
}

// pollOnce returns the pause until the next poll.
func (w *watcher) pollOnce(ctx context.Context, source Source, scope string, state *sourceState) (time.Duration, error) {
	before := *state
	p := newPoll(w, scope, state)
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
	if status, changed := statusChange(source, before, *state, err); changed {
		p.queue(statusName, status)
	}
	if *state != before {
		p.set(sourceKey(scope), state)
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
