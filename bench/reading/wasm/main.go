//go:build js

// Command wasm offers the XML reader to the page that the reading benchmark opens.
package main

import (
	"syscall/js"

	"example.com/pathcast/nfa/xmldoc"
)

func main() {
	js.Global().Set("readXML", js.FuncOf(func(_ js.Value, args []js.Value) any {
		data := make([]byte, args[0].Length())
		js.CopyBytesToGo(data, args[0])
		d, err := xmldoc.Parse(data)
		if err != nil {
			return err.Error()
		}
		return d.Len()
	}))
	select {}
}
