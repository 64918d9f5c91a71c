//go:build js && wasm

package main

import (
	"syscall/js"

	"example.com/pathcast/internal/codec/recipe"
	"example.com/pathcast/peer"
)

// writeRecipe is given the table of counties, which peer.Recipe would add to every visitor's download.
func writeRecipe(args []js.Value) (any, error) {
	r, err := recipe.Write(args[0].String(), args[1].String(), recipe.Table(args[2].String()))
	if err != nil {
		return nil, &peer.Error{Code: peer.CodeQuery, Message: err.Error()}
	}
	return object{"xpath": r.XPath, "label": r.Label}, nil
}

func recogniseRecipe(args []js.Value) (any, error) {
	if kind, text, ok := recipe.Recognise(args[0].String()); ok {
		return object{"kind": kind, "text": text}, nil
	}
	return nil, nil
}
