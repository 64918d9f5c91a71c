package watch

import "context"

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
func (w *watcher) publishLeftovers(ctx context.Context) error {
	documents, err := w.store.leftovers()
	if err != nil {
		return err
	}
	return w.publish(ctx, documents)
}

// publish goes one document at a time, so that a crash can repeat at most one.
func (w *watcher) publish(ctx context.Context, documents []queuedDocument) error {
	for _, document := range documents {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.Publish(ctx, document.Name, document.Bytes); err != nil {
			return err
		}
		if err := w.store.write(map[string]any{document.key: nil}); err != nil {
			return err
		}
	}
	return nil
}
