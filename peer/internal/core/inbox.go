package core

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// gapWait is how long a hole that no retry will fill is given to be filled by
	// mail that is still on its way, from a holder that has just come back.
	gapWait = 30 * time.Second
	// Documents that wait their turn in memory are bounded by these. They are not
	// acknowledged, so their publisher sends them again.
	maxEarly      = 4096
	maxEarlyBytes = 64 << 20
	earlyTime     = 2 * time.Minute
	// seenInterval is how often a peer notes on disk that it is in a ring.
	seenInterval = time.Hour
)

// An arrival is a document that has reached its subscriber, by delivery, as mail or both.
type arrival struct {
	envelope wire.Envelope
	sequence uint64
	settled  bool // the publisher will not send what comes before it again
	toAck    bool
	mail     *records.Held
	at       time.Duration
}

// A stream puts one publisher's documents in order, and opens them one at a time.
type stream struct {
	publisher ring.ID
	arrivals  []*arrival // by publication number
	opening   bool
	holeSince time.Duration // 0 if there is no hole, or it may yet be filled
}

type inboxState struct {
	streams    map[ring.ID]*stream
	cursors    map[ring.ID]wire.Cursor // the last document taken from each publisher
	early      int
	earlyBytes int
	seenMS     int64
}

// taken relies on the publication's number, which is signed, so a replay is a
// duplicate whatever sequence number it is sent with.
func (c *Core) taken(id PublicationID) bool { return id.Number <= c.inbox.cursors[id.Publisher].Number }

func (c *Core) receive(a arrival) {
	id, in := a.envelope.ID(), &c.inbox
	if c.taken(id) {
		c.settleArrival(&a, wire.Delivered)
		return
	}
	s := in.streams[id.Publisher]
	if s == nil {
		s = &stream{publisher: id.Publisher}
		in.streams[id.Publisher] = s
	}
	i, known := slices.BinarySearchFunc(s.arrivals, id.Number, func(a *arrival, number uint64) int {
		return cmp.Compare(a.envelope.Number, number)
	})
	full := in.early >= maxEarly || in.earlyBytes >= maxEarlyBytes
	switch {
	case known:
		same := s.arrivals[i]
		c.countEarly(same, -1)
		same.settled, same.toAck, same.mail = same.settled || a.settled, same.toAck || a.toAck, cmp.Or(a.mail, same.mail)
		same.at = c.now
		c.countEarly(same, +1)
	case a.mail != nil || !full || i == 0 && !s.opening && c.follows(s, &a):
		a.at = c.now
		s.arrivals = slices.Insert(s.arrivals, i, &a)
		c.countEarly(&a, +1)
	}
	c.advanceStream(s)
}

// countEarly leaves out mail, whose bytes are the store's.
func (c *Core) countEarly(a *arrival, sign int) {
	if a.mail == nil {
		c.inbox.early += sign
		c.inbox.earlyBytes += sign * len(a.envelope.Body)
	}
}

// follows reports whether there is no hole before a document. A publisher that
// has forgotten this subscriber starts again from 1, so after a long silence a
// number that fits may belong to a new sequence, whose start is still on its way.
func (c *Core) follows(s *stream, a *arrival) bool {
	last := c.inbox.cursors[s.publisher]
	mayBeForgotten := c.wallMS-last.UsedMS > (sentCursorDays-mailKeptDays-2)*dayMS
	return a.sequence == 1 || a.sequence == last.Sequence+1 && (a.settled || !mayBeForgotten)
}

func (c *Core) advanceStream(s *stream) {
	if s.opening {
		return
	}
	if len(s.arrivals) == 0 {
		delete(c.inbox.streams, s.publisher)
		return
	}
	a := s.arrivals[0]
	if !c.follows(s, a) {
		// Only while it vouches for its own id does a peer know that it has all its mail.
		if !a.settled || !c.answersFor(c.id) || c.joining.alone {
			s.holeSince = 0
			return
		}
		if s.holeSince = cmp.Or(s.holeSince, c.now); c.now-s.holeSince < gapWait {
			return
		}
	}
	s.opening, s.holeSince = true, 0
	queries := c.ownQuerySet()
	c.run(job.Job{Kind: job.Open, Envelope: a.envelope, Set: queries}, func(result job.Result) {
		s.opening = false
		// What came for the hole while the job ran goes first after all.
		if s.arrivals[0] == a {
			s.arrivals[0], s.arrivals = nil, s.arrivals[1:]
			c.countEarly(a, -1)
			if !result.Forged {
				c.take(a, queries, result)
			}
		}
		c.advanceStream(s)
	})
}

