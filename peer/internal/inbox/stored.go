package inbox

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/storage"
	"example.com/pathcast/peer/internal/wire"
)

// What has become of an item since it arrived is stored beside it, as a mark:
// a byte of flags, then eight bytes for each subscription that it waits for.
const markPrefix = "mark/"

const droppedKey = "dropped"

const (
	flagRead = 1 << iota
	flagHandled
	flagOverflow
	flagReplaced
	flagWithdrawn
)

func markKey(index uint64) string { return fmt.Sprintf("%s%016x", markPrefix, index) }

func (it *Item) mark() []byte {
	mark := make([]byte, 1, 1+8*len(it.waiting))
	if it.Read {
		mark[0] |= flagRead
	}
	if it.handled {
		mark[0] |= flagHandled
	}
	if it.Overflow {
		mark[0] |= flagOverflow
	}
	if it.State == wire.Replace {
		mark[0] |= flagReplaced
	} else if it.State != 0 {
		mark[0] |= flagWithdrawn
	}
	for _, id := range it.waiting {
		mark = binary.BigEndian.AppendUint64(mark, id)
	}
	return mark
}

func (it *Item) applyMark(mark []byte) {
	if it.State = it.Entry.State; len(mark) == 0 {
		it.waiting = slices.Clone(it.Entry.Matched)
		return
	}
	it.Read, it.handled, it.Overflow = mark[0]&flagRead != 0, mark[0]&flagHandled != 0, mark[0]&flagOverflow != 0
	if mark[0]&flagWithdrawn != 0 {
		it.State = wire.Cancel
	} else if mark[0]&flagReplaced != 0 {
		it.State = wire.Replace
	}
	for rest := mark[1:]; len(rest) >= 8; rest = rest[8:] {
		it.waiting = append(it.waiting, binary.BigEndian.Uint64(rest))
	}
}

// Restore reads the inbox that a store holds.
func Restore(store storage.Store, limits Limits) (*Inbox, error) {
	entries, err := store.Scan(core.InboxPrefix)
	if err != nil {
		return nil, err
	}
	stored, err := store.Scan(markPrefix)
	if err != nil {
		return nil, err
	}
	marks := make(map[string][]byte, len(stored))
	for _, e := range stored {
		marks[strings.TrimPrefix(e.Key, markPrefix)] = e.Value
	}
	in := &Inbox{limits: limits, queues: map[uint64][]*Item{}, changed: map[uint64]*Item{}}
	dropped, err := store.Get(droppedKey)
	if err != nil {
		return nil, err
	}
	in.dropped, _ = binary.Uvarint(dropped)
	in.savedDropped = in.dropped
	for _, e := range entries {
		digits := strings.TrimPrefix(e.Key, core.InboxPrefix)
		it := &Item{}
		if it.Index, err = strconv.ParseUint(digits, 16, 64); err == nil {
			err = wire.Unmarshal(e.Value, &it.Entry)
		}
		if err != nil {
			return nil, fmt.Errorf("its entry %q is damaged: %w", e.Key, err)
		}
		it.applyMark(marks[digits])
		in.insert(it)
		in.applyEffect(it) // in case the marks did not follow it to the disk
	}
	return in, nil
}

// Changes returns what must be written to bring the store up to date, and forgets it.
func (in *Inbox) Changes() (entries []storage.Entry) {
	for index, it := range in.changed {
		mark, entry, document := storage.Entry{Key: markKey(index)}, storage.Entry{Key: core.InboxKey(index)}, storage.Entry{Key: core.DocumentKey(index)}
		if it != nil {
			mark.Value = it.mark()
			if !it.Overflow {
				entries = append(entries, mark)
				continue
			}
			entry.Value = wire.Marshal(&it.Entry)
		}
		entries = append(entries, mark, entry, document)
	}
	clear(in.changed)
	if in.dropped != in.savedDropped {
		in.savedDropped = in.dropped
		entries = append(entries, storage.Entry{Key: droppedKey, Value: binary.AppendUvarint(nil, in.dropped)})
	}
	return entries
}
