//go:build js && wasm

package main

import (
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/peer"
)

var errHandler = &peer.Error{Code: "handler", Message: "the handler failed, and its notification waits"}

// calls are those of handlers that have yet to end, by number.
var calls = map[int]chan<- bool{}

// endCalls takes the numbers of calls, negated for those that failed. Entering Go
// costs far more than a handler does, so those that end together come together.
func endCalls(args []js.Value) (any, error) {
	for _, number := range fromList(args[0], js.Value.Int) {
		calls[max(number, -number)] <- number > 0
	}
	return nil, nil
}

// toHandler takes a JavaScript function of a notification, its bytes, and a number for endCalls.
func (m *member) toHandler(handle js.Value) peer.Handler {
	return func(n peer.Notification) error {
		if n.Gap != nil || len(n.Matched)+len(n.Replaces) == 0 { // these are events and entries, not notifications
			return nil
		}
		number, succeeded := newNumber(), make(chan bool, 1)
		calls[number] = succeeded
		defer delete(calls, number)
		handle.Invoke(m.describe(n), jsutil.FromBytes(n.Document), number)
		if !<-succeeded {
			return errHandler
		}
		return nil
	}
}

// A description names a notification by what can change between two offers of it.
type description struct {
	index   uint64
	matched int
	read    bool
	state   peer.DocumentState
}

const maxDescriptions = 1024

// describe converts a notification, less its bytes, once for all its handlers.
// Otherwise a document that matches n subscriptions would cost n² conversions.
func (m *member) describe(n peer.Notification) js.Value {
	key := description{n.Index, len(n.Matched), n.Read, n.State}
	value, known := m.descriptions[key]
	if !known {
		if len(m.descriptions) >= maxDescriptions {
			clear(m.descriptions)
		}
		n.Document = nil
		value = js.ValueOf(notificationValue(n))
		m.descriptions[key] = value
	}
	return value
}
