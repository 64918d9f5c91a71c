package sim

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/pathcast/peer/internal/core"
)

var errDiskFull = errors.New("the simulated disk is full")

const noQuota = math.MaxInt

// A disk keeps what was written to it through crashes.
type disk struct {
	values         map[string][]byte
	size           int
	kept, mostKept int // the bytes of history: now, and at most
	quota          int
	failing        bool // it refused the last write
	slow           bool
}

// state returns what a core starts from.
func (d *disk) state() []core.Entry {
	var entries []core.Entry
	for _, key := range slices.Sorted(maps.Keys(d.values)) {
		if strings.HasPrefix(key, core.StatePrefix) {
			entries = append(entries, core.Entry{Key: key, Value: bytes.Clone(d.values[key])})
		}
	}
	return entries
}

func (d *disk) hasRoomFor(entries []core.Entry) bool {
	size := d.size
	for _, entry := range entries {
		size += len(entry.Value) - len(d.values[entry.Key])
	}
	return size <= d.quota
}

func (d *disk) set(key string, value []byte) (replaced []byte) {
	replaced = d.values[key]
	d.size += len(value) - len(replaced)
	if strings.HasPrefix(key, keptPrefix) {
		d.kept += len(value) - len(replaced)
		d.mostKept = max(d.mostKept, d.kept)
	}
	if value == nil {
		delete(d.values, key)
	} else {
		d.values[key] = value
	}
	return replaced
}

// write stores entries after a while, all or none. A crash before then loses them.
func (p *process) write(entries []core.Entry) {
	delay := p.world.between(1, 8)
	if p.disk.slow {
		delay = p.world.between(20, 400)
	}
	p.writing = true
	p.after(delay, func() { p.diskGate.pass(func() { p.finishWrite(entries) }) })
}

func (p *process) read(o core.Read) {
	p.after(p.world.between(1, 4), func() {
		values := make([][]byte, len(o.Keys))
		for i, key := range o.Keys {
			values[i] = p.disk.values[key]
		}
		p.input().Loaded(o.ID, values)
	})
}

func (p *process) finishWrite(entries []core.Entry) {
	d, check := &p.disk, &p.world.check
	failed := d.failing
	p.writing = false
	if d.failing = !d.hasRoomFor(entries); d.failing {
		p.input().Written(errDiskFull)
		if !failed {
			p.world.logf("the disk of %v is full", p)
			check.paused(p.node)
		}
		return
	}
	p.writes++
	p.commit(entries)
	p.input().Written(nil)
	if failed {
		check.resumed(p.node)
	}
}

// commit applies a write. The inbox is then emptied, as by a user who reads at once.
func (n *node) commit(entries []core.Entry) {
	replaced := make([][]byte, len(entries))
	for i, entry := range entries {
		replaced[i] = n.disk.set(entry.Key, entry.Value)
	}
	n.world.check.written(n, entries, replaced)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Key, core.InboxPrefix) || strings.HasPrefix(entry.Key, documentPrefix) {
			n.disk.set(entry.Key, nil)
		}
	}
}
