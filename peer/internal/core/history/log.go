package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	entryPrefix    = turn.StatePrefix + "log/" // + position: wire.LogEntry
	documentPrefix = "kept/"                   // + time + tag: wire.Kept

	// entryBytes is about what a document takes beside its body, on disk and in memory.
	entryBytes = 512
	maxEntries = 500_000
)

type entry struct {
	wire.LogEntry
	position uint64
	onDisk   bool
}

func newEntry(k *wire.Kept) *entry {
	envelope, f := &k.Envelope, &k.Envelope.Facts
	e := &entry{LogEntry: wire.LogEntry{
		Tag: envelope.ID().Tag(), Publisher: envelope.ID().Publisher, Shelf: k.Shelf(), StampUS: k.StampUS, Size: uint32(len(envelope.Body)),
		Expires: k.Expires, Awaited: k.Awaited, ExpiresMS: f.ExpiresMS,
		Kind: &wire.Kind{Author: envelope.AuthorID(), Source: f.Source(), Root: f.Root}, Label: envelope.Label(),
	}}
	e.Profile = f.Key == wire.ProfileKey
	e.Certain = len(k.Replaces)+len(e.Label.References) > 0 || f.Effect == wire.Erase || e.Profile
	switch {
	case f.Effect == wire.Erase:
		e.Proof, e.ListedMS = envelope.Detached(), -1
	case f.Root == "" || f.KeepMS < 0 || e.Profile: // those of format 1 were published as mail
		e.ListedMS = -1
	case f.KeepMS > 0:
		e.ListedMS = k.StampUS/1000 + f.KeepMS
	}
	return e
}

// listed reports whether a search, or a subscriber that is catching up, may find the document.
func (e *entry) listed(nowMS int64) bool { return e.ListedMS == 0 || nowMS < e.ListedMS }

// lapsed reports whether the document has had its time, and is needed for nothing else.
func (e *entry) lapsed(t *turn.Turn) bool {
	return t.Expired(e.Expires) || !e.listed(t.SureMS()) && !e.Awaited && !e.Certain
}

func (e *entry) ending() wire.Ending {
	return wire.Ending{Brief: e.brief(), Shelf: e.Shelf, Expires: e.Expires, Label: e.Label, Certain: e.Certain, Proof: e.Proof}
}

func (e *entry) brief() wire.Brief { return wire.Brief{Tag: e.Tag, StampUS: e.StampUS, Size: e.Size} }
func (e *entry) mark() wire.Mark   { return wire.Mark{Run: e.Run, Position: e.position} }
func (e *entry) bytes() int64      { return int64(e.Size) + entryBytes }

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
	droppedUS   int64
	addedAt     time.Duration
	newProfiles int
	lapseMS     int64 // when the next that is kept for a short time lapses, or 0

	keys    map[wire.Handle]int64    // the lowest order of each
	kinds   map[wire.Kind]*wire.Kind // so that entries share them
	timed   []*entry                 // by time, and then those added since
	sorted  bool
	volumes volumes
}

func newLog(t *turn.Turn, room int64) *log {
	return &log{t: t, room: room, run: t.Random().Uint64(), byTag: map[wire.Tag]*entry{}, keys: map[wire.Handle]int64{}, kinds: map[wire.Kind]*wire.Kind{}, volumes: volumes{t: t}}
}

// key puts documents in the order of time, so that a write of many changes few pages.
func (e *entry) key() string {
	return turn.NumberKey(turn.NumberKey(documentPrefix, uint64(e.StampUS)), uint64(e.Tag))
}

func (l *log) restore(stored turn.Stored) error {
	err := cmp.Or(l.volumes.restore(stored), stored.EachNumbered(entryPrefix, func(position uint64, value []byte) error {
		e := &entry{position: position, onDisk: true}
		err := wire.Unmarshal(value, &e.LogEntry)
		e.Kind = cmp.Or(e.Kind, new(wire.Kind))
		l.append(e)
		return err
	}))
	l.last = max(l.last, l.volumes.end())
	return err
}

func (l *log) append(e *entry) {
	l.entries, l.byTag[e.Tag], l.last, l.bytes = append(l.entries, e), e, e.position, l.bytes+e.bytes()
	l.oldestUS = min(cmp.Or(l.oldestUS, e.StampUS), e.StampUS)
	if e.ListedMS > 0 && !e.Awaited && !e.Certain {
		l.lapseMS = min(cmp.Or(l.lapseMS, e.ListedMS), e.ListedMS)
	}
	for _, key := range e.Label.Keys {
		l.keys[key] = min(cmp.Or(l.keys[key], e.Label.OrderUS), e.Label.OrderUS)
	}
	if l.kinds[*e.Kind] == nil {
		l.kinds[*e.Kind] = e.Kind
	}
	e.Kind, l.timed, l.sorted = l.kinds[*e.Kind], append(l.timed, e), false
}

// endedBy reports whether a document replaces one that is here.
func (l *log) endedBy(label *wire.Label) bool {
	return slices.ContainsFunc(label.Keys, func(key wire.Handle) bool { return l.keys[key] != 0 && l.keys[key] < label.OrderUS })
}

