package post

import (
	"encoding/hex"
	"fmt"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	sentPrefix     = turn.StatePrefix + "sent/"     // + subscriber: wire.Cursor
	receivedPrefix = turn.StatePrefix + "received/" // + publisher: wire.Cursor

	// A publisher forgets a subscriber well before the subscriber forgets it, so a
	// forgotten sequence starts again from 1 and is never taken for a gap.
	sentCursorDays     = 60
	receivedCursorDays = 180
)

// cursors are the last document that went between this peer and each other, in one direction.
type cursors struct {
	t      *turn.Turn
	prefix string
	byPeer map[ring.ID]wire.Cursor
}

func newCursors(t *turn.Turn, prefix string) cursors {
	return cursors{t, prefix, map[ring.ID]wire.Cursor{}}
}

func (c cursors) set(peer ring.ID, cursor wire.Cursor) {
	cursor.UsedMS = c.t.WallMS()
	c.byPeer[peer] = cursor
	c.t.Save(c.prefix+peer.String(), wire.Marshal(&cursor))
}

func (c cursors) restore(stored turn.Stored) error {
	return stored.Each(c.prefix, func(name string, value []byte) error {
		id, err := hex.DecodeString(name)
		if err != nil || len(id) != len(ring.ID{}) {
			return fmt.Errorf("%q is not a peer's id", name)
		}
		var cursor wire.Cursor
		err = wire.Unmarshal(value, &cursor)
		c.byPeer[ring.ID(id)] = cursor
		return err
	})
}

func (c cursors) forgetIdle(days int64, inUse func(ring.ID) bool) {
	for id, cursor := range c.byPeer {
		if c.t.WallMS()-cursor.UsedMS > days*turn.DayMS && !inUse(id) {
			delete(c.byPeer, id)
			c.t.Erase(c.prefix + id.String())
		}
	}
}
