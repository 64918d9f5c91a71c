//go:build js

// Command wasm offers a matcher to the page that the keywords benchmark opens.
package main

import (
	"log"
	"strings"
	"syscall/js"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func main() {
	m := nfa.NewMatcher()
	js.Global().Set("addQueries", js.FuncOf(func(_ js.Value, args []js.Value) any {
		for text := range strings.SplitSeq(args[0].String(), "\n") {
			m.Add(must(xpath.Compile(text, nil)))
		}
		return nil
	}))
	var documents [][]byte
	js.Global().Set("addDocument", js.FuncOf(func(_ js.Value, args []js.Value) any {
		data := make([]byte, args[0].Length())
		js.CopyBytesToGo(data, args[0])
		documents = append(documents, data)
		return nil
	}))
	js.Global().Set("countMatches", js.FuncOf(func(js.Value, []js.Value) any {
		counts := make([]any, len(documents))
		for i, data := range documents {
			counts[i] = len(m.Match(must(xmldoc.Parse(data))).Matched)
		}
		return counts
	}))
	select {}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
