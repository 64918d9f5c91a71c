package sim

import (
	"encoding/binary"
	"strings"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const recordPrefix = core.StatePrefix + "record/"

type recordName struct{ key, id ring.ID }

type record struct{ kind wire.RecordKind }

func readRecord(value []byte, key string) (name recordName, r record, ok bool) {
	var stored wire.Record
	if value == nil || !strings.HasPrefix(key, recordPrefix) || wire.Unmarshal(value, &stored) != nil {
		return name, r, false
	}
	return recordName{stored.Key, stored.ID}, record{stored.Kind}, true
}

func waysTo(query *xpath.Query, lookAhead int) (ways [][]ring.ID) {
	triggers, _ := query.Triggers()
	for _, trigger := range triggers {
		var way []ring.ID
		for _, state := range automaton.Stations(trigger, lookAhead) {
			way = append(way, wire.StateKey(state))
		}
		ways = append(ways, way)
	}
	return ways
}

// recordsOf names the records by which a publish finds a subscription.
func (o *oracle) recordsOf(subscriber ring.ID, s *subscription) (names []recordName) {
	own := ring.Hash(binary.BigEndian.AppendUint64(subscriber[:], uint64(s.id)))
	for _, way := range o.ways[s.query] {
		for i, next := range way[1:] {
			names = append(names, recordName{way[i], next})
		}
		names = append(names, recordName{way[len(way)-1], own})
	}
	return names
}
