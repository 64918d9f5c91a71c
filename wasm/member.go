//go:build js && wasm

package main

import (
	"context"
	"maps"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/peer"
)

// patience bounds the calls that nothing else would end while the network is away.
const patience = 30 * time.Second

// A member is a peer with what JavaScript holds of it. Both are known by number
// there, so that leaving frees everything. WebAssembly has one thread, and no
// goroutine is interrupted, so the maps need no locks.
type member struct {
	*peer.Peer
	number       int
	attachments  map[int]*peer.Subscription   // the handles that have a handler, or are transient
	publications map[string]*peer.Publication // whose receipt may yet be asked for
	descriptions map[description]js.Value     // of notifications that were lately offered
	searches     map[int]*search
	reported     uint64 // the inbox has been searched for gaps up to here
}

var (
	members    = map[int]*member{}
	lastNumber int
)

func newNumber() int {
	lastNumber++
	return lastNumber
}

func open(args []js.Value) (any, error) {
	p, err := peer.Open(peer.Config{Link: args[0].String(), Data: args[1].String(), Identity: args[2].String(), Roam: args[3].Bool()})
	if err != nil {
		return nil, err
	}
	m := &member{
		Peer: p, number: newNumber(), reported: p.Status().InboxNewest,
		attachments: map[int]*peer.Subscription{}, publications: map[string]*peer.Publication{},
		descriptions: map[description]js.Value{}, searches: map[int]*search{},
	}
	members[m.number] = m
	return m.number, nil
}

// method makes a function whose first argument is a member's number.
func method(f func(*member, []js.Value) (any, error)) function {
	return func(args []js.Value) (any, error) {
		m := members[args[0].Int()]
		if m == nil {
			return nil, &peer.Error{Code: peer.CodeLeft, Message: "this peer has left the network"}
		}
		return f(m, args[1:])
	}
}

func getter(get func(*member) any) js.Func {
	return immediate(method(func(m *member, _ []js.Value) (any, error) { return get(m), nil }))
}

func peerExports() object {
	exports := object{
		"watch":      immediate(method((*member).watch)),
		"connected":  waiting(method((*member).connected)),
		"status":     getter((*member).status),
		"view":       getter(func(m *member) any { return viewValue(m.View()) }),
		"survey":     waiting(method((*member).survey)),
		"identities": waiting(method((*member).identities)),
		"absorb":     waiting(method((*member).absorb)),
		"leave":      waiting(method((*member).leave)),
		"forget":     getter((*member).forget),

		"subscribe":     waiting(method((*member).subscribe)),
		"subscriptions": getter((*member).subscriptions),
		"rename":        immediate(method((*member).rename)),
		"cancel":        waiting(method((*member).cancel)),
		"retire":        waiting(method((*member).retire)),

		"receive":  waiting(method((*member).receive)),
		"entries":  waiting(method((*member).entries)),
		"load":     waiting(method((*member).load)),
		"markRead": immediate(method((*member).markRead)),
		"delete":   immediate(method((*member).remove)),

		"search":    waiting(method((*member).startSearch)),
		"nextHit":   waiting(method((*member).nextHit)),
		"endSearch": waiting(method((*member).endSearch)),
		"catalogue": waiting(method((*member).catalogue)),
		"withdraw":  waiting(method((*member).withdraw)),

		"pushKeys": errand(func(ctx context.Context, m *member, _ []js.Value) (any, error) {
			keys, err := m.PushKeys(ctx)
			return plainList(keys), err
		}),
		"pushTo": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return js.Undefined(), m.PushTo(ctx, args[0].String(), args[1].String())
		}),

		"enqueue": waiting(method((*member).enqueue)),
		"receipt": waiting(method((*member).receipt)),
		"resumed": getter((*member).resumed),
		"outbox":  getter(func(m *member) any { return list(m.Outbox(), progressValue) }),
	}
	maps.Copy(exports, groupExports())
	return exports
}

// watch reports every change, until the peer leaves, as an event's type and detail.
func (m *member) watch(args []js.Value) (any, error) {
	report := args[0]
	go func() {
		var listeners jsutil.Listeners
		defer listeners.Release()
		for _, event := range []string{"online", "offline"} {
			listeners.On(js.Global(), event, func(js.Value) { report.Invoke("status", m.status()) })
		}
		for change := range m.Changes(context.Background()) {
			if change&peer.StatusChanged != 0 {
				report.Invoke("status", m.status())
			}
			if change&peer.SubscriptionsChanged != 0 {
				report.Invoke("subscriptions")
			}
			if change&peer.MembersChanged != 0 {
				report.Invoke("members")
			}
			if change&peer.OutboxChanged != 0 {
				report.Invoke("outbox")
			}
			if change&peer.InboxChanged != 0 {
				report.Invoke("inbox")
				m.reportGaps(report)
			}
		}
	}()
	return nil, nil
}

func (m *member) reportGaps(report js.Value) {
	for _, entry := range m.Inbox(m.reported) {
		m.reported = entry.Index
		if entry.Gap != nil {
			report.Invoke("gap", gapValue(entry))
		}
	}
}

func (m *member) connected(args []js.Value) (any, error) {
	const century = 100 * 365 * 24 * time.Hour // stands in for Infinity
	timeout := min(args[0].Float()*float64(time.Millisecond), float64(century))
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(timeout))
	defer cancel()
	return js.Undefined(), m.WaitConnected(ctx)
}

func (m *member) survey([]js.Value) (any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	visits, err := m.Survey(ctx)
	return longList(visits, visitValue), err
}

func (m *member) identities([]js.Value) (any, error) {
	idle, err := m.Identities()
	return list(idle, identityValue), err
}

func (m *member) absorb(args []js.Value) (any, error) {
	return method(func(other *member, _ []js.Value) (any, error) {
		return js.Undefined(), m.Absorb(context.Background(), other.Peer)
	})(args)
}

func (m *member) leave([]js.Value) (any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return js.Undefined(), m.Leave(ctx)
}

// forget frees a member that has left, and returns its last status.
func (m *member) forget() any {
	delete(members, m.number)
	return m.status()
}

// longList is list for thousands of items: it lets the page handle input meanwhile.
func longList[T any](items []T, convert func(T) any) js.Value {
	array := js.Global().Get("Array").New()
	for i, item := range items {
		if i%250 == 249 {
			jsutil.Yield()
		}
		array.SetIndex(i, convert(item))
	}
	return array
}
