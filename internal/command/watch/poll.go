package watch

import (
	"cmp"
	"context"
	"maps"
	"time"

	"example.com/pathcast/internal/command/web"
)

// A poll that finds more than this commits it in parts.
const maxBatchChanges, maxBatchBytes = 2000, 4 << 20

// A poll is one look at a source.
type poll struct {
	*Watcher
	source  *followed
	visit   *web.Visit
	quiet   bool // note what is there, and publish only alerts that are in force
	skipped int
	maxAge  time.Duration
	alerts

	// What the next commit stores and publishes.
	changes   map[string]any
	documents []queuedDocument
	bytes     int
	// tidy are changes that the next poll would make again, and so need not be stored now.
	tidy map[string]any
}

func newPoll(w *Watcher, source *followed) *poll {
	return &poll{Watcher: w, source: source, quiet: !source.state.Polled && !w.cfg.Backlog, changes: map[string]any{}, tidy: map[string]any{}}
}

func (p *poll) set(key string, value any) { p.changes[key] = value }

func (p *poll) queue(document queuedDocument) {
	p.documents = append(p.documents, document)
	p.bytes += len(document.Bytes)
}

// document names what has been found, and says where it came from.
func (p *poll) document(from origin, title string, bytes []byte, mended []string) queuedDocument {
	return queuedDocument{Name: cmp.Or(from.name, p.source.state.documentName()), Source: title, Bytes: bytes, Mended: mended}
}

func (p *poll) commitIfFull(ctx context.Context) error {
	if len(p.changes) < maxBatchChanges && p.bytes < maxBatchBytes {
		return ctx.Err()
	}
	return cmp.Or(p.commit(), ctx.Err())
}

// commit goes on even if the source is removed meanwhile, since nothing else would empty its queue.
func (p *poll) commit() error {
	err := p.announce(p.life, p.source.store, p.changes, p.documents)
	p.changes, p.documents, p.bytes = map[string]any{}, nil, 0
	return err
}

// finish writes nothing for a poll that has found nothing, but for tidying now and then.
func (p *poll) finish() error {
	if len(p.changes)+len(p.documents) > 0 || len(p.tidy) > 0 && time.Since(p.source.tidied) > tidyEvery {
		maps.Copy(p.changes, p.tidy)
		p.source.tidied, p.source.stored = time.Now(), p.source.state
	}
	return p.commit()
}
