package storage

import (
	"cmp"
	"sync"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
)

// A locker gives names to one tab at a time. The browser takes a lock back
// when its tab closes or crashes, and leaves it with a tab that is frozen.
type locker interface {
	// acquire returns a nil lock if the name is taken.
	acquire(name string) (lock, error)
	free(name string) bool
}

type lock interface {
	// intact is false once the browser has said that the lock is gone.
	intact() bool
	// renew makes sure of a lock that may have gone with the store's connection.
	renew() error
	release()
}

func newLocker() locker {
	if locks := js.Global().Get("navigator").Get("locks"); locks.Truthy() {
		return webLocks{locks}
	}
	return connectionLocks{}
}

type webLocks struct{ manager js.Value }

// A webLock lasts until its promise is resolved.
type webLock struct{ resolve js.Value }

func (webLock) intact() bool { return true }
func (webLock) renew() error { return nil }
func (l webLock) release()   { l.resolve.Invoke() }

func (w webLocks) acquire(name string) (lock, error) {
	var held lock
	hold := js.FuncOf(func(_ js.Value, args []js.Value) any {
		held = webLock{args[0]}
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
	if held != nil {
		return held, nil
	}
	return nil, explain(err)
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

func (c connectionLocks) free(name string) bool {
	free, _ := c.remove(name)
	return free
}

// remove deletes a lock's database, unless a tab has it open.
func (connectionLocks) remove(name string) (bool, error) {
	request, err := callIndexedDB("deleteDatabase", "lock/"+name)
	if err != nil {
		return false, err
	}
	outcome := make(chan string, 2)
	var listeners jsutil.Listeners
	defer listeners.Release()
	for _, event := range []string{"success", "blocked", "error"} {
		listeners.On(request, event, func(js.Value) { outcome <- event })
	}
	select {
	case event := <-outcome:
		if event == "error" {
			return false, explain(jsutil.AsError(request.Get("error")))
		}
		return event == "success", nil
	case <-time.After(blockedAfter):
		return false, nil
	}
}

func (c connectionLocks) acquire(name string) (lock, error) {
	held, err := c.create(name)
	if held == nil {
		return nil, err
	}
	return &connectionLock{name, held}, nil
}

// create returns nil if the name is taken.
func (c connectionLocks) create(name string) (*connection, error) {
	if free, err := c.remove(name); !free {
		return nil, err
	}
	var held *connection
	opened := make(chan error, 1)
	go func() {
		created := false
		conn, err := connect("lock/"+name, func(js.Value) { created = true })
		if err == nil && !created {
			conn.close()
		} else {
			held = conn
		}
		opened <- err
	}()
	select {
	case err := <-opened:
		return held, err
	case <-time.After(5 * blockedAfter): // another tab won, and a third one's request waits for it
		go func() {
			if <-opened; held != nil {
				held.close()
			}
		}()
		return nil, nil
	}
}

type connectionLock struct {
	name string
	held *connection
}

func (l *connectionLock) intact() bool { return !l.held.closed }
func (l *connectionLock) release()     { l.held.close() }

func (l *connectionLock) renew() error {
	l.release()
	held, err := connectionLocks{}.create(l.name)
	if held == nil {
		return cmp.Or(err, ErrInUse)
	}
	l.held = held
	return nil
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
