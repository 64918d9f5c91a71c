package storage

import (
	"crypto/rand"
	"errors"
	"sync"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
)

// writerKey holds the mark of the last opening that wrote to a database.
const writerKey = "writer"

// A database is one identity's store. Each has an IndexedDB database to itself,
// so that a frozen tab's open transaction holds up no other tab.
//
// It outlives its connections, which a browser may close at any time, as iOS does
// in the background. It goes on only if it finds all as it left it.
type database struct {
	name string
	lock lock
	mark string // this opening's
	last string // the mark that the database is known to have

	mu      sync.Mutex // held while the connection is replaced
	current *connection
	lost    error // why there will be no other
}

func openDatabase(name string, held lock) (*database, error) {
	c, err := connect(name, func(request js.Value) { request.Get("result").Call("createObjectStore", objectStore) })
	if err != nil {
		held.release()
		return nil, err
	}
	d := &database{name: name, lock: held, mark: rand.Text()}
	d.use(c)
	last, err := get(c.transact, writerKey)
	if err != nil {
		_ = d.Close()
		return nil, err
	}
	d.last = string(last)
	return d, nil
}

func (d *database) use(c *connection) {
	// Holding up a deletion would only have the peer acknowledge writes that are doomed.
	c.closeOn("versionchange")
	d.current = c
}

// Interrupted reports whether the browser has closed a store. Its next use opens it again.
func Interrupted(store Store) bool {
	d, ok := store.(*database)
	return ok && (d.current.closed || !d.lock.intact())
}

// Lost reports whether a store can never be used again.
func Lost(store Store) bool {
	d, ok := store.(*database)
	return ok && d.lost != nil
}

func (d *database) connection() (*connection, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil || !Interrupted(d) {
		return d.current, d.lost
	}
	err := d.reconnect()
	if errors.Is(err, errDeleted) || errors.Is(err, errTaken) {
		d.lost = err
		d.lock.release()
	}
	return d.current, err
}

func (d *database) reconnect() error {
	d.current.close()
	unlocked := d.lock.renew() // told last, since it may pass and the others do not
	c, err := connectIfPresent(d.name)
	if err != nil {
		return err
	}
	writer, err := get(c.transact, writerKey)
	switch {
	case err != nil:
	case string(writer) != d.last && string(writer) != d.mark:
		err = errTaken
	default:
		err = unlocked
	}
	if err != nil {
		c.close()
		return err
	}
	d.use(c)
	return nil
}

// transact tries once more on a new connection, since a dead one may show itself
// only by failing. Repeating a transaction's puts and deletes does no harm.
func (d *database) transact(mode string, request func(store js.Value)) (err error) {
	for range 2 {
		var c *connection
		if c, err = d.connection(); err != nil {
			return err
		}
		if err = c.transact(mode, request); err == nil || errors.Is(err, errFull) {
			return err
		}
		c.close()
	}
	return err
}

func (d *database) Get(key string) ([]byte, error) { return get(d.transact, key) }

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
	err := d.transact("readwrite", func(store js.Value) {
		if d.last != d.mark {
			store.Call("put", jsutil.FromBytes([]byte(d.mark)), writerKey)
		}
		for _, e := range entries {
			if e.Value == nil {
				store.Call("delete", e.Key)
			} else {
				store.Call("put", jsutil.FromBytes(e.Value), e.Key)
			}
		}
	})
	if err == nil {
		d.last = d.mark
	}
	return err
}

func (d *database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lost = errClosed
	d.current.close()
	d.lock.release()
	return nil
}
