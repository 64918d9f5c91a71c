package signaling

import (
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// A session is all that a Hub knows of one connection.
type session struct {
	origin   Origin
	nonce    [32]byte
	member   bool // it has proved id
	id       hubwire.ID
	heard    time.Time
	pinged   time.Time // zero unless it owes a Pong
	equipped time.Time // when it last got ICE servers
	rate     rate
}

func (s *session) challenge(now time.Time) hubwire.Challenge {
	return hubwire.Challenge{Version: hubwire.Version, Nonce: s.nonce, TimeMS: now.UnixMilli()}
}

// A snapshot is a snapshotHead, the address, a space and the host. It lives no
// longer than its connection, which no deployment survives, so it has no version.
type snapshotHead struct {
	Nonce                                 [32]byte
	ID                                    hubwire.ID
	Member                                bool
	HeardMS, PingedMS, EquippedMS, RateMS int64
}

// Snapshot returns what the Hub knows of a socket, or nil. A host that may lose
// its memory while connections stay open keeps this with each of them: after
// Open and Receive for that socket, and after Tick for all.
func (h *Hub) Snapshot(socket Socket) []byte {
	c := h.bySocket[socket]
	if c == nil {
		return nil
	}
	head, _ := binary.Append(nil, binary.BigEndian, snapshotHead{ // has a fixed size, so never fails
		Nonce: c.nonce, ID: c.id, Member: c.member,
		HeardMS: c.heard.UnixMilli(), PingedMS: c.pinged.UnixMilli(),
		EquippedMS: c.equipped.UnixMilli(), RateMS: c.rate.full.UnixMilli(),
	})
	return append(head, c.origin.Address+" "+c.origin.Host...)
}

// Restore takes over a connection from the Hub that made the snapshot.
func (h *Hub) Restore(socket Socket, snapshot []byte) error {
	var head snapshotHead
	n, err := binary.Decode(snapshot, binary.BigEndian, &head)
	if err != nil {
		return errors.New("not a snapshot of a connection")
	}
	address, host, _ := strings.Cut(string(snapshot[n:]), " ")
	h.add(socket, session{
		origin: Origin{Address: address, Host: host},
		nonce:  head.Nonce, id: head.ID, member: head.Member,
		heard: time.UnixMilli(head.HeardMS), pinged: time.UnixMilli(head.PingedMS),
		equipped: time.UnixMilli(head.EquippedMS),
		rate:     rate{full: time.UnixMilli(head.RateMS)},
	})
	return nil
}
