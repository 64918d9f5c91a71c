// Package inbox keeps track of what has arrived: which entries there are, which
// subscriptions have yet to handle them, and which must go to make room. The
// documents stay in the store. An Inbox is not safe for concurrent use.
package inbox

import (
	"cmp"
	"slices"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/peer/internal/wire"
)

// cacheSize bounds the documents of unhandled items that are kept in memory.
const cacheSize = 32 << 20

// An Item is a notification or a gap. Only the Inbox changes it.
type Item struct {
	Index    uint64
	Entry    wire.InboxEntry
	Read     bool
	State    wire.Effect // the greatest that another document has had on it
	Overflow bool        // it is a gap that stands for items pushed out
	Document []byte      // if it is cached

	handled bool
	waiting []uint64 // subscriptions
}

// Handled reports whether the item is no longer to be offered.
func (it *Item) Handled() bool { return it.handled }

// WaitsFor reports whether a subscription has yet to handle the item.
func (it *Item) WaitsFor(subscription uint64) bool {
	_, found := slices.BinarySearch(it.waiting, subscription)
	return found
}

// An Amount counts items, and their documents' bytes.
type Amount struct{ Items, Bytes int }

func (a *Amount) add(it *Item, sign int) {
	a.Items += sign
	a.Bytes += sign * it.Entry.Size
}

func (a Amount) exceeds(limit Amount) bool { return a.Items > limit.Items || a.Bytes > limit.Bytes }

// Limits bound each of the two kinds of item.
type Limits struct{ Handled, Unhandled Amount }

// An Inbox is a list of items in the order of their indexes.
type Inbox struct {
	limits                Limits
	items                 []*Item
	queues                map[uint64][]*Item // what waits for each subscription
	handled, unhandled    Amount
	unread, cached        int
	dropped, savedDropped uint64
	changed               map[uint64]*Item // since Changes; nil if deleted
}

func compareIndex(it *Item, index uint64) int { return cmp.Compare(it.Index, index) }

// After returns the items above an index. The slice is good until the next change.
func (in *Inbox) After(index uint64) []*Item {
	i, found := slices.BinarySearchFunc(in.items, index, compareIndex)
	if found {
		i++
	}
	return in.items[i:]
}

// Find returns the item with an index, or nil.
func (in *Inbox) Find(index uint64) *Item {
	if i, found := slices.BinarySearchFunc(in.items, index, compareIndex); found {
		return in.items[i]
	}
	return nil
}

// Unread counts the items that are not marked as read.
func (in *Inbox) Unread() int { return in.unread }

// Dropped returns the greatest index of a handled item that went to make room.
func (in *Inbox) Dropped() uint64 { return in.dropped }

// Unhandled returns the first unhandled item above an index, or nil.
func (in *Inbox) Unhandled(after uint64) *Item {
	for _, it := range in.After(after) {
		if !it.handled {
			return it
		}
	}
	return nil
}

// Next returns the first item that waits for a subscription, or nil.
func (in *Inbox) Next(subscription uint64) *Item {
	if queue := in.queues[subscription]; len(queue) > 0 {
		return queue[0]
	}
	return nil
}

// Add takes note of an entry that is in the store already.
func (in *Inbox) Add(index uint64, entry wire.InboxEntry, document []byte) {
	it := &Item{Index: index, Entry: entry, State: entry.State, waiting: slices.Clone(entry.Matched)}
	in.insert(it)
	in.applyEffect(it)
	in.Cache(index, document)
	in.makeRoom()
}

// applyEffect marks the items that a later one ends.
func (in *Inbox) applyEffect(later *Item) {
	e := &later.Entry
	for _, index := range e.Ends {
		ended := in.Find(index)
		if ended == nil {
			continue
		}
		if effect := min(e.Effect, wire.Cancel); ended.State < effect {
			ended.State, in.changed[index] = effect, ended
		}
		// What has no words of its own is known by what it ends.
		switch original := ended.Entry.Reading; {
		case original == nil || ended.Entry.Effect >= wire.Cancel:
		case e.Effect == wire.Erase:
			e.Reading = &reading.Reading{Title: "Withdrawn: " + original.Title}
		case e.Effect == wire.Cancel && e.Reading != nil && e.Reading.Notice != nil && e.Reading.Notice.Event == "":
			e.Reading.Title = "Cancelled: " + original.Title
		}
	}
}

func (in *Inbox) insert(it *Item) {
	slices.Sort(it.waiting)
	in.items = insertSorted(in.items, it)
	for _, id := range it.waiting {
		in.queues[id] = insertSorted(in.queues[id], it)
	}
	in.amountOf(it).add(it, 1)
	if !it.Read {
		in.unread++
	}
}

func insertSorted(items []*Item, it *Item) []*Item {
	i, _ := slices.BinarySearchFunc(items, it.Index, compareIndex)
	return slices.Insert(items, i, it)
}

