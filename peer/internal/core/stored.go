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
	c.save(clockKey, wire.Marshal(&wire.Clock{LastNumber: c.lastNumber, SeenMS: c.inbox.seenMS}))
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
		c.lastNumber, c.inbox.seenMS = clock.LastNumber, clock.SeenMS
		return err
	case recordPrefix:
		var r wire.Record
		err := wire.Unmarshal(entry.Value, &r)
		c.holding.store.Merge(r)
		return err
	case receivedPrefix:
		return c.restoreCursor(c.inbox.cursors, receivedCursorDays, entry, name)
	case sentPrefix:
		return c.restoreCursor(c.delivering.cursors, sentCursorDays, entry, name)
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

// A publisher forgets an idle subscriber well before the subscriber forgets it,
// so a forgotten sequence starts again from 1 and is never taken for a gap.
const (
	sentCursorDays     = 60
	receivedCursorDays = 180
)

func (c *Core) restoreCursor(cursors map[ring.ID]wire.Cursor, days int64, entry Entry, name string) error {
	var cursor wire.Cursor
	if err := wire.Unmarshal(entry.Value, &cursor); err != nil {
		return err
	}
	id, err := hex.DecodeString(name)
	if err != nil || len(id) != len(ring.ID{}) {
		return fmt.Errorf("%q is not a peer's id", name)
	}
	if c.wallMS-cursor.UsedMS > days*dayMS {
		c.erase(entry.Key)
	} else {
		cursors[ring.ID(id)] = cursor
	}
	return nil
}
