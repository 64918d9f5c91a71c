package reading

import (
	"net/url"
	"strings"
)

// link resolves an address that stands in e, by xml:base and then by home, which may be empty.
// It returns nothing unless the result is a web address.
func (e element) link(address, home string) string {
	address = strings.Map(func(r rune) rune {
		if unprintable(r) {
			return -1
		}
		return r
	}, strings.TrimSpace(address))
	if address == "" {
		return ""
	}
	for ; e.exists(); e = e.parent() {
		address = resolve(strings.TrimSpace(e.attribute("xml:base")), address)
	}
	address = strings.ReplaceAll(resolve(home, address), " ", "%20")
	if strings.HasPrefix(address, "//") {
		address = "https:" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		len(address) > maxLink || strings.ContainsFunc(address, unprintable) {
		return ""
	}
	return address
}

// wholeLink is for ids and the like, which are links only if they are written in full.
func wholeLink(address string) string {
	if !strings.Contains(address, "://") {
		return ""
	}
	return element{}.link(address, "")
}

// resolve leaves a whole address just as it was written. The base may itself be relative.
func resolve(base, address string) string {
	if base == "" || len(address) > maxLink {
		return address
	}
	from, baseErr := url.Parse(base)
	to, err := url.Parse(address)
	if baseErr != nil || err != nil || to.IsAbs() {
		return address
	}
	if from.Host == "" && !strings.HasPrefix(base, "/") && !strings.HasPrefix(address, "/") {
		// ResolveReference would make the path absolute, and so hide it from the bases further out.
		return base[:strings.LastIndexByte(base, '/')+1] + address
	}
	return from.ResolveReference(to).String()
}