func (in *Inbox) amountOf(it *Item) *Amount {
	if it.handled {
		return &in.handled
	}
	return &in.unhandled
}

// Cache keeps an item's document until it is handled, if there is room.
func (in *Inbox) Cache(index uint64, document []byte) {
	if it := in.Find(index); it != nil && !it.handled && it.Document == nil && in.cached+len(document) <= cacheSize {
		it.Document = document
		in.cached += len(document)
	}
}

// MarkRead sets an item's mark, if there is such an item.
func (in *Inbox) MarkRead(index uint64, read bool) {
	it := in.Find(index)
	if it == nil || it.Read == read {
		return
	}
	if it.Read = read; read {
		in.unread--
	} else {
		in.unread++
	}
	in.changed[index] = it
}

// Done notes that one subscription has handled an item.
func (in *Inbox) Done(it *Item, subscription uint64) {
	i, found := slices.BinarySearch(it.waiting, subscription)
	if !found {
		return
	}
	in.dequeue(subscription, it)
	it.waiting = slices.Delete(it.waiting, i, i+1)
	in.changed[it.Index] = it
	if len(it.waiting) == 0 {
		in.Settle(it)
	}
}

// Settle notes that an item is handled for all its subscriptions.
func (in *Inbox) Settle(it *Item) {
	if !it.handled {
		in.settle(it)
		in.makeRoom()
	}
}

func (in *Inbox) settle(it *Item) {
	for _, id := range it.waiting {
		in.dequeue(id, it)
	}
	in.cached -= len(it.Document)
	in.amountOf(it).add(it, -1)
	it.handled, it.waiting, it.Document = true, nil, nil
	in.handled.add(it, 1)
	in.changed[it.Index] = it
}

func (in *Inbox) dequeue(subscription uint64, it *Item) {
	queue := in.queues[subscription]
	switch i, _ := slices.BinarySearchFunc(queue, it.Index, compareIndex); {
	case len(queue) == 1:
		delete(in.queues, subscription)
	case i == 0:
		queue[0] = nil
		in.queues[subscription] = queue[1:]
	default:
		in.queues[subscription] = slices.Delete(queue, i, i+1)
	}
}

// Abandon stops waiting for a subscription that has ended.
func (in *Inbox) Abandon(subscription uint64) {
	for it := in.Next(subscription); it != nil; it = in.Next(subscription) {
		in.Done(it, subscription)
	}
}

// Delete removes the items with some indexes.
func (in *Inbox) Delete(indexes []uint64) {
	doomed := slices.Sorted(slices.Values(indexes))
	in.remove(func(it *Item) bool {
		_, found := slices.BinarySearch(doomed, it.Index)
		return found
	})
}

// remove asks about each item in order, and has counted the earlier removals by then.
func (in *Inbox) remove(doomed func(*Item) bool) {
	in.items = slices.DeleteFunc(in.items, func(it *Item) bool {
		if !doomed(it) {
			return false
		}
		in.settle(it)
		in.handled.add(it, -1)
		if !it.Read {
			in.unread--
		}
		in.changed[it.Index] = nil
		return true
	})
}

// makeRoom goes a little below the limits, since it passes over all items.
func (in *Inbox) makeRoom() {
	below := func(limit Amount) Amount { return Amount{limit.Items - limit.Items/50, limit.Bytes - limit.Bytes/50} }
	if in.handled.exceeds(in.limits.Handled) {
		target := below(in.limits.Handled)
		in.remove(func(it *Item) bool {
			doomed := it.handled && in.handled.exceeds(target)
			if doomed {
				in.dropped = max(in.dropped, it.Index)
			}
			return doomed
		})
	}
	if in.unhandled.exceeds(in.limits.Unhandled) {
		target := below(in.limits.Unhandled)
		target.Items-- // for the gap
		gap := &Item{Overflow: true, Entry: wire.InboxEntry{Gap: &wire.Gap{}}}
		in.remove(func(it *Item) bool {
			doomed := !it.handled && in.unhandled.exceeds(target)
			if doomed {
				gap.cover(it)
			}
			return doomed
		})
		in.insert(gap)
		in.changed[gap.Index] = gap
	}
}

// cover widens an overflow gap over a later item, and takes its place.
func (it *Item) cover(lost *Item) {
	span := wire.Gap{Missing: 1, SinceMS: lost.Entry.ReceivedMS}
	if lost.Entry.Gap != nil {
		span = *lost.Entry.Gap
	}
	gap := it.Entry.Gap
	if gap.SinceMS == 0 || span.SinceMS < gap.SinceMS {
		gap.SinceMS = span.SinceMS
	}
	gap.Missing += span.Missing
	it.Index, it.Entry.ReceivedMS, gap.UntilMS = lost.Index, lost.Entry.ReceivedMS, lost.Entry.ReceivedMS
}
