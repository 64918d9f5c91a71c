//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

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
