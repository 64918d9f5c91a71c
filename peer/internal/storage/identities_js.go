package storage

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/sorting"
)

const summaryKey = "summary"

// After a reload, the old page's lock may linger for a moment.
const (
	lingerLimit = 400 * time.Millisecond
	lingerPoll  = 50 * time.Millisecond
)

// An Identity is what other tabs know of a store.
type Identity struct {
	ID            string
	Subscriptions int
	Unread        int
	Pending       int
	LastUsed      time.Time
}

// Summary returns the entry from which other tabs read an Identity.
func Summary(i Identity) Entry {
	var value []byte
	for _, number := range []int64{int64(i.Subscriptions), i.LastUsed.UnixMilli(), int64(i.Unread), int64(i.Pending)} {
		value = binary.BigEndian.AppendUint64(value, uint64(number))
	}
	return Entry{Key: summaryKey, Value: value}
}

// readSummary takes the numbers that format 1 lacks for zeros.
func readSummary(id string, summary []byte) Identity {
	padded := append(slices.Clip(summary), make([]byte, 16)...)
	number := func(place int) int64 { return int64(binary.BigEndian.Uint64(padded[8*place:])) }
	return Identity{id, int(number(0)), int(number(2)), int(number(3)), time.UnixMilli(number(1))}
}

// prefix, followed by an id, names an identity's database and its lock.
func (p Place) prefix() string {
	return strings.Join([]string{"pathcast", p.Data, p.Server, p.Network + p.Person, ""}, "|")
}

// Idle lists the identities that no tab has open: first those with
// subscriptions, then the others, each with the last used first.
func Idle(place Place, knownBusy string) ([]Identity, error) {
	if HasFolders() {
		return nil, nil
	}
	names, err := databaseNames(place)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == place.prefix()+knownBusy })
	var idle []Identity
	for i, free := range freeOf(newLocker(), names) {
		if !free {
			continue
		}
		c, err := connectIfPresent(names[i])
		if errors.Is(err, errDeleted) {
			continue
		} else if err != nil {
			return nil, err
		}
		summary, err := get(c.transact, summaryKey)
		c.close()
		if err != nil {
			return nil, err
		}
		// A tab that died before it wrote a summary may not have written its seed either.
		if len(summary) >= 16 {
			idle = append(idle, readSummary(strings.TrimPrefix(names[i], place.prefix()), summary))
		}
	}
	sorting.Stable(idle, func(a, b Identity) int {
		return cmp.Or(min(b.Subscriptions, 1)-min(a.Subscriptions, 1), b.LastUsed.Compare(a.LastUsed))
	})
	return idle, nil
}

func databaseNames(place Place) (names []string, err error) {
	listing, err := callIndexedDB("databases")
	if err == nil {
		listing, err = jsutil.Await(listing, nil)
	}
	if err != nil {
		return nil, explain(err)
	}
	for i := range listing.Length() {
		if name := listing.Index(i).Get("name").String(); strings.HasPrefix(name, place.prefix()) {
			names = append(names, name)
		}
	}
	return names, nil
}

func openLasting(place Place, fresh Seed) (Store, error) {
	if HasFolders() {
		return openFolder(place)
	}
	session, err := global("sessionStorage")
	if err != nil {
		return nil, err
	}
	previous := ""
	if id := session.Call("getItem", place.prefix()); id.Truthy() {
		previous = id.String()
	}
	id, held, err := choose(place, previous, fresh)
	if err != nil {
		return nil, err
	}
	// An identity that is opened beside the tab's own does not take its place.
	if beside := place.Identity != "" && previous != "" && !newLocker().free(place.prefix()+previous); !beside {
		// Should this fail, a reload takes the identity that was used last.
		_ = jsutil.Try(func() { session.Call("setItem", place.prefix(), id) })
	}
	return openDatabase(place.prefix()+id, held)
}

// choose locks the identity that was asked for; else the one that this tab had
// before, which a duplicated tab finds taken; else an idle one; else a new one.
func choose(place Place, previous string, fresh Seed) (id string, held lock, err error) {
	locks := newLocker()
	names, err := databaseNames(place)
	if err != nil {
		return "", nil, err
	}
	id = cmp.Or(place.Identity, previous)
	exists := slices.Contains(names, place.prefix()+id)
	for began := time.Now(); exists; time.Sleep(lingerPoll) {
		if held, err = locks.acquire(place.prefix() + id); held != nil || err != nil {
			return id, held, err
		}
		if time.Since(began) > lingerLimit {
			break
		}
	}
	if place.Identity != "" && exists {
		return "", nil, ErrInUse
	} else if place.Identity != "" {
		return "", nil, ErrNotFound
	}

	idle, err := Idle(place, previous)
	if err != nil {
		return "", nil, err
	}
	for _, candidate := range append(idle, Identity{ID: fresh.ID().String()}) {
		if held, err = locks.acquire(place.prefix() + candidate.ID); held != nil || err != nil {
			return candidate.ID, held, err
		}
	}
	return "", nil, ErrInUse
}
