package web

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A Visit is the requests that one address gives rise to: through redirects, a page's
// advertisement and an item's link. They share cookies. It is for one goroutine.
type Visit struct {
	client *Client
	home   *url.URL // nil if the user gave none
	jar    http.CookieJar
	// Public says that a server on the internet has had a say in where the visit goes.
	Public bool
}

// Visit begins with an address that the user gave, whose server alone gets its password and the headers.
func (c *Client) Visit(home *url.URL) *Visit {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	return &Visit{client: c, home: home, jar: jar}
}

// IsHome reports whether an address is on the user's own server, and no less secure.
func (v *Visit) IsHome(address *url.URL) bool {
	if v.home == nil || !strings.EqualFold(address.Hostname(), v.home.Hostname()) {
		return false
	}
	port := func(u *url.URL) string {
		return u.Scheme + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return port(address) == port(v.home) || port(v.home) == "http80" && port(address) == "https443"
}

// RoundTrip makes one hop.
func (v *Visit) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, ErrScheme
	}
	c, request := v.client, v.dress(request)
	proxy, err := c.Proxy(request)
	switch {
	case err != nil:
		return nil, err
	case proxy != nil: // which does the dialling, so there is only the name to go by
		public := v.seemsPublic(request)
		if v.Public && !public {
			return nil, ErrPrivate
		}
		v.Public = public
		return c.anywhere.RoundTrip(request)
	case v.Public:
		return c.publicOnly.RoundTrip(request)
	}
	return c.anywhere.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			to, err := netip.ParseAddrPort(got.Conn.RemoteAddr().String())
			v.Public = err != nil || c.IsPublic(to.Addr())
		},
	})))
}

func (v *Visit) dress(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // it would pass on a key in the query
	if v.IsHome(request.URL) {
		if user := v.home.User; user != nil {
			password, _ := user.Password()
			request.SetBasicAuth(user.Username(), password)
		}
		for name, values := range v.client.Header {
			if name == "Cookie" {
				values = []string{strings.Join(slices.Concat(values, request.Header[name]), "; ")}
			}
			request.Header[name] = values
		}
		request.Host = cmp.Or(v.client.Header.Get("Host"), request.Host)
	}
	request.Header.Set("User-Agent", v.client.UserAgent)
	return request
}

// seemsPublic goes by its form for a name that only the proxy can resolve.
func (v *Visit) seemsPublic(request *http.Request) bool {
	host := strings.ToLower(strings.TrimSuffix(request.URL.Hostname(), "."))
	addresses, err := v.client.Resolver.LookupNetIP(request.Context(), "ip", host)
	if err != nil {
		suffix, registered := publicsuffix.PublicSuffix(host)
		return suffix != host && (registered || strings.Contains(suffix, "."))
	}
	return !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !v.client.IsPublic(a.Unmap()) })
}
