//go:build js && wasm

package main

import (
	"errors"
	"syscall/js"
	"time"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer"
)

type (
	// A function's result is anything that js.ValueOf takes.
	function func(args []js.Value) (any, error)
	object   = map[string]any
)

// immediate exports a function that never waits for JavaScript. Go cannot throw,
// so it returns its Error.
func immediate(f function) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		result, err := f(args)
		if err != nil {
			return errorValue(err)
		}
		return result
	})
}

// waiting exports a function that may block. Its caller passes a promise's
// resolve and reject before the arguments.
func waiting(f function) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		go func() {
			if result, err := f(args[2:]); err != nil {
				args[1].Invoke(errorValue(err))
			} else {
				args[0].Invoke(result)
			}
		}()
		return nil
	})
}

func errorValue(err error) js.Value {
	failure := &peer.Error{Code: "bad-argument"}
	if fault := (*xmldoc.Error)(nil); !errors.As(err, &failure) && errors.As(err, &fault) {
		failure = &peer.Error{Code: peer.CodeDocument, Line: fault.Line, Column: fault.Column}
		if fault.Limit {
			failure.Code = peer.CodeLimit
		}
	}
	value := js.Global().Get("Error").New(err.Error())
	value.Set("code", string(failure.Code))
	if failure.Code == peer.CodeStorage {
		value.Set("reason", failure.StorageReason())
	}
	if failure.Line > 0 {
		value.Set("line", failure.Line)
		value.Set("column", failure.Column)
	}
	return value
}

func list[T any](items []T, convert func(T) any) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}

func plainList[T any](items []T) []any {
	return list(items, func(item T) any { return item })
}

func fromList[T any](array js.Value, convert func(js.Value) T) []T {
	items := make([]T, array.Length())
	for i := range items {
		items[i] = convert(array.Index(i))
	}
	return items
}

func toNumber(v js.Value) uint64 { return uint64(max(0, v.Float())) }

// toBindings reads [prefix, URI] pairs.
func toBindings(pairs js.Value) map[string]string {
	bindings := make(map[string]string)
	for i := range pairs.Length() {
		bindings[pairs.Index(i).Index(0).String()] = pairs.Index(i).Index(1).String()
	}
	return bindings
}

// toVariables takes pairs whose values are strings, numbers or booleans.
func toVariables(pairs js.Value) map[string]any {
	variables := make(map[string]any)
	for i := range pairs.Length() {
		switch name, value := pairs.Index(i).Index(0).String(), pairs.Index(i).Index(1); value.Type() {
		case js.TypeNumber:
			variables[name] = value.Float()
		case js.TypeBoolean:
			variables[name] = value.Bool()
		default:
			variables[name] = value.String()
		}
	}
	return variables
}

func bindingsValue(bindings map[string]string) any {
	value := object{}
	for prefix, uri := range bindings {
		value[prefix] = uri
	}
	return value
}

func timeValue(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
