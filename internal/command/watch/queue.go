package watch

import (
	"context"
	"encoding/json"
	"errors"
)

// A queuedDocument has been marked as seen, and is not yet with the publisher.
type queuedDocument struct {
	key   string
	Name  string `json:"name"`
	Bytes []byte `json:"bytes"`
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
	if len(changes) == 0 {
		return nil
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
func (w *watcher) publishLeftovers(ctx context.Context) error {
	var documents []queuedDocument
	changes := map[string]any{}
	err := errors.Join(
		w.store.scan(queuePrefix, func(key string, value []byte) error {
			documents = append(documents, queuedDocument{key: key})
			return json.Unmarshal(value, &documents[len(documents)-1])
		}),
		w.store.scan(handedPrefix, func(key string, _ []byte) error {
			changes[key] = nil // unless it is still in the outbox
			return nil
		}),
	)
	if err != nil {
		return err
	}
	for i, publication := range w.Outbox {
		_, noted := changes[handedPrefix+publication.ID]
		if !noted && i == len(w.Outbox)-1 && len(documents) > 0 && documents[0].Name == publication.Name {
			changes[documents[0].key], documents = nil, documents[1:]
		}
		changes[handedPrefix+publication.ID] = true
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
		if w.Data != "" {
			changes[handedPrefix+id] = true
		}
		if err := w.store.write(changes); err != nil {
			return err
		}
	}
	return nil
}
