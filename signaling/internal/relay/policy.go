package relay

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	"example.com/pathcast/internal/codec/publicip"
)

// A policy says where packets may be relayed to.
type policy struct {
	own   []netip.Addr
	allow []netip.Prefix
}

func (p policy) allows(address netip.Addr) bool {
	if address.IsLoopback() || address.IsUnspecified() || slices.Contains(p.own, address) {
		return slices.Contains(p.allow, netip.PrefixFrom(address, address.BitLen()))
	}
	return publicip.Is(address) || within(p.allow, address)
}

func within(prefixes []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(address) })
}

func ownAddresses() (own []netip.Addr, err error) {
	addresses, err := net.InterfaceAddrs()
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own, err
}

// lookUp passes over a name that leads nowhere: nobody reaches the machine by it.
func lookUp(names ...string) (addresses []netip.Addr) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	for _, name := range names {
		found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		for _, address := range found {
			addresses = append(addresses, address.Unmap())
		}
	}
	return addresses
}

// bestAddress prefers IPv4, which is what browsers ask a relay for.
func bestAddress(bound netip.Addr, own []netip.Addr) netip.Addr {
	if !bound.IsUnspecified() {
		return bound
	}
	for _, suits := range []func(netip.Addr) bool{
		func(a netip.Addr) bool { return a.Is4() && publicip.Is(a) },
		func(a netip.Addr) bool { return a.Is4() && a.IsGlobalUnicast() },
		netip.Addr.IsGlobalUnicast,
	} {
		if i := slices.IndexFunc(own, suits); i >= 0 {
			return own[i]
		}
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}
