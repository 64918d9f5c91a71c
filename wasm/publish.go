//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

// enqueue gives a document its place in the order. The caller then asks for its receipt, once.
func (m *member) enqueue(args []js.Value) (any, error) {
	if failure := m.StorageError(); failure != nil { // of which the core may not know yet
		return nil, failure
	}
	document := peer.Document{
		Name: args[0].String(), Bytes: jsutil.ToBytes(args[1]), Iterative: args[2].Bool(), Key: args[3].String(), Meta: toBindings(args[6]),
	}
	var err error
	if document.Expires, err = period.Ahead(args[4].String()); err != nil {
		return nil, err
	}
	if document.Keep, err = period.Keep(args[5].String()); err != nil {
		return nil, err
	}
	publication, err := m.Enqueue(context.Background(), document)
	if err != nil {
		return nil, err
	}
	m.publications[publication.ID] = publication
	return publication.ID, nil
}

// resumed lists what an earlier run left in the outbox. The caller then asks for each receipt, once.
func (m *member) resumed() any {
	return list(m.Resumed(), func(publication *peer.Publication) any {
		m.publications[publication.ID] = publication
		return object{"id": publication.ID, "name": publication.Name}
	})
}

// receipt also takes a function, which it calls once a reload could no longer lose the document.
func (m *member) receipt(args []js.Value) (any, error) {
	id := args[0].String()
	publication := m.publications[id]
	delete(m.publications, id)
	if onStored := args[1]; onStored.Truthy() && publication.Accepted(context.Background()) == nil {
		onStored.Invoke()
	}
	receipt, err := publication.Wait(context.Background())
	if err != nil {
		return nil, err
	}
	return receiptValue(receipt), nil
}

func receiptValue(r peer.Receipt) any {
	return object{
		"id": r.ID, "name": r.Name, "matched": r.Matched, "delivered": r.Delivered, "stored": r.Stored, "kept": r.Kept,
		"alone": r.Alone, "mended": plainList(r.Mended), "trace": list(r.Trace, visitValue),
	}
}
