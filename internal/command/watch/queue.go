package watch

import (
	"cmp"
	"context"
)

// A queuedDocument has been marked as seen, and is not yet with the publisher.
type queuedDocument struct {
	key   string
	Name  string `json:"publicName"`
	Bytes []byte `json:"bytes"`
	// The first release wrote this in place of Name. See vet.
	UnvettedName string `json:"name,omitempty"`
}

// announce stores changes and documents in one write, then publishes the documents.
func (w *watcher) announce(ctx context.Context, changes map[string]any, documents []queuedDocument) error {
	if len(documents) > 0 {
		w.publishing.Lock()
		defer w.publishing.Unlock()
	}
	for i := range documents {
		w.queued++
		documents[i].key = queueKey(w.queued)
		changes[documents[i].key] = documents[i]
	}
	if err := w.store.write(changes); err != nil {
		return err
	}
	return w.publish(ctx, documents)
}

// publishLeftovers empties the queue, whose numbers can then start again.
//
// The queue and the publisher's outbox cannot be written together, so a crash
// may leave the first document in both. That shows as a last publication in the
// outbox which was never noted as handed over.
func (w *watcher) publishLeftovers(ctx context.Context, all []*followed) error {
	documents, err := w.loadQueue()
	if err != nil {
		return err
	}
	handed, err := w.store.scan(handedPrefix)
	if err != nil {
		return err
	}
	changes := map[string]any{}
	for _, e := range handed {
		changes[e.Key] = nil // unless it is still in the outbox
	}
	for i, publication := range w.Outbox {
		_, noted := changes[handedPrefix+publication.ID]
		if !noted && i == len(w.Outbox)-1 && len(documents) > 0 && cmp.Or(documents[0].UnvettedName, documents[0].Name) == publication.Name {
			changes[documents[0].key], documents = nil, documents[1:]
		}
		changes[handedPrefix+publication.ID] = true
	}
	for i, document := range documents {
		if document.UnvettedName != "" {
			documents[i] = vet(document, all)
			changes[document.key] = documents[i]
		}
	}
	if err := w.store.write(changes); err != nil {
		return err
	}
	if w.Join != nil { // not sooner: the outbox may empty meanwhile, and take the evidence along
		if err := w.Join(ctx); err != nil {
			return err
		}
	}
	return w.publish(ctx, documents)
}

func (w *watcher) loadQueue() ([]queuedDocument, error) {
	entries, err := w.store.scan(queuePrefix)
	documents := make([]queuedDocument, len(entries))
	for i, e := range entries {
		documents[i].key = e.Key
		err = cmp.Or(err, w.store.decode(e, &documents[i]))
	}
	return documents, err
}

// publish goes one document at a time, so that a crash leaves at most one in doubt.
func (w *watcher) publish(ctx context.Context, documents []queuedDocument) error {
	for _, document := range documents {
		if err := ctx.Err(); err != nil {
			return err
		}
		id, err := w.Publish(ctx, document.Name, document.Bytes)
		if err != nil {
			return err
		}
		changes := map[string]any{document.key: nil}
		if w.store.dir != "" {
			changes[handedPrefix+id] = true
		}
		if err := w.store.write(changes); err != nil {
			return err
		}
	}
	return nil
}
