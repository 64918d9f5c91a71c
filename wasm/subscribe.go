//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"example.com/pathcast/internal/jsutil"
	"example.com/pathcast/peer"
)

var errHandler = &peer.Error{Code: "handler", Message: "the handler failed, and its notification waits"}

// toHandler takes a JavaScript function that returns a promise.
func toHandler(handle js.Value) peer.Handler {
	return func(n peer.Notification) error {
		if n.Gap != nil || len(n.Matched) == 0 { // these are events and entries, not notifications
			return nil
		}
		if _, err := jsutil.Await(handle.Invoke(notificationValue(n)), nil); err != nil {
			return errHandler
		}
		return nil
	}
}

func (m *member) subscribe(args []js.Value) (any, error) {
	query := peer.Query{XPath: args[0].String(), Namespaces: toBindings(args[1]), Label: args[2].String()}
	var handler peer.Handler
	if !args[3].IsNull() {
		handler = toHandler(args[3])
	}
	subscription, err := m.Subscribe(context.Background(), query, handler)
	if err != nil {
		return nil, err
	}
	attachment := 0
	if handler != nil {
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

func (m *member) cancel(args []js.Value) (any, error) {
	attachment := args[1].Int()
	subscription := m.attachments[attachment]
	delete(m.attachments, attachment)
	if attachment == 0 {
		subscription = m.stored(args[0])
	}
	if subscription == nil {
		return js.Undefined(), nil // cancelled before
	}
	return js.Undefined(), subscription.Cancel(context.Background())
}

func (m *member) receive(args []js.Value) (any, error) {
	return nil, m.Receive(context.Background(), toHandler(args[0]))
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
