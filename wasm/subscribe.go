//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

var errHandler = &peer.Error{Code: "handler", Message: "the handler failed, and its notification waits"}

// toHandler takes a JavaScript function of a notification, its bytes, and a
// callback that it must call once, with whether it succeeded.
func (m *member) toHandler(handle js.Value) peer.Handler {
	return func(n peer.Notification) error {
		if n.Gap != nil || len(n.Matched)+len(n.Replaces) == 0 { // these are events and entries, not notifications
			return nil
		}
		succeeded := make(chan bool, 1)
		finish := js.FuncOf(func(_ js.Value, args []js.Value) any {
			succeeded <- args[0].Bool()
			return nil
		})
		defer finish.Release()
		handle.Invoke(m.describe(n), jsutil.FromBytes(n.Document), finish)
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

func (m *member) subscribe(args []js.Value) (any, error) {
	since, err := period.Ago(args[4].String())
	if err != nil {
		return nil, err
	}
	query := peer.Query{XPath: args[0].String(), Namespaces: toBindings(args[1]), Variables: toVariables(args[5]), Label: args[2].String(), Since: since, Transient: args[6].Bool()}
	var handler peer.Handler
	if !args[3].IsNull() {
		handler = m.toHandler(args[3])
	}
	subscription, err := m.Subscribe(context.Background(), query, handler)
	if err != nil {
		return nil, err
	}
	attachment := 0
	if handler != nil || query.Transient {
		attachment = newNumber()
		m.attachments[attachment] = subscription
	}
	return subscriptionValue(subscription, attachment), nil
}

func (m *member) subscriptions() any {
	return list(m.Subscriptions(), func(s *peer.Subscription) any { return subscriptionValue(s, 0) })
}

// stored returns a handle with no handler, or nil if the subscription has ended.
func (m *member) stored(id js.Value) *peer.Subscription {
	wanted := toNumber(id)
	for _, subscription := range m.Subscriptions() {
		if subscription.ID() == wanted {
			return subscription
		}
	}
	return nil
}

func (m *member) rename(args []js.Value) (any, error) {
	subscription := m.stored(args[0])
	if subscription == nil {
		return nil, &peer.Error{Code: peer.CodeNotFound, Message: "the subscription has been cancelled"}
	}
	return nil, subscription.SetLabel(args[1].String())
}

// handle returns what a subscription's id and attachment stand for, or nil if that has ended.
func (m *member) handle(args []js.Value) *peer.Subscription {
	if attachment := args[1].Int(); attachment != 0 {
		return m.attachments[attachment]
	}
	return m.stored(args[0])
}

func (m *member) cancel(args []js.Value) (any, error) {
	subscription := m.handle(args)
	if subscription == nil {
		return js.Undefined(), nil
	}
	delete(m.attachments, args[1].Int())
	return js.Undefined(), subscription.Cancel(context.Background())
}

// retire leaves the handler attached, for what is still on its way.
func (m *member) retire(args []js.Value) (any, error) {
	subscription := m.handle(args)
	if subscription == nil {
		return js.Undefined(), nil
	}
	return js.Undefined(), subscription.Retire(context.Background())
}

func (m *member) receive(args []js.Value) (any, error) {
	return nil, m.Receive(context.Background(), m.toHandler(args[0]))
}

func (m *member) entries(args []js.Value) (any, error) {
	return longList(m.Inbox(toNumber(args[0])), notificationValue), nil
}

func (m *member) load(args []js.Value) (any, error) {
	notification, err := m.Load(toNumber(args[0]))
	if err != nil {
		return nil, err
	}
	return notificationValue(notification), nil
}

func (m *member) markRead(args []js.Value) (any, error) {
	m.MarkRead(args[1].Bool(), fromList(args[0], toNumber)...)
	return nil, nil
}

func (m *member) remove(args []js.Value) (any, error) {
	m.Delete(fromList(args[0], toNumber)...)
	return nil, nil
}
