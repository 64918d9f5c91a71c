package post

import (
	"cmp"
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
	// maxInherited bounds the subscriptions that get a replacement only because they got its original.
	maxInherited = 256
)

// InboxKey is the key of a wire.InboxEntry.
func InboxKey(index uint64) string { return turn.NumberKey(InboxPrefix, index) }

// DocumentKey is the key of an inbox entry's packed document.
func DocumentKey(index uint64) string { return turn.NumberKey(documentPrefix, index) }

// A taking is a document on its way into the inbox.
type taking struct {
	wire.Kept
	at     *place // nil if nothing says that it was sent to this peer
	waited bool
	found  bool // in history, by this peer's queries
	again  bool // it has been taken, and is now wanted for another reason
}

// take writes a document to the inbox together with the ledger's entry for it.
func (p *Post) take(t taking, opened match.Opened) wire.Outcome {
	envelope, id := &t.Envelope, t.Envelope.ID()
	taken, cursor, late := p.ledger.byTag[id.Tag()], p.ledger.byPeer[id.Publisher], t.found
	if p.ledger.hasDocument(envelope) { // it may have come both ways at once
		if t.at != nil {
			p.passRepeat(id, *t.at)
		}
		if cursor = p.ledger.byPeer[id.Publisher]; !t.again {
			return wire.Delivered
		}
	} else {
		// A lower number alone proves nothing: the publisher's store may have been put back from a backup.
		overtaken := id.Number < cursor.Number && (t.waited || cursor.Overtook || envelope.PublishedMS < min(cursor.PublishedMS, cursor.UsedMS))
		overtaken = overtaken || t.waited && id.Number > cursor.Number && envelope.PublishedMS < cursor.PublishedMS // it is from before the backup
		late = t.found && t.at == nil || p.ledger.passed(id) || overtaken
		cursor = p.reach(id, envelope.PublishedMS, t.at, opened.Unreadable)
	}
	taken.Publication, taken.Missed, taken.Newest = id, false, opened.Newest
	if envelope.Facts.KeepMS > 0 {
		taken.Until = wire.LastDay(&envelope.Facts, t.StampUS, true) + 2
	}
	outcome := wire.Unwanted
	if !opened.Unreadable && p.show(&t, &taken, late, opened) {
		outcome = wire.Delivered
	}
	p.ledger.note(taken, cursor)
	p.history.Had(envelope, t.StampUS)
	return outcome
}

// reach reports as a gap what is missing up to a document, and returns its publisher's cursor at it.
func (p *Post) reach(id wire.PublicationID, publishedMS int64, at *place, unreadable bool) wire.Cursor {
	cursor, missing := p.ledger.byPeer[id.Publisher], 0
	if unreadable {
		missing++
	}
	if at != nil {
		missing += p.ledger.passHole(id.Publisher, *at)
	}
	if missing > 0 {
		gap := &wire.Gap{Missing: missing, SinceMS: min(cursor.PublishedMS, publishedMS), UntilMS: publishedMS}
		p.addToInbox(wire.InboxEntry{Publication: id, PublishedMS: publishedMS, Gap: gap}, nil, nil)
	}
	if cursor.Overtook = cursor.Overtook || at == nil || missing > 0; at != nil {
		cursor = advanced(cursor, *at, publishedMS)
	}
	cursor.Number = max(cursor.Number, id.Number)
	return cursor
}

// show adds a document to the inbox if a query wants it, or if it ends one that a query wanted.
func (p *Post) show(t *taking, taken *wire.Taken, late bool, opened match.Opened) bool {
	label := t.Envelope.Label()
	entry := wire.NewInboxEntry(&t.Envelope, p.history.State(&label))
	if entry.State == wire.Erase && label.Effect != wire.Erase {
		return false
	}
	entry.Replaces = slices.Clone(t.Replaces)
	if followed := taken.Shown == nil && p.end(&label, &entry, &opened); !followed && len(opened.Queries) == 0 {
		return false
	}
	entry.Matched, entry.OverBudget, entry.Queries = opened.Matched, opened.OverBudget, opened.Queries
	entry.Size, entry.Reading, entry.Late = len(opened.Document), opened.Reading, late
	if taken.Shown == nil {
		label.References = nil
		taken.Shown = &wire.Shown{Label: label}
	}
	shown := taken.Shown
	shown.Indexes = append(shown.Indexes, p.addToInbox(entry, t.Envelope.Body, opened.Document))
	shown.Subscriptions = slices.Concat(shown.Subscriptions, opened.Matched[:min(len(opened.Matched), maxInherited)], opened.OverBudget[:min(len(opened.OverBudget), 1)])
	if len(p.history.Enders(&label)) > 0 {
		p.pursuit.due[taken.Publication.Tag()] = p.t.ID()
	}
	return true
}

// passRepeat learns the place of a document that this peer has had.
func (p *Post) passRepeat(id wire.PublicationID, at place) {
	if cursor := p.ledger.byPeer[id.Publisher]; at.sequence == cursor.Sequence+1 {
		p.ledger.set(id.Publisher, advanced(cursor, at, cursor.PublishedMS))
	}
}

// Adopt adds an entry from another inbox of this user's, as if its document had come here.
func (p *Post) Adopt(entry wire.InboxEntry, packed []byte) (index uint64) {
	entry.Ends = nil
	index = p.addToInbox(entry, packed, nil)
	if id := entry.Publication; entry.Gap == nil && !p.ledger.has(id) {
		shown := &wire.Shown{Label: entry.Label(), Indexes: []uint64{index}, Subscriptions: entry.Matched, Ended: entry.State}
		p.ledger.note(wire.Taken{Publication: id, Newest: index, Shown: shown}, p.ledger.byPeer[id.Publisher])
	}
	return index
}

func (p *Post) addToInbox(entry wire.InboxEntry, packed, document []byte) (index uint64) {
	index, entry.ReceivedMS = p.t.NewNumber(), cmp.Or(entry.ReceivedMS, p.t.WallMS())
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
		p.addToInbox(wire.InboxEntry{Gap: gap}, nil, nil)
	}
}
