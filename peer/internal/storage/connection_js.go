package storage

import (
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
)

const objectStore = "entries"

// callIndexedDB calls a method of the factory, which a browser may withhold.
func callIndexedDB(method string, args ...any) (result js.Value, err error) {
	factory, err := global("indexedDB")
	if err != nil {
		return result, err
	}
	err = jsutil.Try(func() { result = factory.Call(method, args...) })
	return result, explain(err)
}

// global reads a property of the window. Js.Value.Get cannot survive a getter that throws.
func global(name string) (value js.Value, err error) {
	err = jsutil.Try(func() { value = js.Global().Get("Reflect").Call("get", js.Global(), name) })
	if err == nil && !value.Truthy() {
		err = errRefused
	}
	return value, explain(err)
}

// settle waits for a request or a transaction to fire one of two events.
func settle(target js.Value, success, failure string) error {
	done := make(chan error, 1)
	var listeners jsutil.Listeners
	defer listeners.Release()
	listeners.On(target, success, func(js.Value) { done <- nil })
	listeners.On(target, failure, func(js.Value) { done <- jsutil.AsError(target.Get("error")) })
	return explain(<-done)
}

// A connection is an IndexedDB database that is open, until either side closes it.
type connection struct {
	db        js.Value
	closed    bool
	listeners jsutil.Listeners
}

// connect opens a database. If there is none, it first calls absent with the request.
func connect(name string, absent func(request js.Value)) (*connection, error) {
	request, err := callIndexedDB("open", name, 1)
	if err != nil {
		return nil, err
	}
	var listeners jsutil.Listeners
	defer listeners.Release()
	listeners.On(request, "upgradeneeded", func(js.Value) {
		_ = jsutil.Try(func() { absent(request) }) // if this fails, so does the request
	})
	if err := settle(request, "success", "error"); err != nil {
		return nil, err
	}
	c := &connection{db: request.Get("result")}
	c.closeOn("close")
	return c, nil
}

// connectIfPresent does not put an empty database in the place of a deleted one.
func connectIfPresent(name string) (*connection, error) {
	deleted := false
	c, err := connect(name, func(request js.Value) {
		deleted = true
		request.Get("transaction").Call("abort")
	})
	if deleted {
		return nil, errDeleted
	}
	return c, err
}

func (c *connection) closeOn(event string) {
	c.listeners.On(c.db, event, func(js.Value) { c.close() })
}

// close lets the transactions that have begun finish.
func (c *connection) close() {
	c.closed = true
	c.listeners.Release()
	c.db.Call("close")
}

// A transactor makes requests in one transaction, and waits until it has committed.
type transactor func(mode string, request func(store js.Value)) error

func (c *connection) transact(mode string, request func(store js.Value)) error {
	var tx js.Value
	err := jsutil.Try(func() {
		tx = c.db.Call("transaction", objectStore, mode, map[string]any{"durability": "strict"})
		request(tx.Call("objectStore", objectStore))
		// After a commit, Chromium ends a transaction before a large value has been read.
		if mode == "readwrite" {
			tx.Call("commit")
		}
	})
	if err != nil {
		if tx.Truthy() {
			_ = jsutil.Try(func() { tx.Call("abort") }) // throws if it has ended already
		}
		return explain(err)
	}
	return settle(tx, "complete", "abort")
}

func get(transact transactor, key string) ([]byte, error) {
	var request js.Value
	if err := transact("readonly", func(store js.Value) { request = store.Call("get", key) }); err != nil {
		return nil, err
	}
	if value := request.Get("result"); value.Truthy() {
		return jsutil.ToBytes(value), nil
	}
	return nil, nil
}
