package core

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// What the core stores, by key. Numbers are 16 hexadecimal digits and ids 32.
// Every release must read all of these as they are.
const (
	// StatePrefix starts the keys that New must be given.
	StatePrefix = "core/"

	clockKey           = StatePrefix + "clock"         // wire.Clock
	commitmentPrefix   = StatePrefix + "sending/"      // + publication: wire.Commitment
	outgoingPrefix     = StatePrefix + "outbox/"       // + publication: wire.Outgoing
	receivedPrefix     = StatePrefix + "received/"     // + publisher: wire.Cursor
	recordPrefix       = StatePrefix + "record/"       // + key + id: wire.Record
	sentPrefix         = StatePrefix + "sent/"         // + subscriber: wire.Cursor
	subscriptionPrefix = StatePrefix + "subscription/" // + number: wire.OwnSubscription

	// InboxPrefix starts the keys of the inbox's entries, which sort in order of arrival.
	InboxPrefix    = "inbox/"
	documentPrefix = "document/"
)

// InboxKey is the key of a wire.InboxEntry.
func InboxKey(index uint64) string { return numberKey(InboxPrefix, index) }

// DocumentKey is the key of an inbox entry's packed document.
func DocumentKey(index uint64) string { return numberKey(documentPrefix, index) }

func numberKey(prefix string, number uint64) string { return fmt.Sprintf("%s%016x", prefix, number) }

func recordKey(r *wire.Record) string { return recordPrefix + r.Key.String() + r.ID.String() }

func (c *Core) saveClock() {
	c.save(clockKey, wire.Marshal(&wire.Clock{LastNumber: c.lastNumber, SeenMS: c.inbox.seenMS, Host: c.host}))
}

// restore relies on the order of keys: a publication comes before its commitment.
func (c *Core) restore(stored []Entry) error {
	for _, entry := range stored {
		if err := c.restoreEntry(entry); err != nil {
			return fmt.Errorf("the stored value %q is damaged: %w", entry.Key, err)
		}
	}
	c.holding.inherited = c.holding.store.Len() > 0
	c.leavesChanged()
	for _, held := range c.holding.store.At(c.id) {
		c.collectMail(held)
	}
	return nil
}

func (c *Core) restoreEntry(entry Entry) error {
	cut := strings.LastIndexByte(entry.Key, '/') + 1
	prefix, name := entry.Key[:cut], entry.Key[cut:]
	switch prefix {
	case StatePrefix:
		var clock wire.Clock
		err := wire.Unmarshal(entry.Value, &clock)
		c.lastNumber, c.inbox.seenMS, c.host = clock.LastNumber, clock.SeenMS, clock.Host
		return err
	case recordPrefix:
		var r wire.Record
		err := wire.Unmarshal(entry.Value, &r)
		if held := c.holding.store.Merge(r); held != nil {
			c.meetOwnerOf(held)
		}
		return err
	case receivedPrefix:
		return restoreCursor(c.inbox.cursors, name, entry.Value)
	case sentPrefix:
		return restoreCursor(c.delivering.cursors, name, entry.Value)
	}
	number, err := strconv.ParseUint(name, 16, 64)
	if err != nil {
		return err
	}
	switch prefix {
	case subscriptionPrefix:
		return c.restoreSubscription(SubscriptionID(number), entry.Value)
	case outgoingPrefix:
		return c.restoreOutgoing(entry.Value)
	case commitmentPrefix:
		return c.restoreCommitment(number, entry.Value)
	}
	return nil
}

func restoreCursor(cursors map[ring.ID]wire.Cursor, name string, value []byte) error {
	id, err := hex.DecodeString(name)
	if err != nil || len(id) != len(ring.ID{}) {
		return fmt.Errorf("%q is not a peer's id", name)
	}
	var cursor wire.Cursor
	err = wire.Unmarshal(value, &cursor)
	cursors[ring.ID(id)] = cursor
	return err
}

const (
	sentCursorDays     = 60
	receivedCursorDays = 180
)

// forgetIdleCursors keeps a long-lived peer from remembering every stranger. A
// publisher forgets a subscriber well before the subscriber forgets it, so a
// forgotten sequence starts again from 1 and is never taken for a gap.
func (c *Core) forgetIdleCursors() {
	forget := func(cursors map[ring.ID]wire.Cursor, prefix string, days int64) {
		for id, cursor := range cursors {
			if c.wallMS-cursor.UsedMS > days*dayMS && c.delivering.lanes[id] == nil {
				delete(cursors, id)
				c.erase(prefix + id.String())
			}
		}
	}
	forget(c.delivering.cursors, sentPrefix, sentCursorDays)
	forget(c.inbox.cursors, receivedPrefix, receivedCursorDays)
}
