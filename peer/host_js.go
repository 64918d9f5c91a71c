package peer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/peer/internal/hubclient"
	"example.com/pathcast/peer/internal/storage"
)

func yield() { jsutil.Yield() }

func describeStore(place storage.Place) string {
	if storage.HasFolders() {
		return "the data folder " + place.Data
	} else if place.Identity != "" {
		return "the identity " + place.Identity
	}
	return "the browser's storage"
}

// StorageReason says why the browser's storage failed, if e has [CodeStorage]:
// "full", "refused", "deleted", "taken" (by another tab) or just "failed".
func (e *Error) StorageReason() string { return storage.Reason(e) }

// StorageError says why the peer cannot write, or is nil if it can.
func (p *Peer) StorageError() *Error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.status().Trouble != CodeStorage {
		return nil
	}
	return p.storageTrouble()
}

// An Identity is a member that this browser keeps and no tab has open.
type Identity struct {
	ID            string
	Subscriptions int
	Unread        int // entries of its inbox
	Pending       int // publications without a receipt
	LastUsed      time.Time
}

// Identities lists the idle identities of this network and profile that hold
// something, the last used first. [Config.Identity] opens one.
func (p *Peer) Identities() ([]Identity, error) {
	if p.place.Data == "" {
		return nil, nil
	}
	idle, err := storage.Idle(p.place, p.Status().ID)
	if err != nil {
		return nil, storageError(p.place, err)
	}
	idle = slices.DeleteFunc(idle, func(i storage.Identity) bool { return i.Subscriptions+i.Unread+i.Pending == 0 })
	return convert(idle, func(i storage.Identity) Identity { return Identity(i) }), nil
}

// usePrecision is how stale an identity's time of last use may get.
const usePrecision = 15 * time.Second

// summarise returns a function that keeps the summary current by which other
// tabs choose an identity. Writing it also opens a store that the browser has
// closed, or shows that this cannot be done, before anything depends on it.
func (p *Peer) summarise() func() {
	var last storage.Identity
	return func() {
		now := storage.Identity{Subscriptions: len(p.subscriptions), Unread: p.inbox.Unread(), Pending: len(p.publications), LastUsed: last.LastUsed}
		if p.left || now != last || time.Since(last.LastUsed) > usePrecision || storage.Interrupted(p.store) {
			last, last.LastUsed = now, time.Now()
			summary := storage.Summary(last)
			p.writes.own[summary.Key] = summary.Value
		}
	}
}

// followHost makes the peer go with its page, and come back with it. After
// pagehide the page may run no further task, so all happens within the event.
func (p *Peer) followHost() {
	summarise, withdraw := p.summarise(), sync.OnceFunc(p.suspend)
	p.writes.before = func() {
		// The identity is gone, or another tab's, which the server would drop for this one.
		if storage.Lost(p.store) {
			withdraw()
		}
		summarise()
	}
	p.writes.wake.raise()
	var listeners jsutil.Listeners
	context.AfterFunc(p.life, listeners.Release)
	listeners.On(js.Global(), "pagehide", func(event js.Value) {
		if event.Get("persisted").Truthy() {
			p.input(p.suspend)
		} else {
			p.vanish()
		}
		// The writer may be waiting for a transaction. IndexedDB queues this one behind it.
		go p.writeRound() //nolint:errcheck // nobody is left to tell
	})
	listeners.On(js.Global(), "pageshow", func(event js.Value) {
		if event.Get("persisted").Truthy() {
			p.input(p.redialHub)
		}
	})
	p.followConnectivity(&listeners)
}

var errOffline = errors.New("the browser is offline")

// hostOffline is false where there is no browser to say so.
func hostOffline() bool { return js.Global().Get("navigator").Get("onLine").Equal(js.ValueOf(false)) }

// followConnectivity believes a browser that says it is offline, until the server
// answers all the same. Links are left alone: some may not need what was lost.
func (p *Peer) followConnectivity(listeners *jsutil.Listeners) {
	lose := func() {
		p.hubErr = errOffline
		p.core.HubLost()
	}
	if hostOffline() && !p.address.loopback {
		lose()
	}
	listeners.On(js.Global(), "offline", func(js.Value) {
		p.input(func() {
			if !hubclient.Final(p.hubErr) {
				lose()
				p.redialHub() // a dead socket may look open for a minute
			}
		})
	})
	listeners.On(js.Global(), "online", func(js.Value) {
		p.input(func() {
			if p.hubErr != nil && !hubclient.Final(p.hubErr) {
				p.redialHub() // without the pause between attempts
			}
		})
	})
}

func (p *Peer) redialHub() {
	if p.hangUpHub(); !storage.Lost(p.store) {
		p.callHub()
	}
}

// suspend makes a stay in the back-forward cache look, to the core, like a sleep
// that broke its links.
func (p *Peer) suspend() {
	p.hangUpHub()
	p.core.HubLost()
	for id, a := range p.links {
		p.forget(id)
		a.Abort()
	}
}

// vanish is Leave without the waits.
func (p *Peer) vanish() {
	p.input(func() {
		links := slices.Collect(maps.Values(p.links))
		p.sayGoodbye()
		for _, a := range links {
			a.Abort()
		}
	})
}
