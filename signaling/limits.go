package signaling

import (
	"net/netip"
	"time"
)

// Limits bound a Hub. A zero field takes its default.
type Limits struct {
	Members    int // of the network
	PerAddress int // connections from one address
}

// The default limits leave room for an office of some hundred people, each
// with a few tabs, behind one address.
const (
	DefaultMembers    = 20_000
	DefaultPerAddress = 2_000
)

// A peer signals through the hub only until it has a link, so it needs little.
// The burst is for a member that a crowd of newcomers calls at once.
const (
	messagesPerSecond = 20
	messageBurst      = 200
)

// AddressGroup returns the name under which connections from an address are
// counted. One IPv6 subscriber has a whole /64 to choose from.
func AddressGroup(address netip.Addr) string {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

// A rate is a token bucket kept as one number, the time at which it is full
// again, so that it fits in a snapshot.
type rate struct{ full time.Time }

func (r *rate) allow(now time.Time) bool {
	const cost = time.Second / messagesPerSecond
	if r.full.Before(now) {
		r.full = now
	}
	r.full = r.full.Add(cost)
	return r.full.Sub(now) <= messageBurst*cost
}
