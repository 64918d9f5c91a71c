package sim

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// This file is all that the checker knows of what peers store, and under which keys.

const (
	recordPrefix       = core.StatePrefix + "record/"
	commitmentPrefix   = core.StatePrefix + "sending/"
	outboxPrefix       = core.StatePrefix + "outbox/"
	subscriptionPrefix = core.StatePrefix + "subscription/"
	takenPrefix        = core.StatePrefix + "taken/"
	documentPrefix     = "document/"
	keptPrefix         = "kept/"
)

func numberKey(prefix string, number uint64) string { return fmt.Sprintf("%s%016x", prefix, number) }

func recordKey(r *record) string { return recordPrefix + r.key.String() + r.id.String() }

// written takes a write that has reached a disk, and the values that it
// replaced. Commitments and the inbox come first, as they may explain what
// becomes of a record.
func (c *checker) written(n *node, entries []core.Entry, replaced [][]byte) {
	for _, entry := range entries {
		if tag, ok := keptTag(entry.Key); ok {
			c.readKept(n, tag, entry.Value)
		}
		if entry.Value == nil {
			continue
		}
		if digits, ok := strings.CutPrefix(entry.Key, outboxPrefix); ok {
			c.readOutgoing(n, digits, entry.Value)
		}
	}
	for _, entry := range entries {
		if entry.Value == nil {
			continue
		}
		if number, ok := strings.CutPrefix(entry.Key, commitmentPrefix); ok {
			c.readCommitment(n, number, entry.Value)
		} else if index, ok := strings.CutPrefix(entry.Key, core.InboxPrefix); ok {
			c.readInboxEntry(n, entry.Value, n.disk.values[documentPrefix+index])
		}
	}
	for i, entry := range entries {
		if strings.HasPrefix(entry.Key, recordPrefix) {
			c.readRecord(n, entry.Value, replaced[i])
		}
	}
}

func (c *checker) decode(n *node, value []byte, into wire.Message) bool {
	err := wire.Unmarshal(value, into)
	if err != nil {
		c.violate("%v wrote an unreadable %T: %v", n, into, err)
	}
	return err == nil
}

func (c *checker) readKept(n *node, tag wire.Tag, value []byte) {
	var kept wire.Kept
	switch p := c.byTag[tag]; {
	case p == nil:
		c.violate("%v keeps a document that nobody published", n)
	case value == nil:
		c.documentDropped(n, p)
	case c.decode(n, value, &kept) && p.document.is(kept.Envelope.Body):
		c.documentWritten(n, p)
	}
}

func (c *checker) readOutgoing(n *node, digits string, value []byte) {
	number, _ := strconv.ParseUint(digits, 16, 64)
	var outgoing wire.Outgoing
	if p := c.byID[core.PublicationID{Publisher: n.id, Number: number}]; p != nil && c.decode(n, value, &outgoing) {
		p.stampMS = outgoing.Envelope.PublishedMS
		p.postdated = p.postdated || !n.process.hearsHub() && p.stampMS > c.world.date().UnixMilli()+int64(minute)
	}
}

func (c *checker) readCommitment(n *node, digits string, value []byte) {
	number, _ := strconv.ParseUint(digits, 16, 64)
	var commitment wire.Commitment
	if p := c.byID[core.PublicationID{Publisher: n.id, Number: number}]; p != nil && c.decode(n, value, &commitment) {
		c.committed(p, commitment.Addressed)
	}
}

func (c *checker) readInboxEntry(n *node, value, packed []byte) {
	var entry wire.InboxEntry
	switch {
	case !c.decode(n, value, &entry):
	case entry.Gap != nil:
		c.gapReported(n, &entry)
	default:
		c.arrived(n, &entry, packed)
	}
}

func (c *checker) readRecord(n *node, value, replaced []byte) {
	var stored wire.Record
	if value != nil && c.decode(n, value, &stored) {
		c.recordWritten(n, c.records.named(nameOf(&stored)), versionOf(&stored))
	} else if replaced != nil && c.decode(n, replaced, &stored) {
		c.recordDropped(n, c.records.named(nameOf(&stored)))
	}
}

// rereadRecords follows a change that the world made to a disk, for which no peer is to blame.
func (c *checker) rereadRecords(n *node) {
	for r := range c.records.in(ring.Whole()) {
		held := r.on(n)
		if held == nil {
			continue
		}
		var stored wire.Record
		if wire.Unmarshal(n.disk.values[recordKey(r)], &stored) == nil {
			*held = replica{n, versionOf(&stored), span{c.world.now, never}}
		} else {
			held.until = min(held.until, c.world.now)
		}
	}
}

func keptTag(key string) (tag wire.Tag, ok bool) {
	digits, ok := strings.CutPrefix(key, keptPrefix)
	if !ok {
		return 0, false
	}
	number, _ := strconv.ParseUint(digits[len(digits)/2:], 16, 64)
	return wire.Tag(number), true
}

// keptKeys returns where each document of the history is.
func (d *disk) keptKeys() map[wire.Tag]string {
	keys := map[wire.Tag]string{}
	for key := range d.values {
		if tag, ok := keptTag(key); ok {
			keys[tag] = key
		}
	}
	return keys
}

// hasGivenUp reports whether the peer has noted a document as missing.
func (d *disk) hasGivenUp(p *publication) bool {
	var taken wire.Taken
	return wire.Unmarshal(d.values[numberKey(takenPrefix+p.id.Publisher.String(), p.id.Number)], &taken) == nil && taken.Missed
}

func (d *disk) hasInOutbox(p *publication) bool {
	return d.values[numberKey(outboxPrefix, p.id.Number)] != nil
}

// hasSubscription reports whether one of the peer's own is stored, and not as cancelled.
func (d *disk) hasSubscription(s *subscription) bool {
	var stored wire.OwnSubscription
	return wire.Unmarshal(d.values[numberKey(subscriptionPrefix, uint64(s.id))], &stored) == nil && !stored.Cancelled
}

// waysTo returns, for each state at which a query is stored, the keys of the states at which a publish stops.
func waysTo(query *xpath.Query, lookAhead int) (ways [][]ring.ID) {
	planned, _ := automaton.Ways(query, lookAhead)
	for _, one := range planned {
		var way []ring.ID
		for _, state := range one.Stations {
			way = append(way, wire.StateKey(state))
		}
		ways = append(ways, way)
	}
	return ways
}

// recordsOf names the records by which a publish finds a subscription: the
// transitions, which others share, and its own.
func recordsOf(subscriber ring.ID, id core.SubscriptionID, ways [][]ring.ID) (shared, own []recordName) {
	ownID := ring.Hash(binary.BigEndian.AppendUint64(subscriber[:], uint64(id)))
	for _, way := range ways {
		for i, next := range way[1:] {
			shared = append(shared, recordName{way[i], next})
		}
		own = append(own, recordName{way[len(way)-1], ownID})
	}
	return shared, own
}

func mailName(d *debt) recordName { return recordName{d.subscriber.id, d.publication.id.Hash()} }
