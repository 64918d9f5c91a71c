package overlay

import (
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A peer has some thirty links, and an uplink that takes long over thirty copies of a large document.
const (
	// HeavyBytes is the size of all copies together above which a peer sends only maxCopies.
	HeavyBytes = 256 << 10
	maxCopies  = 3
)

// A branch is the keys of a message that take one way.
type branch struct {
	next    *mesh.Contact // nil for this peer
	indexes []int
}

func branchesOf(m wire.Routable, next func(key ring.ID) *mesh.Contact) (branches []branch) {
	for i, key := range m.Keys() {
		hop := next(key)
		at := slices.IndexFunc(branches, func(b branch) bool { return b.next == hop })
		if at < 0 {
			at, branches = len(branches), append(branches, branch{next: hop})
		}
		branches[at].indexes = append(branches[at].indexes, i)
	}
	return branches
}

// bundle joins branches that lie side by side on the ring, and leaves it to the peer in their midst to part them.
// That is a detour for some keys, but no circle: each bundle has fewer keys than the whole.
func bundle(self ring.ID, branches []branch) (bundles []branch) {
	if i := slices.IndexFunc(branches, func(b branch) bool { return b.next == nil }); i >= 0 {
		bundles = append(bundles, branches[i])
		branches = slices.Delete(branches, i, i+1)
	}
	// Each peer begins behind itself, so that different publishers burden different peers.
	sorting.Stable(branches, func(a, b branch) int { return a.next.ID.Minus(self).Compare(b.next.ID.Minus(self)) })
	keys := 0
	for _, b := range branches {
		keys += len(b.indexes)
	}
	for left := min(maxCopies, len(branches)); left > 0; left-- {
		var joined branch
		for share := (keys + left - 1) / left; len(joined.indexes) < share && len(branches) >= left; branches = branches[1:] {
			if joined.next == nil || len(joined.indexes) <= share/2 {
				joined.next = branches[0].next
			}
			joined.indexes = append(joined.indexes, branches[0].indexes...)
		}
		keys, bundles = keys-len(joined.indexes), append(bundles, joined)
	}
	return bundles
}
