package history

import (
	"cmp"
	"math"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	entryPrefix    = turn.StatePrefix + "log/" // + position: wire.LogEntry
	documentPrefix = "kept/"                   // + tag: wire.Kept

	// entryBytes is about what a document takes beside its body, on disk and in memory.
	entryBytes = 512
	maxEntries = 500_000
)

type entry struct {
	wire.LogEntry
	position uint64
	onDisk   bool
}

func (e *entry) mark() wire.Mark { return wire.Mark{Run: e.Run, Position: e.position} }
func (e *entry) bytes() int64    { return int64(e.Size) + entryBytes }

// The log is this peer's documents, in the order in which it got them. Only their entries are in memory.
type log struct {
	t        *turn.Turn
	room     int64
	run      uint64
	last     uint64
	entries  []*entry
	byTag    map[wire.Tag]*entry
	bytes    int64
	oldestUS int64
	// droppedUS is the newest document that went for want of room.
	droppedUS int64
}

func newLog(t *turn.Turn, room int64) *log {
	return &log{t: t, room: room, run: t.Random().Uint64(), byTag: map[wire.Tag]*entry{}}
}

func documentKey(tag wire.Tag) string { return turn.NumberKey(documentPrefix, uint64(tag)) }

func (l *log) restore(stored turn.Stored) error {
	return stored.EachNumbered(entryPrefix, func(position uint64, value []byte) error {
		e := &entry{position: position, onDisk: true}
		err := wire.Unmarshal(value, &e.LogEntry)
		l.append(e)
		return err
	})
}

func (l *log) append(e *entry) {
	l.entries, l.byTag[e.Tag], l.last, l.bytes = append(l.entries, e), e, e.position, l.bytes+e.bytes()
	l.oldestUS = min(cmp.Or(l.oldestUS, e.StampUS), e.StampUS)
}

// add stores a document, by AfterWrite, and reports whether it is new here.
func (l *log) add(k *wire.Kept) bool {
	id := k.Envelope.ID()
	e := l.byTag[id.Tag()]
	isNew := e == nil
	switch {
	case l.t.Expired(k.Expires), !isNew && e.Expires >= k.Expires && (e.Awaited || !k.Awaited):
		return false
	case isNew:
		e = &entry{position: l.last + 1, LogEntry: wire.LogEntry{
			Run: l.run, Tag: id.Tag(), Publisher: id.Publisher, Shelf: k.Shelf(), StampUS: k.StampUS, Size: uint32(len(k.Envelope.Body)),
		}}
		l.append(e)
	}
	e.Expires, e.Awaited = max(e.Expires, k.Expires), e.Awaited || k.Awaited
	l.t.Save(turn.NumberKey(entryPrefix, e.position), wire.Marshal(&e.LogEntry))
	if isNew {
		l.t.Save(documentKey(e.Tag), wire.Marshal(k))
		l.t.AfterWrite(func() { e.onDisk = true })
		l.makeRoom()
	}
	return isNew
}

func (l *log) remove(doomed func(*entry) bool) {
	old := l.entries
	l.entries, l.bytes, l.oldestUS = nil, 0, 0
	last := l.last
	for _, e := range old {
		if doomed(e) {
			delete(l.byTag, e.Tag)
			l.t.Erase(turn.NumberKey(entryPrefix, e.position))
			l.t.Erase(documentKey(e.Tag))
		} else {
			l.append(e)
		}
	}
	l.last = last
}

// makeRoom drops first what nobody awaits, and within each kind the oldest of
// the largest publisher. It goes a little below the limits, since it passes over all entries.
func (l *log) makeRoom() {
	if l.bytes <= l.room && len(l.entries) <= maxEntries {
		return
	}
	excessBytes, excess := l.bytes-(l.room-l.room/20), len(l.entries)-(maxEntries-maxEntries/20)
	// An entry's weight is what its publisher would have if all that is older were gone.
	weights, sizes := make(map[*entry]int64, len(l.entries)), map[ring.ID]int64{}
	order := slices.SortedStableFunc(slices.Values(l.entries), func(a, b *entry) int { return cmp.Compare(b.StampUS, a.StampUS) })
	for _, e := range order {
		sizes[e.Publisher] += e.bytes()
		if weights[e] = sizes[e.Publisher]; !e.Awaited {
			weights[e] += math.MaxInt64 / 2
		}
	}
	slices.SortStableFunc(order, func(a, b *entry) int { return cmp.Compare(weights[b], weights[a]) })
	doomed := map[*entry]bool{}
	for _, e := range order {
		if excessBytes <= 0 && excess <= 0 {
			break
		}
		doomed[e], excessBytes, excess, l.droppedUS = true, excessBytes-e.bytes(), excess-1, max(l.droppedUS, e.StampUS)
	}
	l.remove(func(e *entry) bool { return doomed[e] })
}

// after returns the entries that follow a mark and are on disk. If the mark's
// own entry has gone, that is those after the last of its run, or all.
func (l *log) after(m wire.Mark) []*entry {
	first, _ := slices.BinarySearchFunc(l.entries, m.Position+1, func(e *entry, position uint64) int { return cmp.Compare(e.position, position) })
	for first > 0 && l.entries[first-1].Run != m.Run {
		first--
	}
	end := len(l.entries)
	for end > first && !l.entries[end-1].onDisk {
		end--
	}
	return l.entries[first:end]
}

// load reads those of some documents that are here, as many as fit in a message.
func (l *log) load(tags []wire.Tag, then func([]wire.Kept)) {
	var keys []string
	var entries []*entry
	size := 0
	for _, tag := range tags {
		if e := l.byTag[tag]; e != nil && e.onDisk && (size == 0 || size+int(e.Size) <= batchBytes) {
			keys, entries, size = append(keys, documentKey(tag)), append(entries, e), size+int(e.Size)
		}
	}
	if len(keys) == 0 {
		then(nil)
		return
	}
	l.t.Load(keys, func(values [][]byte) {
		var documents []wire.Kept
		for i, value := range values {
			var k wire.Kept
			if wire.Unmarshal(value, &k) == nil { // else it was dropped meanwhile
				k.Expires, k.Awaited = entries[i].Expires, entries[i].Awaited
				documents = append(documents, k)
			}
		}
		then(documents)
	})
}
