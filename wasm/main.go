//go:build js && wasm

// Command wasm is the program that runs in a browser: JavaScript's calls to peer
// and nfa, and nothing else. www/static/loader.js starts it, and pathcast.js
// makes an API of it.
package main

import (
	"syscall/js"

	"example.com/pathcast/peer"
)

// host is what the loader lends to the program, and where it finds the exports.
// It is a global only while the program starts.
var host = js.Global().Get("pathcastHost")

func main() {
	peer.UseWorker(func() js.Value { return host.Call("startWorker") })

	exports := host.Get("exports")
	exports.Set("open", waiting(open))
	exports.Set("peer", peerExports())
	exports.Set("endCalls", immediate(endCalls))
	exports.Set("check", immediate(check))
	exports.Set("checkSize", immediate(checkSize))
	exports.Set("text", immediate(text))
	exports.Set("isJSON", immediate(isJSON))
	exports.Set("qr", immediate(qrCode))
	exports.Set("writeRecipe", immediate(writeRecipe))
	exports.Set("recogniseRecipe", immediate(recogniseRecipe))
	exports.Set("newGroup", immediate(newGroup))
	exports.Set("readLink", immediate(readLink))
	exports.Set("readBindings", immediate(readBindings))
	exports.Set("readSubscriptions", waiting(readSubscriptions))

	// These two are for Workers.
	exports.Set("inspector", inspectorExports())
	exports.Set("serveJobs", immediate(func(args []js.Value) (any, error) {
		peer.ServeJobs(args[0])
		return nil, nil
	}))
	select {}
}
