// Command probe offers the engine to a page, so that a test can compare its answers there
// with the native ones.
package main

import (
	"encoding/base64"
	"syscall/js"

	"example.com/pathcast/e2e/engine/internal/probe"
)

func main() {
	js.Global().Set("answer", js.FuncOf(func(_ js.Value, args []js.Value) any {
		document, err := base64.StdEncoding.DecodeString(args[0].String())
		if err != nil {
			return err.Error()
		}
		return probe.Answer(document, args[1].String())
	}))
	select {}
}
