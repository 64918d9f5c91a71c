package post

import (
	"cmp"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	sentPrefix     = turn.StatePrefix + "sent/"     // + subscriber: wire.Cursor
	receivedPrefix = turn.StatePrefix + "received/" // + publisher: wire.Cursor
	takenPrefix    = turn.StatePrefix + "taken/"    // + publisher + number: wire.Taken

	// A publisher forgets a subscriber well before the subscriber forgets it, so a
	// forgotten sequence starts again from 1 and is never taken for a gap.
	sentCursorDays     = 60
	receivedCursorDays = 180
	// takenDays outlasts a document in history, and its mail.
	takenDays = wire.KeptDays + 2
	maxTaken  = 500_000
)

// cursors are the last document that went between this peer and each other, in one direction.
type cursors struct {
	t      *turn.Turn
	prefix string
	byPeer map[ring.ID]wire.Cursor
}

func newCursors(t *turn.Turn, prefix string) cursors {
	return cursors{t, prefix, map[ring.ID]wire.Cursor{}}
}

func (c cursors) set(peer ring.ID, cursor wire.Cursor) {
	cursor.UsedMS = c.t.WallMS()
	c.store(peer, cursor)
}

func (c cursors) store(peer ring.ID, cursor wire.Cursor) {
	c.byPeer[peer] = cursor
	c.t.Save(c.prefix+peer.String(), wire.Marshal(&cursor))
}

func (c cursors) restore(stored turn.Stored) error {
	return stored.EachOfPeer(c.prefix, func(peer ring.ID, value []byte) error {
		var cursor wire.Cursor
		err := wire.Unmarshal(value, &cursor)
		if cursor.Floor == 0 { // format 1 took documents in the order of their numbers, and listed none
			cursor.Floor = cursor.Number
		}
		c.byPeer[peer] = cursor
		return err
	})
}

func (c cursors) forgetIdle(days int64, inUse func(ring.ID) bool) {
	for id, cursor := range c.byPeer {
		if c.t.SureMS()-cursor.UsedMS > days*turn.DayMS && !inUse(id) {
			delete(c.byPeer, id)
			c.t.Erase(c.prefix + id.String())
		}
	}
}

// The ledger is which documents this peer has had. It lists each for as long as
// it can come from history, so the test for a repeat rests on no order and no
// clock. Older ones lie at or below the floor of their publisher's cursor.
type ledger struct {
	cursors
	byTag  map[wire.Tag]wire.Taken
	byName map[wire.Handle][]wire.Tag // those that are in the inbox, oldest first
}

// takenKey puts a publisher's documents side by side, so that a write of many changes few pages.
func takenKey(id wire.PublicationID) string {
	return turn.NumberKey(takenPrefix+id.Publisher.String(), id.Number)
}

func (l ledger) restore(stored turn.Stored) error {
	var shown []wire.Tag
	err := cmp.Or(l.cursors.restore(stored), stored.Each(takenPrefix, func(_ string, value []byte) error {
		var taken wire.Taken
		err := wire.Unmarshal(value, &taken)
		if l.byTag[taken.Publication.Tag()] = taken; taken.Shown != nil {
			shown = append(shown, taken.Publication.Tag())
		}
		return err
	}))
	sorting.Stable(shown, func(a, b wire.Tag) int {
		return cmp.Compare(l.byTag[a].Shown.Label.OrderUS, l.byTag[b].Shown.Label.OrderUS)
	})
	for _, tag := range shown {
		l.index(tag, l.byTag[tag].Shown)
	}
	return err
}

// passed reports whether a document was taken or given up.
func (l ledger) passed(id wire.PublicationID) bool {
	_, listed := l.byTag[id.Tag()]
	return listed || id.Number <= l.byPeer[id.Publisher].Floor
}

func (l ledger) has(id wire.PublicationID) bool { return l.passed(id) && !l.byTag[id.Tag()].Missed }

// hasDocument is has, where a floor says nothing of a document that is kept for longer than those above it were listed.
func (l ledger) hasDocument(e *wire.Envelope) bool {
	return l.hasTag(e.ID().Tag()) || l.has(e.ID()) && e.Facts.KeepMS <= keptDays*turn.DayMS
}

func (l ledger) hasTag(tag wire.Tag) bool {
	taken, listed := l.byTag[tag]
	return listed && !taken.Missed
}

// note lists a document, and stores its publisher's cursor with it.
func (l ledger) note(taken wire.Taken, cursor wire.Cursor) {
	taken.AtMS = l.t.WallMS()
	l.save(taken)
	cursor.Floor = max(cursor.Floor, 1)
	l.set(taken.Publication.Publisher, cursor)
	if len(l.byTag) > maxTaken {
		var times []int64
		for _, taken := range l.byTag {
			times = append(times, taken.AtMS)
		}
		slices.Sort(times)
		l.forget(func(taken *wire.Taken) bool { return taken.AtMS <= times[maxTaken/10] })
	}
}

func (l ledger) save(taken wire.Taken) {
	tag := taken.Publication.Tag()
	if l.byTag[tag].Shown == nil && taken.Shown != nil {
		l.index(tag, taken.Shown)
	}
	l.byTag[tag] = taken
	l.t.Save(takenKey(taken.Publication), wire.Marshal(&taken))
}

func (l ledger) forget(doomed func(*wire.Taken) bool) {
	for tag, taken := range l.byTag {
		if !doomed(&taken) {
			continue
		}
		if taken.Shown != nil {
			l.unindex(tag, taken.Shown)
		}
		delete(l.byTag, tag)
		l.t.Erase(takenKey(taken.Publication))
		if cursor := l.byPeer[taken.Publication.Publisher]; cursor.Floor < taken.Publication.Number {
			cursor.Floor = taken.Publication.Number
			l.store(taken.Publication.Publisher, cursor)
		}
	}
}

// A place is where a document stands among those that its publisher has addressed to this peer.
type place struct{ sequence, after uint64 }

// hole returns how many documents before a place this peer has no word of.
func (l ledger) hole(publisher ring.ID, at place) int {
	cursor := l.byPeer[publisher]
	missing := int(at.sequence) - int(cursor.Sequence) - 1
	// One that the sequence has gone past was counted in a gap then.
	counted := missing < 0 && at.after < cursor.Number
	if at.after != 0 && !counted && !l.passed(wire.PublicationID{Publisher: publisher, Number: at.after}) {
		return max(missing, 1)
	}
	return max(missing, 0)
}

// passHole is hole, for a peer that goes on without those documents.
func (l ledger) passHole(publisher ring.ID, at place) int {
	missing := l.hole(publisher, at)
	if before := (wire.PublicationID{Publisher: publisher, Number: at.after}); missing > 0 && at.after != 0 && !l.passed(before) {
		l.note(wire.Taken{Publication: before, Missed: true}, l.byPeer[publisher])
	}
	return missing
}

// advanced returns a cursor that has reached a place. A publisher that has
// forgotten this peer, or was put back from a backup, goes on from a lower one.
func advanced(cursor wire.Cursor, at place, publishedMS int64) wire.Cursor {
	if at.sequence > cursor.Sequence || publishedMS > cursor.PublishedMS {
		cursor.Sequence, cursor.PublishedMS = at.sequence, publishedMS
	}
	return cursor
}
