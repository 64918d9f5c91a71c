package relay

import (
	"net"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

// A peer has up to 64 links, and a browser allocates for each over both UDP and
// TCP, on each of its networks.
const (
	allocationsPerMember     = 256
	allocationsPerAddress    = 4096
	allocationsInAll         = 16384
	permissionsPerAllocation = 128 // channels count too
)

// An owner is who an allocation counts against. Keys cost nothing to make, so
// it is the address that bounds a stranger.
type owner struct{ member, address string }

func (o owner) String() string { return o.address + " " + o.member }

func parseOwner(userID string) (o owner) {
	o.address, o.member, _ = strings.Cut(userID, " ")
	return o
}

// A tally counts things by name, and keeps nothing for a name with none.
type tally map[string]int

func (t *tally) add(name string, n int) int {
	if *t == nil {
		*t = tally{}
	}
	if (*t)[name] += n; (*t)[name] <= 0 {
		delete(*t, name)
	}
	return (*t)[name]
}

type quotas struct {
	bytesPerSecond int

	mu                               sync.Mutex
	total                            int
	byMember, byAddress, permissions tally
	rates                            map[string]*rate.Limiter // by address
}

// take reserves an allocation, and returns the rate that it shares or else nil.
func (q *quotas) take(o owner) *rate.Limiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.total >= allocationsInAll || q.byMember[o.member] >= allocationsPerMember || q.byAddress[o.address] >= allocationsPerAddress {
		return nil
	}
	if q.rates == nil {
		q.rates = map[string]*rate.Limiter{}
	}
	q.total++
	q.byMember.add(o.member, +1)
	if q.byAddress.add(o.address, +1) == 1 {
		q.rates[o.address] = rate.NewLimiter(rate.Limit(q.bytesPerSecond), q.bytesPerSecond)
	}
	return q.rates[o.address]
}

func (q *quotas) release(o owner) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.total--
	q.byMember.add(o.member, -1)
	if q.byAddress.add(o.address, -1) == 0 {
		delete(q.rates, o.address)
	}
}

func (q *quotas) allocations() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.total
}

func (q *quotas) countPermission(client net.Addr, n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.permissions.add(client.Network()+client.String(), n)
}

func (q *quotas) mayPermit(client net.Addr) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.permissions[client.Network()+client.String()] < permissionsPerAllocation
}
