package watch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/nfa/xpath"
)

const (
	// Errors stretch the pause between polls up to this, unless it is longer anyway.
	maxBackOff    = time.Hour
	maxRetryAfter = 24 * time.Hour
	// Servers often say that all their files, feeds included, keep for a year.
	maxAskedPause = 6 * time.Hour
	// What only saves work, such as a new ETag, is written no more often than this.
	tidyEvery = time.Hour
)

// A followed source is one that is being watched.
type followed struct {
	Source
	store         store
	scope         string // under which its state and items are stored
	state, stored sourceState
	tidied        time.Time // when all that was known was last written
	slowed        bool      // the user has been told of a longer pause

	stop    context.CancelFunc
	stopped chan struct{}
	report  Report // under the watcher's lock
}

// sourceState is what is kept of a source. Its JSON is a stored format.
type sourceState struct {
	Polled bool `json:"polled"` // at least once with success
	// Marks says that its items are remembered by marks. If it was polled
	// before that, it is Inherited, and has the first release's records too.
	Marks     bool `json:"marks,omitzero"`
	Inherited bool `json:"inherited,omitzero"`

	Title      string         `json:"title,omitempty"`
	Label      string         `json:"label,omitempty"` // its host or folderLabel, numbered
	Name       string         `json:"name,omitempty"`  // its title, numbered
	Validators web.Validators `json:"validators,omitzero"`
	NotBefore  time.Time      `json:"notBefore,omitzero"` // from Retry-After
	TTL        time.Duration  `json:"ttl,omitzero"`
	IsSite     bool           `json:"isSite,omitzero"` // its address is a page's, which advertises the feed
	Moved      place          `json:"moved,omitzero"`  // where the feed is, if not at that address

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

func (w *Watcher) recall(source Source) (*followed, error) {
	scope := scopeOf(source, w.cfg.Each)
	f := &followed{Source: source, scope: scope, store: w.stores.of(scope)}
	if f.store.values == nil {
		return nil, errors.New("these records have no folder for that source")
	}
	err := f.store.load(sourceKey(f.scope), &f.stored)
	f.state = f.stored
	if !f.state.Marks { // the feed must be read while it is still as that release saw it
		f.state.Marks, f.state.Inherited, f.state.Validators = true, f.state.Polled, web.Validators{}
	}
	return f, err
}

func (w *Watcher) follow(ctx context.Context, source *followed) error {
	pause := min(time.Until(source.state.NotBefore), maxRetryAfter)
	if pause > 0 {
		w.cfg.Notef("%s: it asked not to be polled for another %v", source, pause.Round(time.Second))
		w.report(source, Report{NextPoll: time.Now().Add(pause)})
		if w.cfg.Once {
			return nil
		}
	}
	for {
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		report, err := w.pollOnce(ctx, source)
		if err != nil {
			return err
		}
		if w.report(source, report); report.NextPoll.IsZero() {
			return nil
		}
		pause = report.NextPoll.Sub(report.LastPoll)
	}
}

// pollOnce returns an error only if the watch must end.
func (w *Watcher) pollOnce(ctx context.Context, source *followed) (Report, error) {
	if _, remote := source.Source.(*urlSource); remote {
		select {
		case w.fetches <- struct{}{}:
			defer func() { <-w.fetches }() // not sooner: what has been found is in memory until it is published
		case <-ctx.Done():
			return Report{}, ctx.Err()
		}
	}
	state, before := &source.state, source.stored
	p := newPoll(w, source)
	err := source.poll(ctx, p)
	fault, failed := errors.AsType[sourceError](err)
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	} else if err != nil && !failed {
		return Report{}, err
	}

	var pause time.Duration
	if failed {
		pause = w.afterFailure(source, fault)
	} else {
		pause = w.afterSuccess(source, p.maxAge)
	}
	p.releaseAlerts()
	if status, changed := statusChange(before, *state, fault); changed {
		p.queue(queuedDocument{Name: statusName, Bytes: status.document(), Source: state.Title})
	}
	if before.Validators = state.Validators; *state != before {
		p.set(sourceKey(source.scope), *state)
	} else if *state != source.stored {
		p.tidy[sourceKey(source.scope)] = *state
	}
	if err := p.finish(); err != nil {
		return Report{}, err
	}
	if p.quiet && !failed {
		w.cfg.Notef("%s: first poll, skipped %s (--backlog publishes all that a first poll finds)", source, terminal.Count(p.skipped, "item"))
	}
	report := Report{LastPoll: time.Now(), Err: err}
	if !fault.gone && !w.cfg.Once {
		report.NextPoll = report.LastPoll.Add(pause)
	}
	return report, nil
}

func (w *Watcher) afterSuccess(source *followed, maxAge time.Duration) (pause time.Duration) {
	state := &source.state
	if state.Failures > 0 {
		w.cfg.Notef("%s: works again", source)
	}
	state.Polled, state.Failures, state.FailedSince, state.NotBefore = true, 0, time.Time{}, time.Time{}
	if w.cfg.Every > 0 || w.cfg.Once {
		return w.cfg.Every
	}
	pause = min(max(DefaultEvery, state.TTL, maxAge), maxAskedPause)
	if pause > DefaultEvery && !source.slowed {
		source.slowed = true
		w.cfg.Notef("%s: next poll in %v, as it asks (--every overrules that)", source, pause)
	}
	return pause
}

func (w *Watcher) afterFailure(source *followed, fault sourceError) (pause time.Duration) {
	state := &source.state
	if state.Failures++; state.Failures == 1 {
		state.FailedSince = time.Now()
	}
	if fault.retryAfter > 0 {
		state.NotBefore = time.Now().Add(fault.retryAfter)
	}
	pause = max(backOff(cmp.Or(w.cfg.Every, DefaultEvery), state.Failures), fault.retryAfter)
	switch {
	case fault.gone:
		state.Failures = max(state.Failures, brokenAfter)
		w.cfg.Notef("%s: %v; polling it has stopped", source, fault)
	case w.cfg.Once:
		w.cfg.Notef("%s: %v", source, fault)
	default:
		w.cfg.Notef("%s: %v; next try in %v", source, fault, pause.Round(time.Millisecond))
	}
	return pause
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
