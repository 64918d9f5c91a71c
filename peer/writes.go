package peer

import (
	"context"
	"maps"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/storage"
)

// writes is what has yet to be stored. The core's entries and this package's own
// share transactions, and so the wait for the disk.
type writes struct {
	wake        signal
	before      func()            // if set, may add to own as a round begins
	core        []core.Entry      // of its one outstanding Write; nil if there is none
	own         map[string][]byte // nil deletes
	begun, done uint64            // rounds of writing
	profileDue  bool
	failing     bool // own entries could not be written
	lastFailure error
}

func (w *writes) request(entries []core.Entry) {
	w.core = append([]core.Entry{}, entries...)
	w.wake.raise()
}

func (w *writes) put(key string, value []byte) {
	w.own[key] = value
	w.wake.raise()
}

func (p *Peer) runWrites() {
	for {
		select {
		case <-p.life.Done():
			return
		case <-p.writes.wake:
			_ = p.writeRound() // the status tells of a failure
		}
	}
}

// writeRound stores all that is waiting.
func (p *Peer) writeRound() error {
	w := &p.writes
	p.mu.Lock()
	if w.before != nil {
		w.before()
	}
	for _, e := range p.inbox.Changes() {
		w.own[e.Key] = e.Value
	}
	if w.profileDue {
		w.own[profileKey], w.profileDue = p.roaming.Document(), false
	}
	requested, own := w.core, w.own
	w.core, w.own = nil, map[string][]byte{}
	w.begun++
	p.mu.Unlock()

	entries := make([]storage.Entry, 0, len(own)+len(requested))
	for key, value := range own {
		entries = append(entries, storage.Entry{Key: key, Value: value})
	}
	for _, e := range requested {
		entries = append(entries, storage.Entry(e))
	}
	err := p.write(entries)
	ownErr := err
	if err != nil && requested != nil {
		ownErr = p.write(entries[:len(own)]) // its deletions may be what makes room
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	w.done++
	if err != nil {
		w.lastFailure = err
	}
	if w.failing = ownErr != nil; w.failing {
		maps.Copy(own, w.own)
		w.own = own
	}
	if requested != nil {
		p.core.Written(err)
	}
	p.news.add(0)
	p.wake.raise()
	return err
}

func (p *Peer) write(entries []storage.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	return p.store.Write(entries)
}

// writeFailure says why this package's own changes cannot be stored, if they cannot.
func (p *Peer) writeFailure() error {
	if !p.writes.failing {
		return nil
	}
	return storageError(p.place, p.writes.lastFailure)
}

// flush waits until this package's own changes so far are stored.
func (p *Peer) flush() (failure error) {
	if p.place.Data == "" {
		p.writes.wake.raise()
		return nil
	}
	var round uint64
	p.input(func() { round = p.writes.begun + 1 })
	p.writes.wake.raise()
	err := p.await(context.Background(), func() bool {
		failure = p.writeFailure()
		return p.writes.done >= round
	})
	if err != nil {
		return err
	}
	return failure
}

// closeStore first stores what the core still held back behind its last Write.
func (p *Peer) closeStore() error {
	err := p.writeRound()
	for err == nil && p.takeLastWrite() {
		err = p.writeRound()
	}
	if closeErr := p.store.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return storageError(p.place, err)
	}
	return nil
}

func (p *Peer) takeLastWrite() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, output := range p.core.Drain() {
		if write, ok := output.(core.Write); ok {
			p.writes.request(write.Entries)
		}
	}
	return p.writes.core != nil
}

// read loads documents of the history. One that cannot be read counts as absent, and is asked of others.
func (p *Peer) read(o core.Read) {
	values := make([][]byte, len(o.Keys))
	for i, key := range o.Keys {
		values[i], _ = p.store.Get(key)
	}
	p.input(func() { p.core.Loaded(o.ID, values) })
}
