package watch

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/pathcast/internal/codec/split"
)

// Any part of an address but its host may be a key, and a folder's path tells
// of its owner. So other peers know a source only by its title or its label.
// Sources that would share a name are numbered: even a hash of the address
// would let a member test guesses at it.

const (
	folderLabel   = "folder"
	maxTitleBytes = 200
)

// A roster gives each watched source a name of its own.
type roster struct {
	mu    sync.Mutex
	taken map[string]bool
}

// keep takes a name and returns it, or "" if it is taken.
func (r *roster) keep(name string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if name == "" || r.taken[name] {
		return ""
	}
	if r.taken == nil {
		r.taken = map[string]bool{}
	}
	r.taken[name] = true
	return name
}

// rename frees old, and returns the first of "wanted", "wanted (2)" and so on that is free.
func (r *roster) rename(old, wanted string) string {
	r.mu.Lock()
	delete(r.taken, old)
	r.mu.Unlock()
	name := r.keep(wanted)
	for n := 2; name == "" && wanted != ""; n++ {
		name = r.keep(fmt.Sprintf("%s (%d)", wanted, n))
	}
	return name
}

// assignNames lets sources keep the names of earlier runs, and numbers the rest in order.
func (w *Watcher) assignNames(all []*followed) {
	for _, f := range all {
		f.state.Label, f.state.Name = w.labels.keep(f.state.Label), w.titles.keep(f.state.Name)
	}
	for _, f := range all {
		if f.state.Label == "" {
			f.state.Label = w.labels.rename("", f.label())
		}
		if source, remote := f.Source.(*urlSource); remote {
			w.entitle(f, publicTitle(f.state.Title, source.address))
		}
	}
}

func (w *Watcher) entitle(f *followed, title string) {
	if title != f.state.Title || f.state.Name == "" {
		f.state.Title, f.state.Name = title, w.titles.rename(f.state.Name, title)
	}
}

// publicTitle returns a feed's title on one line, or "" if that repeats a part
// of its address, as in "Results for KEY".
func publicTitle(title string, address *url.URL) string {
	if repeats(title, address, couldBeKey) {
		return ""
	}
	return shortTitle(title)
}

func shortTitle(title string) string {
	title = strings.Join(strings.Fields(title), " ")
	return strings.ToValidUTF8(title[:min(len(title), maxTitleBytes)], "")
}

// repeats reports whether text has a part of an address that counts.
func repeats(text string, address *url.URL, counts func(part string) bool) bool {
	password, _ := address.User.Password()
	parts := []string{address.User.Username(), password, address.Path, address.RawQuery}
	query, _ := url.QueryUnescape(address.RawQuery) // if it is malformed, its raw parts still count
	for _, whole := range []string{address.Path, address.EscapedPath(), query, address.RawQuery} {
		parts = append(parts, strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune("/.&=;", r) })...)
	}
	return slices.ContainsFunc(parts, func(part string) bool { return counts(part) && strings.Contains(text, part) })
}

// concealAddress makes a feed's relative links start from the site that it names, or else from
// the top of the server that answered. The feed's own address would be right, and may be a key.
func concealAddress(head *split.Head, given, answered *url.URL) {
	top := &url.URL{Scheme: answered.Scheme, Host: answered.Host, Path: "/"}
	head.Conceal = func(base string) string {
		u, err := top.Parse(strings.TrimSpace(base))
		if err != nil {
			return ""
		}
		for _, own := range []*url.URL{given, answered} {
			isOwn := u.Host == own.Host && u.Path == own.Path && u.RawQuery == own.RawQuery && len(own.RequestURI()) > 1
			if isOwn || u.User != nil || repeats(u.RequestURI(), own, looksRandom) {
				return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"}).String()
			}
		}
		return base
	}
	site, err := top.Parse(head.Conceal(head.Site))
	if err != nil || site.Host == "" {
		site = top
	}
	head.Site = site.String()
}

// looksRandom is narrower than couldBeKey: a feed and its site rightly share "/releases/".
func looksRandom(part string) bool {
	return len(part) >= 20 || len(part) >= 5 && strings.ContainsFunc(part, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) })
}

// couldBeKey leaves out what titles and addresses share by chance, such as "2" and "alerts".
func couldBeKey(part string) bool {
	isWord := !strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLower(r) })
	return len(part) >= 8 || len(part) >= 4 && !isWord
}
