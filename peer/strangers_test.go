package peer

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/peer/internal/handshake"
	"example.com/pathcast/peer/internal/link"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A crookedHub introduces all comers to each other, whatever their network. It
// records all that it is sent, and may lie.
type crookedHub struct {
	url string
	// rename gives the id by which the second comer is known to the first.
	rename func(ring.ID) ring.ID
	// alter may change an offer on its way.
	alter func(from, to ring.ID, offer *wire.Offer)

	mu      sync.Mutex
	members map[ring.ID]*websocket.Conn
	capture []byte
	offers  int
	answers int
}

func (h *crookedHub) start(t *testing.T) *crookedHub {
	t.Helper()
	netns.Require(t)
	h.members = map[ring.ID]*websocket.Conn{}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *crookedHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := httputil.DumpRequest(r, false)
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow()
	tell(conn, hubwire.Challenge{Version: hubwire.Version, TimeMS: time.Now().UnixMilli()})
	var id ring.ID
	var others hubwire.Members
	for {
		_, frame, err := conn.Read(r.Context())
		if err != nil {
			return
		}
		h.mu.Lock()
		h.capture, request = append(append(h.capture, request...), frame...), nil
		switch message, _ := hubwire.Decode(frame); m := message.(type) {
		case hubwire.Hello:
			if id = ring.Hash(m.Key[:]); h.rename != nil && len(h.members) == 1 {
				id = h.rename(id)
			}
			for other := range h.members {
				others = append(others, other)
			}
			tell(conn, others)
			h.members[id] = conn
		case hubwire.Ask:
			tell(conn, others)
		case hubwire.Signal:
			tell(h.members[m.Peer], hubwire.Signal{Peer: id, Payload: h.relay(id, m)})
		}
		h.mu.Unlock()
	}
}

func tell(conn *websocket.Conn, m hubwire.Message) {
	_ = conn.Write(context.Background(), websocket.MessageBinary, hubwire.Encode(m)) // the peer may have left
}

func (h *crookedHub) relay(from ring.ID, signal hubwire.Signal) (frame []byte) {
	messages, _ := wire.Decode(signal.Payload)
	for _, message := range messages {
		switch m := message.(type) {
		case *wire.Offer:
			if h.offers++; h.alter != nil {
				h.alter(from, signal.Peer, m)
			}
		case *wire.Answer:
			h.answers++
		}
		frame = wire.Append(frame, message)
	}
	return frame
}

// foreignOffer makes an offer that would work, were it signed by the right peer.
func foreignOffer(t *testing.T, secret string) func(_, to ring.ID, offer *wire.Offer) {
	netns.Require(t)
	nothing := func() {}
	l := link.New(&link.ICE{}, link.Events{Opened: nothing, Ended: nothing, Released: nothing})
	t.Cleanup(l.Abort)
	description, err := l.Offer()
	check(t, err)
	party := handshake.New(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), secret)
	return func(_, to ring.ID, offer *wire.Offer) { offer.Description = party.Seal(to, description, nil) }
}

func TestStrangersGetNoAnswer(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		secret string
		hub    *crookedHub
	}{
		"a wrong secret":                        {"guess", &crookedHub{}},
		"a claimed id that is not the key's":    {"secret", &crookedHub{rename: ring.ID.Next}},
		"an offer swapped by the hub":           {"secret", &crookedHub{alter: foreignOffer(t, "")}},
		"an offer swapped with a member's help": {"secret", &crookedHub{alter: foreignOffer(t, "secret")}},
		"an altered offer": {"secret", &crookedHub{alter: func(_, _ ring.ID, offer *wire.Offer) {
			offer.Description[len(offer.Description)/2]++
		}}},
	}
	// Each newcomer takes a while to give up, so all try at once.
	members, newcomers := map[string]*Peer{}, map[string]*Peer{}
	for name, c := range cases {
		members[name] = joined(t, Config{Link: c.hub.start(t).url + "#secret"})
		newcomers[name] = opened(t, Config{Link: c.hub.url + "#" + c.secret})
	}
	for name, c := range cases {
		waitUntil(t, newcomers[name], func(s Status) bool { return s.State == Connected || s.Links > 0 })
		c.hub.mu.Lock()
		if links := members[name].Status().Links; c.hub.offers == 0 || c.hub.answers > 0 || links > 0 {
			t.Errorf("%s: %d offers, %d answers, %d links", name, c.hub.offers, c.hub.answers, links)
		}
		c.hub.mu.Unlock()
		wantCode(t, newcomers[name].WaitForMember(expired()), CodeNoLink)
	}
}

func TestTheServerLearnsNoSecretQueryOrDocument(t *testing.T) {
	t.Parallel()
	hub, box := new(crookedHub).start(t), newMailbox()
	cfg := Config{Link: hub.url + "#thesecret"}
	subscribe(t, joined(t, cfg), "/theelement[. = 'thetext']", box.handle)
	publisher := joined(t, cfg)
	traffic := func() []byte {
		hub.mu.Lock()
		defer hub.mu.Unlock()
		return hub.capture
	}
	before := len(traffic())
	// Compression could hide the text, but it cannot make this much noise small.
	publish(t, publisher, "thename", "<theelement a='"+noise(50<<10)+"'>thetext</theelement>")
	box.expect(t, "thename")

	capture, name := traffic(), handshake.Name("thesecret")
	if !bytes.Contains(capture, []byte("network="+hex.EncodeToString(name[:]))) || len(capture)-before > 4<<10 {
		t.Errorf("the capture lacks the network's name, or grew from %d to %d bytes", before, len(capture))
	}
	for _, private := range []string{"thesecret", "theelement", "thetext", "thename", netns.Address} {
		if bytes.Contains(capture, []byte(private)) {
			t.Errorf("the server saw %q", private)
		}
	}
}
