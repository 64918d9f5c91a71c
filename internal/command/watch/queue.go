package watch

import (
	"cmp"
	"context"
	"slices"

	"example.com/pathcast/peer"
)

// A queuedDocument has been marked as seen, and is not yet with the publisher.
type queuedDocument struct {
	slot   string   // its key in the store
	Name   string   `json:"publicName"`
	Bytes  []byte   `json:"bytes"`
	Key    string   `json:"key,omitempty"`
	Source string   `json:"source,omitempty"`
	Mended []string `json:"mended,omitempty"`
	// The first release wrote this in place of Name. See vet.
	UnvettedName string `json:"name,omitempty"`
}

func (d queuedDocument) forPeer() peer.Document {
	document := peer.Document{Name: d.Name, Bytes: d.Bytes, Key: d.Key, Mended: d.Mended}
	if d.Source != "" {
		document.Meta = map[string]string{"source": d.Source}
	}
	return document
}

// announce stores changes and documents in one write, then publishes the documents.
func (w *Watcher) announce(ctx context.Context, s store, changes map[string]any, documents []queuedDocument) error {
	if len(documents) > 0 {
		w.publishing.Lock()
		defer w.publishing.Unlock()
	}
	for i := range documents {
		w.queued++
		documents[i].slot = queueKey(w.queued)
		changes[documents[i].slot] = documents[i]
	}
	if err := s.write(changes); err != nil {
		return err
	}
	return w.publish(ctx, s, documents)
}

// Settle takes out of the queue what a crash left both there and in outbox.
// It is for whoever empties that outbox without watching these sources.
func (r *Records) Settle(network string, outbox []Publication) error {
	stores, err := r.stores(network)
	if err == nil {
		_, err = settle(stores.inOrder(), outbox)
	}
	return err
}

// A leftover is the queue that an earlier run left in one store.
type leftover struct {
	store
	documents []queuedDocument
	changes   map[string]any
}

// settle returns the queues.
//
// A queue and the publisher's outbox cannot be written together, so a crash
// may leave the first document in both. That shows as a last publication in the
// outbox which was never noted as handed over.
func settle(stores []store, outbox []Publication) ([]leftover, error) {
	all, noted := make([]leftover, len(stores)), map[string]bool{}
	for i, s := range stores {
		documents, err := s.loadQueue()
		handed, scanErr := s.scan(handedPrefix)
		if err := cmp.Or(err, scanErr); err != nil {
			return nil, err
		}
		all[i] = leftover{s, documents, map[string]any{}}
		for _, e := range handed {
			noted[e.Key], all[i].changes[e.Key] = true, nil // unless it is still in the outbox
		}
	}
	first := max(0, slices.IndexFunc(all, func(l leftover) bool { return len(l.documents) > 0 }))
	l := &all[first]
	for i, publication := range outbox {
		doubtful := i == len(outbox)-1 && !noted[handedPrefix+publication.ID]
		if doubtful && len(l.documents) > 0 && cmp.Or(l.documents[0].UnvettedName, l.documents[0].Name) == publication.Name {
			l.changes[l.documents[0].slot], l.documents = nil, l.documents[1:]
		}
		l.changes[handedPrefix+publication.ID] = true
	}
	// The store that takes over the notes is written before the others drop theirs.
	for _, l := range slices.Concat(all[first:], all[:first]) {
		if err := l.write(l.changes); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// publishLeftovers empties the queues, whose numbers can then start again.
func (w *Watcher) publishLeftovers(ctx context.Context) error {
	leftovers, err := settle(w.stores.inOrder(), w.cfg.Outbox)
	if err != nil {
		return err
	}
	for _, l := range leftovers {
		vetted := map[string]any{}
		for i, document := range l.documents {
			if document.UnvettedName != "" {
				l.documents[i] = vet(document, w.all)
				vetted[document.slot] = l.documents[i]
			}
		}
		if err := l.write(vetted); err != nil {
			return err
		}
	}
	if w.cfg.Join != nil { // not sooner: the outbox may empty meanwhile, and take the evidence along
		if err := w.cfg.Join(ctx); err != nil {
			return err
		}
	}
	for _, l := range leftovers {
		if err := w.publish(ctx, l.store, l.documents); err != nil {
			return err
		}
	}
	return nil
}

func (s store) loadQueue() ([]queuedDocument, error) {
	entries, err := s.scan(queuePrefix)
	documents := make([]queuedDocument, len(entries))
	for i, e := range entries {
		documents[i].slot = e.Key
		err = cmp.Or(err, s.decode(e, &documents[i]))
	}
	return documents, err
}

// publish goes one document at a time, so that a crash leaves at most one in doubt.
func (w *Watcher) publish(ctx context.Context, s store, documents []queuedDocument) error {
	for _, document := range documents {
		if err := ctx.Err(); err != nil {
			return err
		}
		id, err := w.cfg.Publish(ctx, document.forPeer())
		if err != nil {
			return err
		}
		changes := map[string]any{document.slot: nil}
		if s.dir != "" {
			changes[handedPrefix+id] = true
		}
		if err := s.write(changes); err != nil {
			return err
		}
	}
	return nil
}
