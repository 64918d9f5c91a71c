package netns

import (
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestOnlyRouteLeadsNowhere(t *testing.T) {
	routes := Local(t).Shell(t, "ip -4 route")
	for route := range strings.Lines(routes) {
		if !strings.Contains(route, "dev v0") || strings.Contains(route, "via") {
			t.Errorf("unexpected route %q", route)
		}
	}
	if !strings.Contains(routes, "default") || !strings.Contains(routes, Address) {
		t.Errorf("no default route, or no address, in:\n%s", routes)
	}
}

func TestNoAddressIsStillToAppear(t *testing.T) {
	other := NewHost(t)
	Connect(t, NewHost(t), "10.1.0.1/24", other, "10.1.0.2/24")
	for _, host := range []Host{Local(t), other} {
		if links := host.Shell(t, "ip -details link show type veth"); strings.Contains(links, "addrgenmode eui64") {
			t.Errorf("an interface will give itself an address:\n%s", links)
		}
	}
}

func TestHostsHaveTheirOwnAddresses(t *testing.T) {
	a, b := NewHost(t), NewHost(t)
	cable := Connect(t, a, "10.1.0.1/24", b, "10.1.0.2/24")
	got := b.Shell(t, "ip -4 -brief addr")
	if !strings.Contains(got, cable) || !strings.Contains(got, "10.1.0.2") || strings.Contains(got, "10.1.0.1") || strings.Contains(got, Address) {
		t.Errorf("the second host has:\n%s", got)
	}
}
