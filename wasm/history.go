//go:build js && wasm

package main

import (
	"context"
	"iter"
	"syscall/js"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

// A search is one that JavaScript reads hit by hit.
type search struct {
	next   func() (peer.Notification, error, bool)
	stop   func()
	cancel context.CancelFunc
	busy   bool
}

func (m *member) startSearch(args []js.Value) (any, error) {
	since, err := period.Ago(args[2].String())
	if err != nil {
		return nil, err
	}
	namespaces, variables := toBindings(args[1]), toVariables(args[4])
	queries := fromList(args[0], func(xpath js.Value) peer.Query {
		return peer.Query{XPath: xpath.String(), Namespaces: namespaces, Variables: variables}
	})
	ctx, cancel := context.WithCancel(context.Background())
	s, number := &search{cancel: cancel}, newNumber()
	s.next, s.stop = iter.Pull2(m.Search(ctx, peer.Search{Queries: queries, Since: since, All: args[3].Bool()}))
	m.searches[number] = s
	return number, nil
}

// nextHit gives null after the last.
func (m *member) nextHit(args []js.Value) (any, error) {
	s := m.searches[args[0].Int()]
	if s == nil {
		return nil, nil
	}
	s.busy = true
	hit, err, more := s.next()
	if s.busy = false; m.searches[args[0].Int()] == nil {
		s.stop()
	}
	if !more || err != nil {
		return nil, err
	}
	return notificationValue(hit), nil
}

func (m *member) endSearch(args []js.Value) (any, error) {
	if s := m.searches[args[0].Int()]; s != nil {
		delete(m.searches, args[0].Int())
		if s.cancel(); !s.busy {
			s.stop()
		}
	}
	return nil, nil
}

func (m *member) catalogue([]js.Value) (any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	catalogue, err := m.Catalogue(ctx)
	return object{"partial": catalogue.Partial, "kinds": longList(catalogue.Kinds, func(k peer.Kind) any {
		return object{"source": k.Source, "author": k.Author, "root": k.Root, "count": k.Count, "first": timeValue(k.First), "last": timeValue(k.Last)}
	})}, err
}

func (m *member) withdraw(args []js.Value) (any, error) {
	withdraw := m.Withdraw
	if args[1].Bool() {
		withdraw = m.WithdrawKey
	}
	receipt, err := withdraw(context.Background(), args[0].String())
	if err != nil {
		return nil, err
	}
	return receiptValue(receipt), nil
}
