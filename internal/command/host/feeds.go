package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/pathcast/internal/command/jsonfile"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/watch"
)

const (
	feedsFile = "feeds.json"
	maxFeeds  = 5000
	maxList   = 4 << 20 // bytes of one request
)

// Feeds are those that admins have added, beside those that the operator has given.
type Feeds struct {
	dir          string
	allowPrivate bool

	mu      sync.Mutex
	given   []watch.Source
	added   []string // addresses
	watcher *watch.Watcher
}

// OpenFeeds reads a folder's list. Unless it is allowed, a feed on it cannot reach a private address.
func OpenFeeds(dir string, given []watch.Source, allowPrivate bool) (*Feeds, error) {
	f := &Feeds{dir: dir, given: given, allowPrivate: allowPrivate}
	_, err := jsonfile.Load(dir, feedsFile, &f.added)
	return f, err
}

// Watch has a watcher of the given sources follow the list too.
func (f *Feeds) Watch(watcher *watch.Watcher) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watcher = watcher
	for _, address := range f.added {
		source, err := watch.Feed(address, f.allowPrivate)
		if err == nil {
			err = watcher.Add(source)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Routes are for admins.
func (f *Feeds) Routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /feeds", f.answer(func(*http.Request) error { return nil }))
	routes.HandleFunc("POST /feeds", f.answer(f.add))
	routes.HandleFunc("DELETE /feeds/{id}", f.answer(f.remove))
	return routes
}

// A feed is a source as admins see it.
type feed struct {
	ID       string    `json:"id"`
	Address  string    `json:"address"`
	Title    string    `json:"title"`
	Fixed    bool      `json:"fixed"` // the operator has given it
	LastPoll time.Time `json:"lastPoll,omitzero"`
	Error    string    `json:"error,omitempty"`
}

func idOf(source watch.Source) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(source.String())))
}

func (f *Feeds) isGiven(source watch.Source) bool {
	return slices.ContainsFunc(f.given, func(given watch.Source) bool { return idOf(given) == idOf(source) })
}

// answer makes a change, and gives the list.
func (f *Feeds) answer(change func(*http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		r.Body = http.MaxBytesReader(w, r.Body, maxList)
		if err := change(r); err != nil {
			w.WriteHeader(http.StatusBadRequest)
			_ = report.WriteJSON(w, report.NewFailure("", err)) // a client that has gone needs no answer
			return
		}
		list := []feed{}
		for _, polled := range f.watcher.List() {
			one := feed{ID: idOf(polled.Source), Address: polled.Source.String(), Title: polled.Title, Fixed: f.isGiven(polled.Source), LastPoll: polled.LastPoll}
			if polled.Err != nil {
				one.Error = polled.Err.Error()
			}
			if one.Fixed { // its address may hold a key, which is the operator's
				one.Address, one.Error = polled.Label, polled.Fault
			}
			list = append(list, one)
		}
		_ = report.WriteJSON(w, list)
	}
}

// add takes addresses, one a line, or OPML. It adds all or none.
func (f *Feeds) add(r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	addresses := strings.Fields(string(body))
	if strings.Contains(string(body), "<") {
		var unusable []error
		if addresses, unusable, err = watch.ReadOPML(body); err != nil || len(addresses) == 0 {
			return errors.Join(append(unusable, err)...)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(addresses) == 0 || len(addresses)+len(f.added) > maxFeeds {
		return fmt.Errorf("give a feed's address or an OPML list; a host watches at most %d", maxFeeds)
	}
	list, sources := slices.Clone(f.added), []watch.Source(nil)
	for _, address := range addresses {
		source, err := watch.Feed(address, f.allowPrivate)
		if err != nil {
			return err
		}
		if !slices.Contains(list, address) && !f.isGiven(source) {
			list, sources = append(list, address), append(sources, source)
		}
	}
	if err := f.save(list); err != nil {
		return err
	}
	for _, source := range sources {
		err = errors.Join(err, f.watcher.Add(source))
	}
	return err
}

func (f *Feeds) remove(r *http.Request) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var removed watch.Source
	list := slices.DeleteFunc(slices.Clone(f.added), func(address string) bool {
		source, err := watch.Feed(address, f.allowPrivate)
		if err == nil && idOf(source) == r.PathValue("id") && !f.isGiven(source) {
			removed = source
			return true
		}
		return false
	})
	if removed == nil {
		return errors.New("no admin has added such a feed; one that was given with --watch is the operator's to remove")
	}
	err := f.save(list)
	if err == nil {
		f.watcher.Remove(removed)
	}
	return err
}

func (f *Feeds) save(list []string) error {
	err := jsonfile.Store(f.dir, feedsFile, list)
	if err == nil {
		f.added = list
	}
	return err
}
