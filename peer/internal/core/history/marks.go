package history

import (
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const marksPrefix = turn.StatePrefix + "marks/" // + peer: wire.Marks

// marks are how far this peer has read each other peer's log.
type marks struct {
	t      *turn.Turn
	byPeer map[ring.ID]*wire.Marks
}

func (m marks) of(peer ring.ID) wire.Marks {
	if known := m.byPeer[peer]; known != nil {
		return *known
	}
	return wire.Marks{}
}

// set is stored no sooner than what was saved before it.
func (m marks) set(peer ring.ID, marks wire.Marks) {
	marks.Used = m.t.Today()
	m.byPeer[peer] = &marks
	m.t.Save(marksPrefix+peer.String(), wire.Marshal(&marks))
}

func (m marks) restore(stored turn.Stored) error {
	return stored.EachOfPeer(marksPrefix, func(peer ring.ID, value []byte) error {
		m.byPeer[peer] = new(wire.Marks)
		return wire.Unmarshal(value, m.byPeer[peer])
	})
}

// forgetOld costs little: nearly all that lay before such a mark has expired.
func (m marks) forgetOld() {
	for peer, marks := range m.byPeer {
		if m.t.Expired(marks.Used + wire.KeptDays + 1) {
			delete(m.byPeer, peer)
			m.t.Erase(marksPrefix + peer.String())
		}
	}
}
