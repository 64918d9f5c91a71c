package peer

import (
	"context"
	"maps"
	"slices"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/jsutil"
	"example.com/pathcast/peer/internal/storage"
)

func yield() { jsutil.Yield() }

func describeStore(place storage.Place) string {
	if place.Identity != "" {
		return "the identity " + place.Identity
	}
	return "the browser's storage"
}

// An Identity is a member that this browser keeps and no tab has open.
type Identity struct {
	ID            string
	Subscriptions int
	LastUsed      time.Time
}

// Identities lists the idle identities of this network and profile that have
// subscriptions, the last used first. [Config.Identity] opens one.
func (p *Peer) Identities() ([]Identity, error) {
	if p.place.Data == "" {
		return nil, nil
	}
	idle, err := storage.Idle(p.place)
	if err != nil {
		return nil, storageError(p.place, err)
	}
	idle = slices.DeleteFunc(idle, func(i storage.Identity) bool { return i.Subscriptions == 0 })
	return convert(idle, func(i storage.Identity) Identity { return Identity(i) }), nil
}

// usePrecision is how stale an identity's time of last use may get.
const usePrecision = 15 * time.Second

// hostState is the summary that other tabs last got of this identity.
type hostState struct {
	subscriptions int
	used          time.Time
}

func (p *Peer) noteUse() {
	if p.left || len(p.subscriptions) != p.host.subscriptions || time.Since(p.host.used) > usePrecision {
		p.host = hostState{len(p.subscriptions), time.Now()}
		summary := storage.Summary(p.host.subscriptions, p.host.used)
		p.writes.own[summary.Key] = summary.Value
	}
}

// followHost makes the peer go with its page, and come back with it.
func (p *Peer) followHost() {
	var listeners jsutil.Listeners
	context.AfterFunc(p.life, listeners.Release)
	listeners.On(js.Global(), "pagehide", func(event js.Value) {
		p.input(func() { p.hide(event.Get("persisted").Truthy()) })
	})
	listeners.On(js.Global(), "pageshow", func(event js.Value) {
		if event.Get("persisted").Truthy() {
			p.input(p.callHub)
		}
	})
}

// hide does all that it can at once, since the page may run no further task.
func (p *Peer) hide(mayReturn bool) {
	links := slices.Collect(maps.Values(p.links))
	p.host.used = time.Time{}
	p.writes.wake.raise()
	if mayReturn {
		// To the core, a stay in the back-forward cache is a sleep that broke its links.
		p.hangUpHub()
		p.core.HubLost()
		for id := range p.links {
			p.forget(id)
		}
	} else {
		if p.place.Data == "" {
			p.endAllSubscriptions()
			p.drain()
		}
		p.sayGoodbye()
	}
	for _, a := range links {
		a.Abort()
	}
}
