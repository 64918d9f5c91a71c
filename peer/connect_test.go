//go:build !js

package peer

import (
	"encoding/hex"
	"testing"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/hubtest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/peer/internal/handshake"
	"example.com/pathcast/peer/internal/link"
	"example.com/pathcast/peer/internal/wire"
)

func TestANewLineToTheServerEndsLinksThatAreStillConnecting(t *testing.T) {
	t.Parallel()
	netns.Require(t)
	server, name := servertest.Start(t), handshake.Name("secret")
	p := joined(t, Config{Link: server.URL + "#secret"})

	// The caller never uses the answer, so no path is found, as after a move.
	caller, err := hubtest.Join(patient(t), server.URL, hex.EncodeToString(name[:]), nil)
	check(t, err)
	nothing := func() {}
	l := link.New(&link.ICE{}, link.Events{Opened: nothing, Ended: nothing, Released: nothing})
	defer l.Abort()
	description, err := l.Offer()
	check(t, err)
	offer := &wire.Offer{LookAhead: 2, Description: handshake.New(caller.Key, "secret").Seal(caller.Members[0], description, nil)}
	check(t, caller.Send(patient(t), hubwire.Signal{Peer: caller.Members[0], Payload: wire.Append(nil, offer)}))
	_, err = hubtest.Expect[hubwire.Signal](patient(t), caller)
	check(t, err)
	caller.CloseNow()

	attempts := func() (n int) {
		p.input(func() { n = len(p.links) })
		return n
	}
	equal(t, attempts(), "1")
	server.Stop()
	waitUntil(t, p, func(s Status) bool { return !s.Server })
	server.Restart()
	waitUntil(t, p, func(s Status) bool { return s.Server })
	equal(t, attempts(), "0")
}
