package sim

import (
	"fmt"
	"iter"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

type recordName struct{ key, id ring.ID }

func nameOf(r *wire.Record) recordName { return recordName{r.Key, r.ID} }

// A version is what tells two copies of a record apart.
type version struct {
	expires   wire.Day
	tombstone bool
}

func versionOf(r *wire.Record) version { return version{r.Expires, r.Kind == wire.Tombstone} }

// covers reports whether to have v is to have the other too.
func (v version) covers(other version) bool {
	return v.expires >= other.expires && (v.tombstone || !other.tombstone)
}

// expiredOn reports whether a peer may have dropped it, whose clock may be a day ahead.
func (v version) expiredOn(today wire.Day) bool { return v.expires <= today+1 }

// A record is the story of one transition, subscription or piece of mail on all disks.
type record struct {
	recordName
	replicas []replica
	mailFor  *debt // nil unless it is mail
	passer   *node // nil unless it is the subscription of a peer with no storage

	// The highest version that anybody has acknowledged, and when and where.
	acknowledged   version
	acknowledgedAt millis
	acknowledgedOn *side
}

// A replica is the latest copy on one disk, from when it was written until it was dropped.
type replica struct {
	holder *node
	version
	span
}

func (r replica) kept() bool { return r.until == never }

func (r *record) String() string {
	if d := r.mailFor; d != nil {
		return fmt.Sprintf("the mail of %v for %v", d.publication, d.subscriber)
	}
	return fmt.Sprintf("record %.6s at key %.6s", r.id, r.key)
}

func (r *record) on(n *node) *replica {
	for i := range r.replicas {
		if r.replicas[i].holder == n {
			return &r.replicas[i]
		}
	}
	return nil
}

// wasOn reports whether a version has been on a peer's disk at some time since a moment.
func (r *record) wasOn(n *node, v version, since millis) bool {
	held := r.on(n)
	return held != nil && held.covers(v) && held.until >= since
}

// anywhere reports whether some disk has a copy now that suits.
func (r *record) anywhere(suits func(replica) bool) bool {
	return slices.ContainsFunc(r.replicas, func(held replica) bool { return held.kept() && suits(held) })
}

// ownerless reports whether it is the subscription of a peer with no storage that has stopped.
func (r *record) ownerless() bool { return r.passer != nil && r.passer.dead }

// mayLapseAt reports whether its subscriber has no storage, and is or has lately been out of a holder's reach.
func (r *record) mayLapseAt(holder *node) bool {
	n, now := r.passer, holder.world.now
	if n == nil || n.dead {
		return n != nil
	}
	newAndUnharmed := now < n.process.started+settleTime && n.working() && n.back == n.process.started
	inReach := newAndUnharmed || n.settledOn(holder.side, now) && holder.settled()
	return !inReach
}

// A recordIndex finds records by name, and by the part of the ring that they lie in.
type recordIndex struct {
	byName map[recordName]*record
	byKey  map[ring.ID][]*record
	keys   []ring.ID // sorted
}

// named returns a record, which no disk may have had yet.
func (x *recordIndex) named(name recordName) *record {
	r := x.byName[name]
	if r == nil {
		r = &record{recordName: name, acknowledgedAt: never}
		x.byName[name] = r
		x.byKey[name.key] = append(x.byKey[name.key], r)
		if i, known := slices.BinarySearchFunc(x.keys, name.key, ring.ID.Compare); !known {
			x.keys = slices.Insert(x.keys, i, name.key)
		}
	}
	return r
}

func (x *recordIndex) in(arcs ring.Arcs) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for _, arc := range arcs {
			i, _ := slices.BinarySearchFunc(x.keys, arc.First, ring.ID.Compare)
			for ; i < len(x.keys) && arc.Contains(x.keys[i]); i++ {
				for _, r := range x.byKey[x.keys[i]] {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}

func (c *checker) recordWritten(n *node, r *record, v version) {
	if d := r.mailFor; d != nil && v.tombstone && !d.mailDeleted {
		c.mailDeleted(n, d)
	}
	written := replica{n, v, span{c.world.now, never}}
	if held := r.on(n); held != nil {
		*held = written
	} else {
		r.replicas = append(r.replicas, written)
	}
}

// recordDropped checks that a peer has handed on what it drops. So a record
// that is on no disk was lost by the world, which is what lets that be an excuse.
func (c *checker) recordDropped(n *node, r *record) {
	held := r.on(n)
	held.until = c.world.now
	if r.mayLapseAt(n) {
		r.acknowledgedAt, r.acknowledged = never, version{} // until its subscriber writes it again
	}
	if r.acknowledgedAt != never && !held.expiredOn(c.world.today()) &&
		!r.anywhere(func(other replica) bool { return other.covers(held.version) }) {
		c.violate("%v dropped the last copy of %v", n, r)
	}
}
