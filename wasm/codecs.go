//go:build js && wasm

package main

import (
	"bytes"
	"slices"
	"strings"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/codec/querylist"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// The page reads links and subscriptions as the commands do. The shapes in this
// file are declared in www/static/page/link.js and transfer.js.

func readLink(args []js.Value) (any, error) {
	link, err := pagelink.Parse(args[0].String())
	if err != nil {
		return nil, &peer.Error{Code: peer.CodeLink, Message: err.Error()}
	}
	asked := link.Request
	return object{
		"secret": link.Secret, "key": link.Key, "loopback": link.Loopback,
		"xpath": asked.XPath, "label": asked.Label, "prefixes": asked.Bindings, "identity": asked.Identity,
		"document": asked.Document, "example": asked.Example,
	}, nil
}

// readBindings takes one binding a line.
func readBindings(args []js.Value) (any, error) {
	lines := slices.DeleteFunc(strings.Split(args[0].String(), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	bindings, err := querylist.ParseBindings("the list of prefixes", lines)
	return bindingsValue(bindings), err
}

// readSubscriptions checks each query here, because bytes that are not UTF-8 would reach JavaScript as valid text.
func readSubscriptions(args []js.Value) (any, error) {
	file, err := querylist.Read(bytes.NewReader(jsutil.ToBytes(args[0])))
	if err != nil {
		return nil, err
	}
	entries := longList(file.Entries, func(e querylist.Entry) any {
		entry := object{"xpath": e.XPath, "label": e.Label, "namespaces": bindingsValue(e.Namespaces), "number": e.Number}
		if _, err := xpath.Compile(e.XPath, e.Namespaces); err != nil {
			entry["problem"] = err.Error()
		}
		return entry
	})
	return object{"exported": file.Export, "entries": entries}, nil
}
