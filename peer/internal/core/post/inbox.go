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

	// seenInterval is how often a peer notes on disk that it is in a ring.
	seenInterval = time.Hour
)

// InboxKey is the key of a wire.InboxEntry.
func InboxKey(index uint64) string { return turn.NumberKey(InboxPrefix, index) }

// DocumentKey is the key of an inbox entry's packed document.
func DocumentKey(index uint64) string { return turn.NumberKey(documentPrefix, index) }

// take writes a document to the inbox together with the cursor that passes it.
func (p *Post) take(a *arrival, opened match.Opened) {
	id := a.envelope.ID()
	last := p.receiving.cursors.byPeer[id.Publisher]
	entry := wire.InboxEntry{Publication: id, PublishedMS: a.envelope.PublishedMS, ReceivedMS: p.t.WallMS()}
	missing := max(a.sequence, last.Sequence+1) - last.Sequence - 1
	if opened.Unreadable {
		missing++
	}
	if missing > 0 {
		gap := entry
		gap.Gap = &wire.Gap{Missing: int(missing), SinceMS: last.PublishedMS, UntilMS: entry.PublishedMS}
		p.addToInbox(gap, nil, nil)
	}
	p.receiving.cursors.set(id.Publisher, wire.Cursor{Number: id.Number, Sequence: a.sequence, PublishedMS: entry.PublishedMS})
	if len(opened.Queries) == 0 {
		p.acknowledge(a, wire.Unwanted)
		return
	}
	entry.Matched, entry.OverBudget, entry.Queries = opened.Matched, opened.OverBudget, opened.Queries
	entry.Name, entry.Size = a.envelope.Name, len(opened.Document)
	p.addToInbox(entry, a.envelope.Body, opened.Document)
	p.acknowledge(a, wire.Delivered)
}

func (p *Post) addToInbox(entry wire.InboxEntry, packed, document []byte) {
	index := p.t.NewNumber()
	p.t.Save(InboxKey(index), wire.Marshal(&entry))
	if packed != nil {
		p.t.Save(DocumentKey(index), slices.Clone(packed)) // it is a slice of a larger frame
	}
	p.t.AfterWrite(func() { p.t.Emit(Arrived{index, entry, document}) })
}

// NoteSeen stores the time, if this peer is in a ring. An absence counts from the last one.
func (p *Post) NoteSeen() {
	if p.ring.InRing() {
		p.t.Memo().SeenMS = p.t.WallMS()
		p.t.SaveMemo()
	}
}

// noteAbsence tells a subscriber that was away for longer than mail is kept which period is not covered.
func (p *Post) noteAbsence() {
	seenMS, coveredFrom := p.t.Memo().SeenMS, p.t.WallMS()-mailDays*turn.DayMS
	if seenMS != 0 && seenMS < coveredFrom && p.matcher.Subscribed() {
		gap := &wire.Gap{SinceMS: seenMS, UntilMS: coveredFrom, Away: true}
		p.addToInbox(wire.InboxEntry{ReceivedMS: p.t.WallMS(), Gap: gap}, nil, nil)
	}
}
