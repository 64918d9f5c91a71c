//go:build js

// Package jsutil turns JavaScript's exceptions, promises and events into their
// Go counterparts, without leaking callbacks.
package jsutil

import (
	"sync"
	"syscall/js"
)

// An Exception is something that JavaScript threw, or rejected a promise with.
type Exception struct{ Name, Message string }

func (e *Exception) Error() string { return e.Name + ": " + e.Message }

// AsError converts a thrown value.
func AsError(thrown js.Value) error {
	text := js.Global().Get("String")
	if thrown.Type() != js.TypeObject {
		return &Exception{"Error", text.Invoke(thrown).String()}
	}
	return &Exception{text.Invoke(thrown.Get("name")).String(), text.Invoke(thrown.Get("message")).String()}
}

// Try runs calls, and returns what JavaScript threw.
func Try(calls func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = AsError(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	calls()
	return nil
}

// Await waits for a promise, or until cancel is closed: some promises never
// settle. It must not be called from a JavaScript callback.
func Await(promise js.Value, cancel <-chan struct{}) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if result := args[0].Index(0); result.Get("status").String() == "fulfilled" {
			settled <- outcome{value: result.Get("value")}
		} else {
			settled <- outcome{err: AsError(result.Get("reason"))}
		}
		return nil
	})
	// A promise's callback cannot be taken back, so it hangs on one that can be settled from here.
	var reject js.Value
	follow := js.FuncOf(func(_ js.Value, args []js.Value) any {
		reject = args[1]
		return promise.Call("then", args[0], reject)
	})
	defer follow.Release()
	defer callback.Release()
	promises := js.Global().Get("Promise")
	promises.Call("allSettled", []any{promises.New(follow)}).Call("then", callback)
	select {
	case o := <-settled:
		return o.value, o.err
	case <-cancel:
		reject.Invoke("cancelled")
		o := <-settled
		return o.value, o.err
	}
}

// Listeners is a set of event handlers that are removed together.
type Listeners struct{ removals []func() }

// On adds a handler. It may wait for other goroutines, but not for JavaScript.
func (l *Listeners) On(target js.Value, event string, handle func(event js.Value)) {
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, callback)
	l.removals = append(l.removals, func() {
		target.Call("removeEventListener", event, callback)
		callback.Release()
	})
}

// Release removes all the handlers.
func (l *Listeners) Release() {
	for _, remove := range l.removals {
		remove()
	}
	l.removals = nil
}

var uint8Array = js.Global().Get("Uint8Array")

// FromBytes copies data into a new Uint8Array.
func FromBytes(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// ToBytes copies an ArrayBuffer or a Uint8Array.
func ToBytes(array js.Value) []byte {
	if !array.InstanceOf(uint8Array) {
		array = uint8Array.New(array)
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

var yielding struct {
	once    sync.Once
	port    js.Value
	waiting []chan struct{}
}

// Yield lets the browser run the tasks that it has queued. Unlike a timer, it
// is not slowed in a hidden tab. It must not be called from a JavaScript callback.
func Yield() {
	yielding.once.Do(func() {
		channel := js.Global().Get("MessageChannel").New()
		yielding.port = channel.Get("port2")
		channel.Get("port1").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
			close(yielding.waiting[0])
			yielding.waiting = yielding.waiting[1:]
			return nil
		}))
	})
	resume := make(chan struct{})
	yielding.waiting = append(yielding.waiting, resume)
	yielding.port.Call("postMessage", nil)
	<-resume
}