// take writes a document to the inbox together with the cursor that passes it.
func (c *Core) take(a *arrival, queries *job.QuerySet, result job.Result) {
	id := a.envelope.ID()
	last := c.inbox.cursors[id.Publisher]
	entry := wire.InboxEntry{Publication: id, PublishedMS: a.envelope.PublishedMS, ReceivedMS: c.wallMS}
	missing := max(a.sequence, last.Sequence+1) - last.Sequence - 1
	if result.Problem != nil {
		missing++ // its publisher could read it, and this peer cannot
	}
	if missing > 0 {
		gap := entry
		gap.Gap = &wire.Gap{Missing: int(missing), SinceMS: last.PublishedMS, UntilMS: entry.PublishedMS}
		c.addToInbox(gap, nil, nil)
	}
	cursor := wire.Cursor{Number: id.Number, Sequence: a.sequence, PublishedMS: entry.PublishedMS, UsedMS: c.wallMS}
	c.inbox.cursors[id.Publisher] = cursor
	c.save(receivedPrefix+id.Publisher.String(), wire.Marshal(&cursor))
	c.nameQueries(&entry, queries, result)
	if len(entry.Queries) == 0 {
		c.settleArrival(a, wire.Unwanted)
		return
	}
	entry.Name, entry.Size = a.envelope.Name, len(result.Document)
	c.addToInbox(entry, a.envelope.Body, result.Document)
	c.settleArrival(a, wire.Delivered)
}

func (c *Core) addToInbox(entry wire.InboxEntry, packed, document []byte) {
	index := c.newNumber()
	c.save(InboxKey(index), wire.Marshal(&entry))
	if packed != nil {
		c.save(DocumentKey(index), slices.Clone(packed)) // it is a slice of a larger frame
	}
	c.afterWrite(func() { c.emit(Arrived{index, entry, document}) })
}

// settleArrival tells the publisher, or the mail's holders, once the cursor is on disk.
func (c *Core) settleArrival(a *arrival, outcome wire.Outcome) {
	c.afterWrite(func() {
		if a.toAck {
			c.route(&wire.DeliveryAck{Publication: a.envelope.ID(), Subscriber: c.id, Outcome: outcome})
		}
		if a.mail != nil {
			c.put([]wire.Record{mailTombstone(a.mail)}, func() {})
		}
	})
}

func (c *Core) tickInbox() {
	for _, publisher := range sortedIDs(c.inbox.streams) {
		s := c.inbox.streams[publisher]
		if s.opening {
			continue
		}
		s.arrivals = slices.DeleteFunc(s.arrivals, func(a *arrival) bool {
			abandoned := a.mail == nil && c.now-a.at > earlyTime
			if abandoned {
				c.countEarly(a, -1)
			}
			return abandoned
		})
		c.advanceStream(s)
	}
	if c.inRing() && c.wallMS-c.inbox.seenMS >= seenInterval.Milliseconds() {
		c.noteAbsence()
		c.noteSeen()
	}
}

func (c *Core) noteSeen() {
	if c.inRing() {
		c.inbox.seenMS = c.wallMS
		c.saveClock()
	}
}

// noteAbsence tells a subscriber that was away for longer than mail is kept which period is not covered.
func (c *Core) noteAbsence() {
	in, coveredFrom := &c.inbox, c.wallMS-mailDays*dayMS
	if in.seenMS != 0 && in.seenMS < coveredFrom && len(c.subscribed.byID) > 0 {
		gap := &wire.Gap{SinceMS: in.seenMS, UntilMS: coveredFrom, Away: true}
		c.addToInbox(wire.InboxEntry{ReceivedMS: c.wallMS, Gap: gap}, nil, nil)
	}
}
