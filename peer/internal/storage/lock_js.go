package storage

import (
	"sync"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
)

// A locker gives names to one tab at a time. The browser takes a lock back
// when its tab closes or crashes, and leaves it with a tab that is frozen.
type locker interface {
	// acquire returns a nil release if the name is taken.
	acquire(name string) (release func(), err error)
	free(name string) bool
}

func newLocker() locker {
	if locks := js.Global().Get("navigator").Get("locks"); locks.Truthy() {
		return webLocks{locks}
	}
	return connectionLocks{}
}

type webLocks struct{ manager js.Value }

func (w webLocks) acquire(name string) (func(), error) {
	var release func()
	hold := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve := args[0]
		release = func() { resolve.Invoke() }
		return nil
	})
	defer hold.Release()
	granted := make(chan struct{})
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].IsNull() {
			return nil
		}
		defer close(granted)
		return js.Global().Get("Promise").New(hold)
	})
	defer callback.Release()
	// The request settles only when it was refused, or after the release.
	_, err := jsutil.Await(w.manager.Call("request", name, map[string]any{"ifAvailable": true}, callback), granted)
	if release != nil {
		return release, nil
	}
	return nil, err
}

func (w webLocks) free(name string) bool {
	state, err := jsutil.Await(w.manager.Call("query"), nil)
	if err != nil {
		return false
	}
	held := state.Get("held")
	for i := range held.Length() {
		if held.Index(i).Get("name").String() == name {
			return false
		}
	}
	return true
}

// connectionLocks serve where Web Locks are missing, as on plain http. A lock is
// an open connection to an empty database: nobody can delete the database
// meanwhile, and of those who then create it, only one is told that it is new.
type connectionLocks struct{}

// A request that queues behind a blocked one gets no event at all.
const blockedAfter = time.Second

func (connectionLocks) free(name string) bool {
	request, err := callIndexedDB("deleteDatabase", "lock/"+name)
	if err != nil {
		return false
	}
	deleted := make(chan bool, 2)
	var listeners jsutil.Listeners
	defer listeners.Release()
	for _, event := range []string{"success", "blocked", "error"} {
		listeners.On(request, event, func(js.Value) { deleted <- event == "success" })
	}
	select {
	case ok := <-deleted:
		return ok
	case <-time.After(blockedAfter):
		return false
	}
}

func (c connectionLocks) acquire(name string) (func(), error) {
	if !c.free(name) {
		return nil, nil
	}
	request, err := callIndexedDB("open", "lock/"+name, 1)
	if err != nil {
		return nil, err
	}
	var listeners jsutil.Listeners
	defer listeners.Release()
	created := false
	listeners.On(request, "upgradeneeded", func(js.Value) { created = true })
	opened := make(chan error, 1)
	go func() { opened <- settle(request, "success", "error") }()
	release := func() { request.Get("result").Call("close") }
	select {
	case err := <-opened:
		if err != nil {
			return nil, err
		}
		if !created {
			release()
			return nil, nil
		}
		return release, nil
	case <-time.After(5 * blockedAfter): // another tab won, and a third one's request waits for it
		go func() {
			if <-opened == nil {
				release()
			}
		}()
		return nil, nil
	}
}

// freeOf returns which of the names are free, asking about all at once.
func freeOf(locks locker, names []string) []bool {
	free := make([]bool, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { free[i] = locks.free(name) })
	}
	asking.Wait()
	return free
}
