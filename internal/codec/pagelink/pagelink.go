// Package pagelink reads a network's link, which is the address of its page:
//
//	https://HOST/FOLDER/?lookahead=N#SECRET&xpath=QUERY&name=LABEL&ns=BINDINGS&identity=ID&open=ID&example=MARK
//	https://HOST/FOLDER/#group.OWNER&key=KEY
//
// All after HOST is optional. What follows an & asks the page to do something.
// It stands in the fragment, like the secret, because no server sees that.
package pagelink

import (
	"errors"
	"math"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// DefaultLookAhead is the look-ahead of a link that names none.
const DefaultLookAhead = 2

// GroupPrefix begins the secret of a group, and of no other network.
const GroupPrefix = "group."

const secretAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

// A Link names a network, and may carry a request.
type Link struct {
	Server    string // the folder of the page, safe to show
	Signal    string // the hub's WebSocket
	Loopback  bool   // the server is on this machine
	Secret    string // empty for the server's open network
	Key       string // a person's, in a group
	LookAhead int
	Request   Request
}

// A Request is for the page. Other peers join the network and ignore it.
type Request struct {
	XPath, Label, Bindings string // a subscription to offer, with its bindings one a line
	Identity               string // to open
	Document               string // the id of a notification to show
	Example                string // the mark of an introduction that another tab has begun
}

// String returns the link, with its secrets and without its request.
func (l Link) String() string {
	text := strings.TrimSuffix(l.Server, "/") + "/"
	if l.LookAhead != DefaultLookAhead {
		text += "?lookahead=" + strconv.Itoa(l.LookAhead)
	}
	if l.Secret != "" {
		text += "#" + l.Secret
	}
	if l.Key != "" {
		text += "&key=" + l.Key
	}
	return text
}

// Parse never repeats the link in an error: it may hold the secret.
func Parse(text string) (Link, error) {
	address, fragment, hasFragment := strings.Cut(strings.TrimSpace(text), "#")
	link, err := parseAddress(address)
	if err != nil || !hasFragment {
		return link, err
	}
	secret, request, _ := strings.Cut(fragment, "&")
	if strings.Trim(strings.TrimPrefix(secret, GroupPrefix), secretAlphabet) != "" {
		return Link{}, errors.New("the secret after # in the network's link may have only letters, digits, - and _")
	}
	link.Secret = secret
	if link.Request, link.Key, err = parseRequest(request); err != nil {
		return Link{}, err
	} else if link.Key != "" && !strings.HasPrefix(secret, GroupPrefix) {
		return Link{}, errors.New("the network's link has a key, and names no group")
	}
	// An unset variable leaves such a link, and its user does not mean the open network.
	if secret == "" && link.Request == (Request{}) {
		return Link{}, errors.New("the network's link has no secret after its #; for the open network, leave out the #")
	}
	return link, nil
}

func parseAddress(address string) (Link, error) {
	page, err := url.Parse(address)
	if err != nil || page.Hostname() == "" || page.Scheme != "http" && page.Scheme != "https" {
		return Link{}, errors.New("the network's link must be the address of its page, such as http://127.0.0.1:8080/#secret")
	}
	if strings.Contains(page.Path, "#") || strings.Contains(page.RawQuery, "%23") {
		return Link{}, errors.New("the network's link has %23 where it needs # before the secret")
	}
	link := Link{Loopback: isLoopback(strings.ToLower(page.Hostname())), LookAhead: DefaultLookAhead}
	if query := page.Query(); query.Has("lookahead") {
		if link.LookAhead, err = strconv.Atoi(query.Get("lookahead")); err != nil || link.LookAhead < 0 || link.LookAhead > math.MaxUint8 {
			return Link{}, errors.New("the look-ahead in the network's link must be a whole number from 0 to 255")
		}
	}
	folder := path.Join("/", page.Path)
	if path.Ext(folder) == ".html" {
		folder = path.Dir(folder)
	}
	base := url.URL{Scheme: page.Scheme, Host: strings.ToLower(page.Host), Path: folder}
	link.Server = base.String()
	base.Scheme, base.User = strings.Replace(page.Scheme, "http", "ws", 1), page.User
	link.Signal = base.JoinPath("signal").String()
	return link, nil
}

func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// parseRequest refuses other names, which may be the rest of a secret with an & in it.
func parseRequest(text string) (request Request, key string, err error) {
	values, err := url.ParseQuery(text)
	take := func(name string) string {
		defer values.Del(name)
		return values.Get(name)
	}
	request, key = Request{
		XPath: take("xpath"), Label: take("name"), Bindings: take("ns"),
		Identity: take("identity"), Document: take("open"), Example: take("example"),
	}, take("key")
	if err != nil || len(values) > 0 {
		return Request{}, "", errors.New("what follows & in the network's link is not what Share writes, and a secret cannot have an &")
	}
	return request, key, nil
}

// Site is what the spellings of one server's address have in common.
func Site(server string) string {
	address, err := url.Parse(server)
	if err != nil {
		return server
	}
	host, port := strings.TrimSuffix(address.Hostname(), "."), address.Port()
	if ip, err := netip.ParseAddr(host); err == nil {
		if host = ip.String(); host == "127.0.0.1" || host == "::1" || ip.IsUnspecified() {
			host = "localhost"
		}
	}
	if port == "80" || port == "443" {
		port = ""
	}
	return host + " " + port + " " + address.Path
}
