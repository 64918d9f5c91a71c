package sim

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/pathcast/peer/internal/core"
)

var errDiskFull = errors.New("the simulated disk is full")

// A disk keeps what was written to it through crashes.
type disk struct {
	values  map[string][]byte
	records map[recordName]record // those among the values
	failing bool
	slow    bool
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

// write stores entries after a while, all or none. A crash before then loses them.
func (p *process) write(entries []core.Entry) {
	delay := p.world.between(1, 8)
	if p.disk.slow {
		delay = p.world.between(20, 400)
	}
	p.after(delay, func() {
		if p.disk.failing {
			p.input().Written(errDiskFull)
			return
		}
		p.commit(entries)
		p.input().Written(nil)
	})
}

// commit applies a write, and empties the inbox into the checker: a
// notification counts when it is on the disk, whatever the core says of it.
func (n *node) commit(entries []core.Entry) {
	values := n.disk.values
	var inbox []string
	for _, entry := range entries {
		if name, _, ok := readRecord(values[entry.Key], entry.Key); ok {
			delete(n.disk.records, name)
		}
		if name, r, ok := readRecord(entry.Value, entry.Key); ok {
			n.disk.records[name] = r
		}
		if entry.Value == nil {
			delete(values, entry.Key)
			continue
		}
		values[entry.Key] = entry.Value
		if strings.HasPrefix(entry.Key, core.InboxPrefix) {
			inbox = append(inbox, entry.Key)
		}
	}
	slices.Sort(inbox)
	for _, key := range inbox {
		document := documentPrefix + strings.TrimPrefix(key, core.InboxPrefix)
		n.world.check.arrived(n, values[key], values[document])
		delete(values, key)
		delete(values, document)
	}
}

// documentPrefix is to an entry's document what core.InboxPrefix is to the entry.
var documentPrefix = strings.TrimRight(core.DocumentKey(0), "0")
