package post

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// InboxPrefix starts the keys of the inbox's entries, which sort in order of arrival.
	InboxPrefix    = "inbox/"
	documentPrefix = "document/"

	// keptDays is how long documents are promised to wait.
	keptDays = 7
	// seenInterval is how often a peer notes on disk that it is in a ring.
	seenInterval = time.Hour
)

// InboxKey is the key of a wire.InboxEntry.
func InboxKey(index uint64) string { return turn.NumberKey(InboxPrefix, index) }

// DocumentKey is the key of an inbox entry's packed document.
func DocumentKey(index uint64) string { return turn.NumberKey(documentPrefix, index) }

// take writes a document to the inbox together with the ledger's entry for it.
// Its place is nil if it was found in history, and nothing says that it was sent.
func (p *Post) take(envelope *wire.Envelope, at *place, waited bool, opened match.Opened) wire.Outcome {
	id := envelope.ID()
	if p.ledger.has(id) { // it came both ways at once
		if at != nil {
			p.passRepeat(id, *at)
		}
		return wire.Delivered
	}
	cursor := p.ledger.byPeer[id.Publisher]
	entry := wire.InboxEntry{Publication: id, PublishedMS: envelope.PublishedMS, ReceivedMS: p.t.WallMS()}
	missing := 0
	if opened.Unreadable {
		missing++
	}
	if at != nil {
		missing += p.ledger.passHole(id.Publisher, *at)
	}
	if missing > 0 {
		gap := entry
		gap.Gap = &wire.Gap{Missing: missing, SinceMS: min(cursor.PublishedMS, entry.PublishedMS), UntilMS: entry.PublishedMS}
		p.addToInbox(gap, nil, nil)
	}
	// A lower number alone proves nothing: the publisher's store may have been put back from a backup.
	entry.Late = at == nil || p.ledger.passed(id) || id.Number < cursor.Number && (waited || cursor.Overtook || entry.PublishedMS < min(cursor.PublishedMS, cursor.UsedMS))
	cursor.Overtook = cursor.Overtook || at == nil || missing > 0
	if at != nil {
		cursor = advanced(cursor, *at, entry.PublishedMS)
	}
	cursor.Number = max(cursor.Number, id.Number)
	p.ledger.note(id, false, cursor)
	if len(opened.Queries) == 0 {
		return wire.Unwanted
	}
	entry.Matched, entry.OverBudget, entry.Queries = opened.Matched, opened.OverBudget, opened.Queries
	entry.Name, entry.Size = envelope.Name, len(opened.Document)
	p.addToInbox(entry, envelope.Body, opened.Document)
	return wire.Delivered
}

// passRepeat learns the place of a document that this peer has had.
func (p *Post) passRepeat(id wire.PublicationID, at place) {
	if cursor := p.ledger.byPeer[id.Publisher]; at.sequence == cursor.Sequence+1 {
		p.ledger.set(id.Publisher, advanced(cursor, at, cursor.PublishedMS))
	}
}

// Adopt adds an entry from another inbox of this user's, as if its document had come here.
func (p *Post) Adopt(entry wire.InboxEntry, packed []byte) (index uint64) {
	if id := entry.Publication; entry.Gap == nil && !p.ledger.has(id) {
		p.ledger.note(id, false, p.ledger.byPeer[id.Publisher])
	}
	return p.addToInbox(entry, packed, nil)
}

func (p *Post) addToInbox(entry wire.InboxEntry, packed, document []byte) uint64 {
	index := p.t.NewNumber()
	p.t.Save(InboxKey(index), wire.Marshal(&entry))
	if packed != nil {
		p.t.Save(DocumentKey(index), slices.Clone(packed)) // it is a slice of a larger frame
	}
	p.t.AfterWrite(func() { p.t.Emit(Arrived{index, entry, document}) })
	return index
}

// NoteSeen stores the time, if this peer is in a ring. An absence counts from the last one.
func (p *Post) NoteSeen() {
	if p.ring.InRing() {
		p.t.Memo().SeenMS = max(p.t.Memo().SeenMS, p.t.SureMS())
		p.t.SaveMemo()
	}
}

// noteAbsence tells a subscriber that was away for longer than documents are kept which period is not covered.
func (p *Post) noteAbsence() {
	seenMS, coveredFrom := p.t.Memo().SeenMS, p.t.SureMS()-keptDays*turn.DayMS
	if seenMS != 0 && seenMS < coveredFrom && p.matcher.Subscribed() {
		gap := &wire.Gap{SinceMS: seenMS, UntilMS: coveredFrom, Away: true}
		p.addToInbox(wire.InboxEntry{ReceivedMS: p.t.WallMS(), Gap: gap}, nil, nil)
	}
}
