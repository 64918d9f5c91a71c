package main

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// A servePlace is where a running server can be reached.
type servePlace struct {
	address   netip.AddrPort
	secure    bool
	name      string // from the certificate
	relayPort int
}

func (p servePlace) link() string {
	host := p.address.Addr().Unmap().String()
	if p.address.Addr().IsUnspecified() {
		host = "127.0.0.1"
	}
	return p.linkAt(cmp.Or(p.name, host))
}

// forOthers is the link that most other devices can open.
func (p servePlace) forOthers(lan []netip.Addr) string {
	if p.address.Addr().IsUnspecified() && p.name == "" && len(lan) > 0 {
		return p.linkAt(lan[0].String())
	}
	return p.link()
}

func (p servePlace) linkAt(host string) string {
	address := net.JoinHostPort(host, strconv.Itoa(int(p.address.Port())))
	if p.secure {
		return "https://" + strings.TrimSuffix(address, ":443")
	}
	return "http://" + strings.TrimSuffix(address, ":80")
}

// advice says what to do next, and how to let other devices in.
func (p servePlace) advice(lan []netip.Addr) string {
	var b strings.Builder
	fmt.Fprintf(&b, `
Open that link in two tabs. Subscribe in one, and drop an XML file on the other.
A terminal can take part too:

  pathcast subscribe --network %[1]s '//*'
  pathcast publish --network %[1]s FILE.xml

`, p.link())
	switch {
	case p.address.Addr().IsLoopback():
		fmt.Fprintf(&b, "Only this machine can connect. To let other devices in, start with --listen :%d\n"+
			"on a local network, or with --domain NAME on the internet.\n", p.address.Port())
	case p.address.Addr().IsUnspecified() && p.name == "" && len(lan) > 0:
		b.WriteString("Other devices can open:\n\n")
		for _, address := range lan {
			fmt.Fprintf(&b, "  %s\n", p.linkAt(address.String()))
		}
		b.WriteString("\n")
	default:
		b.WriteString("Other devices can open the same link.\n")
	}
	if p.relayPort != 0 {
		fmt.Fprintf(&b, "A firewall must let in TCP port %d, and UDP and TCP port %d for STUN and TURN.\n", p.address.Port(), p.relayPort)
	}
	return b.String() + "Ctrl-C stops the server.\n"
}

// lanAddresses returns none if the system will not tell: they are only advice.
func lanAddresses() (lan []netip.Addr) {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
			lan = append(lan, prefix.Addr())
		}
	}
	return lan
}
