package storage

import (
	"errors"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
)

const objectStore = "entries"

// A database is one identity's store. Each has an IndexedDB database to itself,
// so that a frozen tab's open transaction holds up no other tab.
type database struct {
	db      js.Value
	release func() // of the identity's lock
}

// callIndexedDB calls a method of the factory, which a browser may withhold.
func callIndexedDB(method string, args ...any) (result js.Value, err error) {
	factory, err := global("indexedDB")
	if err != nil {
		return result, err
	}
	err = jsutil.Try(func() { result = factory.Call(method, args...) })
	return result, err
}

// global reads a property of the window. Js.Value.Get cannot survive a getter that throws.
func global(name string) (value js.Value, err error) {
	err = jsutil.Try(func() { value = js.Global().Get("Reflect").Call("get", js.Global(), name) })
	if err == nil && !value.Truthy() {
		err = errors.New("the browser offers no " + name)
	}
	return value, err
}

// settle waits for a request or a transaction to fire one of two events.
func settle(target js.Value, success, failure string) error {
	done := make(chan error, 1)
	var listeners jsutil.Listeners
	defer listeners.Release()
	listeners.On(target, success, func(js.Value) { done <- nil })
	listeners.On(target, failure, func(js.Value) { done <- jsutil.AsError(target.Get("error")) })
	err := <-done
	if thrown, ok := errors.AsType[*jsutil.Exception](err); ok && thrown.Name == "QuotaExceededError" {
		return errors.New("the browser's storage for this site is full")
	}
	return err
}

func openDatabase(name string, release func()) (*database, error) {
	request, err := callIndexedDB("open", name, 1)
	if err == nil {
		var listeners jsutil.Listeners
		defer listeners.Release()
		listeners.On(request, "upgradeneeded", func(js.Value) {
			// If this fails, so does the request.
			_ = jsutil.Try(func() { request.Get("result").Call("createObjectStore", objectStore) })
		})
		err = settle(request, "success", "error")
	}
	if err != nil {
		release()
		return nil, err
	}
	return &database{request.Get("result"), release}, nil
}

// transact makes requests in one transaction, and waits until it has committed.
func (d *database) transact(mode string, request func(store js.Value)) error {
	var tx js.Value
	err := jsutil.Try(func() {
		tx = d.db.Call("transaction", objectStore, mode, map[string]any{"durability": "strict"})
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
		return err
	}
	return settle(tx, "complete", "abort")
}

func (d *database) Get(key string) ([]byte, error) {
	var request js.Value
	if err := d.transact("readonly", func(store js.Value) { request = store.Call("get", key) }); err != nil {
		return nil, err
	}
	if value := request.Get("result"); value.Truthy() {
		return jsutil.ToBytes(value), nil
	}
	return nil, nil
}

func (d *database) Scan(prefix string) ([]Entry, error) {
	var keys, values js.Value
	err := d.transact("readonly", func(store js.Value) {
		span := js.Global().Get("IDBKeyRange").Call("bound", prefix, prefix+"\uffff")
		keys, values = store.Call("getAllKeys", span), store.Call("getAll", span)
	})
	if err != nil {
		return nil, err
	}
	keys, values = keys.Get("result"), values.Get("result")
	entries := make([]Entry, keys.Length())
	for i := range entries {
		entries[i] = Entry{Key: keys.Index(i).String(), Value: jsutil.ToBytes(values.Index(i))}
		if i%1000 == 999 {
			jsutil.Yield()
		}
	}
	return entries, nil
}

func (d *database) Write(entries []Entry) error {
	return d.transact("readwrite", func(store js.Value) {
		for _, e := range entries {
			if e.Value == nil {
				store.Call("delete", e.Key)
			} else {
				store.Call("put", jsutil.FromBytes(e.Value), e.Key)
			}
		}
	})
}

func (d *database) Close() error {
	d.db.Call("close")
	d.release()
	return nil
}
