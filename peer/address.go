package peer

import (
	"math"
	"net/url"
	"path"
	"strconv"
	"strings"

	"example.com/pathcast/peer/internal/core"
)

// An address is what a network's link says.
type address struct {
	server    string // the folder of its page, safe to show
	signal    string // the hub's WebSocket
	secret    string
	lookAhead int
}

const secretAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

// parseLink never repeats the link in an error: it may hold the secret.
func parseLink(text string) (address, error) {
	refuse := func(cause string) (address, error) { return address{}, &Error{Code: CodeLink, Message: cause} }
	text, secret, _ := strings.Cut(strings.TrimSpace(text), "#")
	if strings.Trim(secret, secretAlphabet) != "" {
		return refuse("the secret after # in the network's link may have only letters, digits, - and _")
	}
	page, err := url.Parse(text)
	if err != nil || page.Hostname() == "" || page.Scheme != "http" && page.Scheme != "https" {
		return refuse("the network's link must be the address of its page, such as http://127.0.0.1:8080/#secret")
	}
	if strings.Contains(page.Path, "#") {
		return refuse("the network's link has %23 where it needs # before the secret")
	}
	a := address{secret: secret, lookAhead: core.DefaultLookAhead}
	if query := page.Query(); query.Has("lookahead") {
		if a.lookAhead, err = strconv.Atoi(query.Get("lookahead")); err != nil || a.lookAhead < 0 || a.lookAhead > math.MaxUint8 {
			return refuse("the look-ahead in the network's link must be a whole number from 0 to 255")
		}
	}
	folder := path.Join("/", page.Path)
	if path.Ext(folder) == ".html" {
		folder = path.Dir(folder)
	}
	base := url.URL{Scheme: page.Scheme, Host: strings.ToLower(page.Host), Path: folder}
	a.server = base.String()
	base.Scheme, base.User = strings.Replace(page.Scheme, "http", "ws", 1), page.User
	a.signal = base.JoinPath("signal").String()
	return a, nil
}
