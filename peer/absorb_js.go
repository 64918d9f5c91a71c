package peer

import (
	"context"
	"fmt"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/inbox"
	"example.com/pathcast/peer/internal/wire"
)

// One write of Absorb has at most about this many documents, and bytes of them.
const (
	absorbedItems = 100
	absorbedBytes = 4 << 20
)

// Absorb moves the inbox of another identity of this browser into this peer's, with its read marks.
// A document that both have is kept once. Subscribe to the other's queries first, and its
// notifications become those of the new subscriptions.
func (p *Peer) Absorb(ctx context.Context, other *Peer) error {
	for {
		items := other.oldestItems()
		if len(items) == 0 {
			return other.flush()
		}
		documents := make([][]byte, len(items))
		for i, item := range items {
			var err error
			if documents[i], err = other.store.Get(core.DocumentKey(item.Index)); err != nil {
				return storageError(other.place, fmt.Errorf("entry %d of the inbox: %w", item.Index, err))
			}
		}
		last, read := p.adopt(items, documents)
		// Only what is safe here goes from there.
		if err := p.await(ctx, func() bool { return last == 0 || len(p.inbox.After(last-1)) > 0 }); err != nil {
			return err
		}
		p.MarkRead(true, read...)
		other.Delete(convert(items, func(item inbox.Item) uint64 { return item.Index })...)
	}
}

func (p *Peer) oldestItems() (items []inbox.Item) {
	p.input(func() {
		size := 0
		for _, item := range p.inbox.After(0) {
			if items, size = append(items, *item), size+item.Entry.Size; len(items) == absorbedItems || size >= absorbedBytes {
				break
			}
		}
	})
	return items
}

// adopt returns the last index that it has given out, and those that are to be marked as read.
func (p *Peer) adopt(items []inbox.Item, documents [][]byte) (last uint64, read []uint64) {
	last = ^uint64(0) // which a peer that has left never reaches
	p.input(func() {
		had, subscriptions := map[wire.PublicationID]bool{}, map[string]uint64{}
		for _, item := range p.inbox.After(0) {
			had[item.Entry.Publication] = had[item.Entry.Publication] || item.Entry.Gap == nil
		}
		for id, s := range p.subscriptions {
			subscriptions[s.query.Text] = id
		}
		last = 0
		for i, item := range items {
			if entry := item.Entry; entry.Gap != nil || !had[entry.Publication] {
				entry.State = item.State
				own := convert(entry.Queries, func(text string) uint64 { return subscriptions[text] })
				matched := min(len(entry.Matched), len(own))
				entry.Matched, entry.OverBudget = own[:matched], own[matched:]
				if last = p.core.Adopt(entry, documents[i]); item.Read {
					read = append(read, last)
				}
			}
		}
	})
	return last, read
}
