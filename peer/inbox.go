package peer

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/inbox"
)

var (
	lastingInbox = inbox.Limits{
		Handled:   inbox.Amount{Items: 20_000, Bytes: 256 << 20},
		Unhandled: inbox.Amount{Items: 100_000, Bytes: 1 << 30},
	}
	fleetingInbox = inbox.Limits{
		Handled:   inbox.Amount{Items: 20_000, Bytes: 32 << 20},
		Unhandled: lastingInbox.Unhandled,
	}
)

// Inbox lists the entries whose index is above after, oldest first and without
// their documents.
//
// The inbox keeps up to 20,000 handled entries with 256 MiB of documents (32 MiB
// without [Config.Data]), and 100,000 unhandled ones with 1 GiB. Then the oldest
// go, and a [Gap] takes the place of those that were unhandled.
func (p *Peer) Inbox(after uint64) []Notification {
	p.mu.Lock()
	defer p.mu.Unlock()
	return convert(p.inbox.After(after), p.newNotification)
}

// Load returns an entry of the inbox with its document.
func (p *Peer) Load(index uint64) (Notification, error) {
	n, err := p.load(index)
	if n.needsReading && err == nil {
		if tree, err := xmldoc.Parse(n.Document); err == nil {
			n.Reading = reading.Of(tree, nil)
		}
	}
	return n, err
}

func (p *Peer) load(index uint64) (Notification, error) {
	if n, err := p.lookUp(index); err != nil || n.Document != nil || n.Gap != nil {
		return n, err
	}
	// Of many handlers that want one document, the first leaves it in the cache.
	p.loading.Lock()
	defer p.loading.Unlock()
	n, err := p.lookUp(index)
	if err != nil || n.Document != nil {
		return n, err
	}
	n.Document, err = p.readDocument(n)
	if err != nil {
		if _, gone := p.lookUp(index); gone != nil {
			return Notification{}, gone
		}
		return Notification{}, storageError(p.place, fmt.Errorf("entry %d of the inbox: %w", index, err))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inbox.Cache(index, n.Document)
	return n, nil
}

// lookUp includes the document only if it is cached.
func (p *Peer) lookUp(index uint64) (Notification, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left {
		return Notification{}, errLeft
	}
	item := p.inbox.Find(index)
	if item == nil {
		return Notification{}, &Error{Code: CodeNotFound, Message: fmt.Sprint("the inbox has no entry ", index)}
	}
	n := p.newNotification(item)
	n.Document = item.Document
	return n, nil
}

func (p *Peer) readDocument(n Notification) ([]byte, error) {
	packed, err := p.store.Get(core.DocumentKey(n.Index))
	if err != nil {
		return nil, err
	}
	if packed == nil {
		return nil, errors.New("its document is missing")
	}
	return p.unpack(packed, n.Size)
}

// MarkRead sets or clears [Notification.Read]. It is the user's mark, and has no
// bearing on whether an entry is handled.
func (p *Peer) MarkRead(read bool, indexes ...uint64) {
	p.input(func() {
		for _, index := range indexes {
			p.inbox.MarkRead(index, read)
			if item := p.inbox.Find(index); item != nil && item.Entry.Gap == nil {
				p.share(p.roaming.Read, item.Entry.Publication.String(), read, "")
			}
		}
		p.inboxChanged()
	})
}

// Delete removes entries from the inbox, handled or not.
func (p *Peer) Delete(indexes ...uint64) {
	p.input(func() {
		p.inbox.Delete(indexes)
		p.inboxChanged()
	})
}

func (p *Peer) restoreInbox() (err error) {
	limits := lastingInbox
	if p.place.Data == "" {
		limits = fleetingInbox
	}
	p.inbox, err = inbox.Restore(p.store, limits)
	return err
}

func (p *Peer) arrive(o core.Arrived) {
	p.inbox.Add(o.Index, o.Entry, o.Document)
	p.followReadMark(o.Index, &o.Entry)
	for _, id := range o.Entry.Matched {
		if s := cmp.Or(p.subscriptions[id], p.retired[id]); s != nil {
			p.offer(s)
		} else if d := p.dropping[id]; d != nil && !d.retired {
			p.inbox.Abandon(id) // it was cancelled while the entry was being written
		}
	}
	p.inboxChanged()
}

func (p *Peer) inboxChanged() {
	p.writes.wake.raise()
	p.news.add(InboxChanged)
}
