package relay

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"
)

// A policy says where packets may be relayed to.
type policy struct {
	own   []netip.Addr
	allow []netip.Prefix
}

// special are the ranges that netip takes for public, but which lead into the
// operator's own network or stand for an IPv4 address that might.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT, and overlay VPNs
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/32"), // NAT64
	netip.MustParsePrefix("2001::/32"),    // Teredo
	netip.MustParsePrefix("2002::/16"),    // 6to4
	netip.MustParsePrefix("fec0::/10"),
}

func (p policy) allows(address netip.Addr) bool {
	if address.IsLoopback() || address.IsUnspecified() || slices.Contains(p.own, address) {
		return slices.Contains(p.allow, netip.PrefixFrom(address, address.BitLen()))
	}
	return isPublic(address) || within(p.allow, address)
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && !within(special, address)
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
		func(a netip.Addr) bool { return a.Is4() && isPublic(a) },
		func(a netip.Addr) bool { return a.Is4() && a.IsGlobalUnicast() },
		netip.Addr.IsGlobalUnicast,
	} {
		if i := slices.IndexFunc(own, suits); i >= 0 {
			return own[i]
		}
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}
