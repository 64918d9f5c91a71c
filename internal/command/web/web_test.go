package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"
	"time"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for text, want := range map[string]bool{
		"203.0.113.7": true, "2001:db8::7": true, "64:ff9b::203.0.113.7": true,
		"127.0.0.1": false, "::1": false, "0.0.0.0": false, "10.1.2.3": false, "192.168.1.1": false, "169.254.1.1": false,
		"100.64.0.1": false, "fd00::1": false, "fe80::1%eth0": false, "::ffff:10.1.2.3": false, "64:ff9b::10.1.2.3": false,
	} {
		if got := isPublic(netip.MustParseAddr(text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func parse(t *testing.T, text string) *url.URL {
	t.Helper()
	address, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestWhichServerIsTheUsersOwn(t *testing.T) {
	for _, test := range []struct {
		home, other string
		want        bool
	}{
		{"http://a.example/", "http://A.example:80/b", true},
		{"http://a.example/", "https://a.example/", true},
		{"https://a.example/", "http://a.example/", false},
		{"https://a.example/", "https://a.example:8443/", false},
		{"https://a.example/", "https://b.a.example/", false},
	} {
		if got := NewClient(Config{}).Visit(parse(t, test.home)).IsHome(parse(t, test.other)); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

// Only the test's own proxy is ever dialled.
func TestAProxyIsNoWayToAPrivateAddress(t *testing.T) {
	const public, private = "127.0.0.2", "127.0.0.3"
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, "http://"+to+"/", http.StatusFound)
		}
	}))
	defer proxy.Close()
	client := NewClient(Config{
		Timeout: time.Minute, Proxy: http.ProxyURL(parse(t, proxy.URL)), IsPublic: func(a netip.Addr) bool { return a.String() == public },
	})
	defer client.Close()
	for way, want := range map[[2]string]error{{public, public}: nil, {private, private}: nil, {private, public}: nil, {public, private}: ErrPrivate} {
		address := parse(t, "http://"+way[0]+"/?to="+way[1])
		answer, err := client.Visit(address).Get(t.Context(), address, Validators{})
		if !errors.Is(err, want) {
			t.Errorf("%v: got %v", way, err)
		} else if err == nil {
			answer.Close()
		}
	}
}