// byTime returns the entries, oldest first.
func (l *log) byTime() []*entry {
	if !l.sorted {
		slices.SortFunc(l.timed, func(a, b *entry) int { return compareBriefs(a.brief(), b.brief()) })
		l.sorted = true
	}
	return l.timed
}

// from returns the entries from a position on, as far as they are on disk.
func (l *log) from(position uint64) []*entry {
	first, _ := slices.BinarySearchFunc(l.entries, position, func(e *entry, position uint64) int { return cmp.Compare(e.position, position) })
	return l.written(first)
}

func (l *log) written(first int) []*entry {
	end := len(l.entries)
	for end > first && !l.entries[end-1].onDisk {
		end--
	}
	return l.entries[first:end]
}

// add stores a document, by AfterWrite, and reports whether it is new here.
func (l *log) add(k *wire.Kept, fresh *entry) bool {
	e := l.byTag[fresh.Tag]
	isNew := e == nil
	switch {
	case fresh.lapsed(l.t), !isNew && e.Expires >= k.Expires && (e.Awaited || !k.Awaited):
		return false
	case isNew:
		e, l.addedAt = fresh, l.t.Now()
		e.position, e.Run = l.last+1, l.run
		l.append(e)
	}
	e.Expires, e.Awaited = max(e.Expires, k.Expires), e.Awaited || k.Awaited
	l.t.Save(turn.NumberKey(entryPrefix, e.position), wire.Marshal(&e.LogEntry))
	if isNew {
		l.t.Save(e.key(), wire.Marshal(k))
		l.t.AfterWrite(func() { e.onDisk = true })
		l.dropOldProfiles(e)
		l.makeRoom()
	}
	return isNew
}

func (l *log) remove(doomed func(*entry) bool) {
	old := l.entries
	l.entries, l.timed, l.bytes, l.oldestUS, l.lapseMS = nil, nil, 0, 0, 0
	clear(l.kinds)
	clear(l.keys)
	last := l.last
	for _, e := range old {
		if doomed(e) {
			delete(l.byTag, e.Tag)
			l.t.Erase(turn.NumberKey(entryPrefix, e.position))
			l.t.Erase(e.key())
		} else {
			l.append(e)
		}
	}
	l.last = last
	l.volumes.dropEmpty(l)
}

// dropOldProfiles keeps only each person's last, now and then.
func (l *log) dropOldProfiles(added *entry) {
	const batch = 32
	if added.Profile {
		l.newProfiles++
	}
	if l.newProfiles < batch {
		return
	}
	last := map[ring.ID]int64{}
	for _, e := range l.entries {
		if e.Profile {
			last[e.Kind.Author] = max(last[e.Kind.Author], e.Label.OrderUS)
		}
	}
	l.newProfiles = 0
	l.remove(func(e *entry) bool { return e.Profile && e.Label.OrderUS < last[e.Kind.Author] })
}

// makeRoom drops first what nobody awaits, and within each kind the oldest of
// the largest author. It goes a little below the limits, since it passes over all entries.
func (l *log) makeRoom() {
	if l.bytes <= l.room && len(l.entries) <= maxEntries {
		return
	}
	excessBytes, excess := l.bytes-(l.room-l.room/20), len(l.entries)-(maxEntries-maxEntries/20)
	// An entry's weight is what its author would have if all that is older were gone.
	weights, sizes := make(map[*entry]int64, len(l.entries)), map[ring.ID]int64{}
	order := sorting.Of(slices.Values(l.entries), func(a, b *entry) int { return cmp.Compare(b.StampUS, a.StampUS) })
	for _, e := range order {
		sizes[e.Kind.Author] += e.bytes()
		if weights[e] = sizes[e.Kind.Author]; !e.Awaited && !e.Profile {
			weights[e] += math.MaxInt64 / 2
		}
	}
	sorting.Stable(order, func(a, b *entry) int { return cmp.Compare(weights[b], weights[a]) })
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
	return l.written(first)
}

// find returns those of some documents that are on disk here.
func (l *log) find(tags []wire.Tag) (entries []*entry) {
	for _, tag := range tags {
		if e := l.byTag[tag]; e != nil && e.onDisk {
			entries = append(entries, e)
		}
	}
	return entries
}

// firstBatch returns as many entries as fit in a message.
func firstBatch(entries []*entry) []*entry {
	size := 0
	for i, e := range entries {
		if size += int(e.Size); i > 0 && size > batchBytes {
			return entries[:i]
		}
	}
	return entries
}

// read loads documents, and tells which entries they are, since some may be dropped meanwhile.
func (l *log) read(entries []*entry, then func([]wire.Kept, []*entry)) {
	keys := make([]string, len(entries))
	for i, e := range entries {
		keys[i] = e.key()
	}
	if len(keys) == 0 {
		then(nil, nil)
		return
	}
	l.t.Load(keys, func(values [][]byte) {
		var documents []wire.Kept
		var read []*entry
		for i, value := range values {
			var k wire.Kept
			if wire.Unmarshal(value, &k) == nil {
				k.Expires, k.Awaited = entries[i].Expires, entries[i].Awaited
				documents, read = append(documents, k), append(read, entries[i])
			}
		}
		then(documents, read)
	})
}
