package watch

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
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
func (w *watcher) assignNames(all []*followed) {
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

func (w *watcher) entitle(f *followed, title string) {
	if title != f.state.Title || f.state.Name == "" {
		f.state.Title, f.state.Name = title, w.titles.rename(f.state.Name, title)
	}
}

// publicTitle returns a feed's title on one line, or "" if that repeats a part
// of its address, as in "Results for KEY".
func publicTitle(title string, address *url.URL) string {
	password, _ := address.User.Password()
	parts := []string{address.User.Username(), password, address.Path, address.RawQuery}
	query, _ := url.QueryUnescape(address.RawQuery) // if it is malformed, its raw parts still count
	for _, text := range []string{address.Path, address.EscapedPath(), query, address.RawQuery} {
		parts = append(parts, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/.&=;", r) })...)
	}
	if slices.ContainsFunc(parts, func(part string) bool { return couldBeKey(part) && strings.Contains(title, part) }) {
		return ""
	}
	title = strings.Join(strings.Fields(title), " ")
	return strings.ToValidUTF8(title[:min(len(title), maxTitleBytes)], "")
}

// couldBeKey leaves out what titles and addresses share by chance, such as "2" and "alerts".
func couldBeKey(part string) bool {
	isWord := !strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLower(r) })
	return len(part) >= 8 || len(part) >= 4 && !isWord
}
