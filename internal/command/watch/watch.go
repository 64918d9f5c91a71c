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
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

const (
	// DefaultEvery is the pause between two polls, unless a feed asks for a longer one.
	DefaultEvery = 5 * time.Minute
	// maxFetches bounds the URLs that are polled at once, and so the memory.
	maxFetches = 8
)

// Config says how sources are watched.
type Config struct {
	Every   time.Duration // the pause between two polls of a source; if 0, see DefaultEvery
	Once    bool          // poll each source once
	Timeout time.Duration // bounds one fetch, body included
	Settle  time.Duration // how long a file must stay unchanged before it is read
	Each    *xpath.Query  // selects the items; if nil, feeds are split and the rest is not
	Backlog bool          // publish all that a source's first poll finds
	Updates bool          // publish an item again whenever its update time changes
	Records *Records      // keep what was seen
	Network string        // names the network that is published to

	Encoding  string      // overrules what documents and their servers say
	UserAgent string      // if not the usual one
	Header    http.Header // for the watched addresses' own servers

	// Join, if set, waits until publishing may begin.
	Join func(context.Context) error
	// Publish returns the publication's id once a crash can no longer lose it. Calls
	// never overlap. An error ends the watch, and the document waits for the next.
	Publish func(context.Context, peer.Document) (id string, err error)
	// Outbox is what the publisher still holds from earlier runs, in order.
	Outbox []Publication
	// Meter, if set, shows how far a file has been split.
	Meter func(name string, r io.Reader, size int64) io.ReadCloser
	// Notef reports progress and trouble.
	Notef func(format string, args ...any)

	network web.Config // for tests
}

// A Publication is a document that the publisher has taken.
type Publication struct{ ID, Name string }

// A Report says how a source is doing. It is for the user of this machine: the
// address and the error may hold a key.
type Report struct {
	Source   Source
	Title    string    // of a feed, once it has been read
	LastPoll time.Time // zero before this run's first has ended
	NextPoll time.Time // zero if there will be none
	Err      error     // of the last poll

	Label, Fault string // all that others may learn of Source and Err
}

// A Watcher polls sources, which may come and go. It is safe for concurrent use.
type Watcher struct {
	cfg     Config
	life    context.Context
	end     context.CancelCauseFunc
	stores  stores
	client  *web.Client
	fetches chan struct{} // a semaphore

	labels, titles roster

	publishing sync.Mutex
	queued     uint64 // numbers the documents in the queue

	changing sync.Mutex // is held by Add and Remove, and by Wait before it returns
	mu       sync.Mutex
	all      []*followed
}

// Start goes on from where the last run stopped, and begins to poll. [Watcher.Wait] must follow.
func Start(ctx context.Context, sources []Source, cfg Config) (*Watcher, error) {
	w, err := open(ctx, sources, cfg)
	if err != nil {
		return nil, err
	}
	for _, f := range w.all {
		w.launch(f)
	}
	return w, nil
}

func open(ctx context.Context, sources []Source, cfg Config) (*Watcher, error) {
	stores, err := cfg.Records.stores(cfg.Network)
	if err != nil {
		return nil, err
	}
	cfg.network.Timeout, cfg.network.UserAgent, cfg.network.Header = cfg.Timeout, cfg.UserAgent, cfg.Header
	w := &Watcher{cfg: cfg, stores: stores, client: web.NewClient(cfg.network), fetches: make(chan struct{}, maxFetches)}
	for _, source := range sources {
		f, err := w.recall(source)
		if err != nil {
			return nil, err
		}
		w.all = append(w.all, f)
	}
	w.assignNames(w.all)
	if err := w.publishLeftovers(ctx); err != nil {
		return nil, err
	}
	w.life, w.end = context.WithCancelCause(ctx)
	return w, nil
}

func (w *Watcher) launch(f *followed) {
	var ctx context.Context
	ctx, f.stop = context.WithCancel(w.life)
	f.stopped = make(chan struct{})
	w.report(f, Report{NextPoll: time.Now()})
	go func() {
		defer close(f.stopped)
		if err := w.follow(ctx, f); err != nil && !errors.Is(err, context.Canceled) {
			w.end(err)
		}
	}()
}

// Wait returns the context's error once that has ended, or why the watcher could not store or
// publish. With [Config.Once] it returns as soon as every source has been polled.
func (w *Watcher) Wait() error {
	if !w.cfg.Once {
		<-w.life.Done()
	}
	w.changing.Lock()
	defer w.changing.Unlock()
	for _, f := range w.all {
		<-f.stopped
	}
	w.client.Close()
	defer w.end(nil)
	return context.Cause(w.life)
}

// Add begins to watch a source, unless it is watched already. The watcher's records must be those
// of one folder. Only what was seen outlasts the run: the list of sources is the caller's to keep.
func (w *Watcher) Add(source Source) error {
	w.changing.Lock()
	defer w.changing.Unlock()
	if err := context.Cause(w.life); err != nil || w.index(source) >= 0 {
		return err
	}
	f, err := w.recall(source)
	if err != nil {
		return err
	}
	w.assignNames([]*followed{f})
	w.launch(f)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.all = append(w.all, f)
	return nil
}

// Remove stops watching a source, and reports whether it was watched. What has been
// queued of it is published first, and what was seen stays seen.
func (w *Watcher) Remove(source Source) bool {
	w.changing.Lock()
	defer w.changing.Unlock()
	i := w.index(source)
	if i < 0 {
		return false
	}
	f := w.all[i]
	f.stop()
	<-f.stopped
	w.labels.rename(f.state.Label, "")
	w.titles.rename(f.state.Name, "")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.all = slices.Delete(w.all, i, i+1)
	return true
}

func (w *Watcher) index(source Source) int {
	return slices.IndexFunc(w.all, func(f *followed) bool { return f.key() == source.key() })
}

// List reports on the sources, in the order in which they came.
func (w *Watcher) List() []Report {
	w.mu.Lock()
	defer w.mu.Unlock()
	reports := make([]Report, len(w.all))
	for i, f := range w.all {
		reports[i] = f.report
	}
	return reports
}

func (w *Watcher) report(f *followed, r Report) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r.Source, r.Title, r.Label = f.Source, f.state.Title, f.label()
	if fault, _ := errors.AsType[sourceError](r.Err); r.Err != nil {
		r.Fault = fault.summary()
	}
	f.report = r
}
