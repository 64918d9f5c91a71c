// Package signaling is the hub that introduces the members of a network to each
// other and relays the offer and answer of a peer's first link. It never sees a
// query or a document.
//
// A Hub does no I/O and reads no clock, so the same code runs behind the native
// server and in a Cloudflare Worker.
package signaling

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// CredentialLifetime is how long the credentials of Config.ICEServers must last.
const CredentialLifetime = 30 * time.Minute

// A Socket is a client's connection. It must be comparable, and its methods
// must neither block nor call the Hub.
type Socket interface {
	Send(frame []byte)
	// Close hangs up once all frames are sent. The Hub has forgotten the
	// socket, and reason is a short label for logs.
	Close(reason string)
}

// An Origin says where a connection came from.
type Origin struct {
	Address string // the client's, as AddressGroup gives it
	Host    string // the name by which the client knows the server
}

// Config sets up a Hub.
type Config struct {
	Network string
	Seed    [32]byte // secret and fresh: challenges are drawn from it
	Limits  Limits

	// ICEServers, if set, returns the servers that a member should use.
	ICEServers func(member [16]byte, from Origin, now time.Time) []ICEServer
}

// A Hub serves one network. It is not safe for concurrent use.
type Hub struct {
	cfg    Config
	source *rand.ChaCha8
	random *rand.Rand

	clients   []*client // in no order
	bySocket  map[Socket]*client
	members   map[hubwire.ID]*client
	byAddress map[string]int
}

type client struct {
	session
	socket Socket
	index  int // in Hub.clients
}

// NewHub returns a Hub with no clients.
func NewHub(cfg Config) *Hub {
	cfg.Limits.Members = cmp.Or(cfg.Limits.Members, DefaultMembers)
	cfg.Limits.PerAddress = cmp.Or(cfg.Limits.PerAddress, DefaultPerAddress)
	source := rand.NewChaCha8(cfg.Seed)
	return &Hub{
		cfg:       cfg,
		source:    source,
		random:    rand.New(source),
		bySocket:  map[Socket]*client{},
		members:   map[hubwire.ID]*client{},
		byAddress: map[string]int{},
	}
}

// Open takes a new connection.
func (h *Hub) Open(socket Socket, from Origin, now time.Time) {
	c := h.add(socket, session{origin: from, heard: now})
	if h.byAddress[from.Address] > h.cfg.Limits.PerAddress {
		h.refuse(c, hubwire.AddressFull, "your address is at its limit of "+strconv.Itoa(h.cfg.Limits.PerAddress)+" connections")
		return
	}
	_, _ = h.source.Read(c.nonce[:]) // never fails
	c.send(c.challenge(now))
}

// Receive takes a frame, which it does not keep. It ignores unknown sockets.
func (h *Hub) Receive(socket Socket, frame []byte, now time.Time) {
	c := h.bySocket[socket]
	if c == nil {
		return
	}
	if !c.rate.allow(now) {
		h.refuse(c, hubwire.TooFast, "over the limit of "+strconv.Itoa(messagesPerSecond)+" messages a second")
		return
	}
	message, err := hubwire.Decode(frame)
	switch hello, isHello := message.(hubwire.Hello); {
	case errors.Is(err, hubwire.ErrVersion):
		h.refuse(c, hubwire.OtherVersion, err.Error())
	case err != nil:
		h.refuse(c, hubwire.Malformed, err.Error())
	case c.member:
		h.serve(c, message, now)
	case isHello:
		h.admit(c, hello, now)
	default:
		h.refuse(c, hubwire.Malformed, "the first message must prove a key")
	}
}

// Closed forgets a connection that has ended.
func (h *Hub) Closed(socket Socket) {
	if c := h.bySocket[socket]; c != nil {
		h.remove(c)
	}
}

// Members returns how many clients have proved a key.
func (h *Hub) Members() int { return len(h.members) }

// Roster returns an answer to Ask that suits every member, for a host that can
// give it without calling the Hub. It is good until the next call of Receive,
// Closed or Tick, and the host must report each Ask to Heard before a Tick.
func (h *Hub) Roster(now time.Time) []byte {
	return hubwire.Encode(h.draw(hubwire.MaxMembers, nil, now))
}

func (h *Hub) admit(c *client, hello hubwire.Hello, now time.Time) {
	id, ok := c.challenge(now).Verify(hello, h.cfg.Network)
	if !ok {
		h.refuse(c, hubwire.BadProof, "the signature does not prove the key")
		return
	}
	if earlier := h.members[id]; earlier != nil {
		h.refuse(earlier, hubwire.Replaced, "the same identity has connected again")
	}
	if len(h.members) >= h.cfg.Limits.Members {
		h.refuse(c, hubwire.NetworkFull, "the network is at its limit of "+strconv.Itoa(h.cfg.Limits.Members)+" members")
		return
	}
	c.member, c.id = true, id
	c.hear(now)
	h.members[id] = c
	h.equip(c, now)
	h.introduce(c, now)
}

func (h *Hub) serve(c *client, message hubwire.Message, now time.Time) {
	c.hear(now)
	switch m := message.(type) {
	case hubwire.Signal:
		if to := h.members[m.Peer]; to != nil {
			to.send(hubwire.Signal{Peer: c.id, Payload: m.Payload})
		}
	case hubwire.Ask:
		h.introduce(c, now)
	case hubwire.Pong:
	default:
		h.refuse(c, hubwire.Malformed, "a message came out of turn")
	}
}

func (h *Hub) equip(c *client, now time.Time) {
	var servers hubwire.Servers
	if h.cfg.ICEServers != nil {
		servers = h.cfg.ICEServers(c.id, c.origin, now)
	}
	c.equipped = now
	c.send(servers)
}

func (h *Hub) introduce(c *client, now time.Time) { c.send(h.draw(hubwire.Introductions, c, now)) }

// draw shuffles only as many clients as it takes to fill the list.
func (h *Hub) draw(most int, except *client, now time.Time) (members hubwire.Members) {
	for i := 0; i < len(h.clients) && len(members) < most; i++ {
		h.swap(i, i+h.random.IntN(len(h.clients)-i))
		if c := h.clients[i]; c != except && c.member && c.responsive(now) {
			members = append(members, c.id)
		}
	}
	return members
}

func (h *Hub) refuse(c *client, reason hubwire.Reason, detail string) {
	h.remove(c)
	c.send(hubwire.Refusal{Reason: reason, Detail: detail})
	c.socket.Close(reason.String())
}

func (h *Hub) add(socket Socket, s session) *client {
	c := &client{session: s, socket: socket, index: len(h.clients)}
	h.clients = append(h.clients, c)
	h.bySocket[socket] = c
	h.byAddress[c.origin.Address]++
	if c.member {
		h.members[c.id] = c
	}
	return c
}

func (h *Hub) remove(c *client) {
	last := len(h.clients) - 1
	h.swap(c.index, last)
	h.clients = slices.Delete(h.clients, last, last+1)
	delete(h.bySocket, c.socket)
	if h.byAddress[c.origin.Address]--; h.byAddress[c.origin.Address] == 0 {
		delete(h.byAddress, c.origin.Address)
	}
	if h.members[c.id] == c {
		delete(h.members, c.id)
	}
}

func (h *Hub) swap(i, j int) {
	h.clients[i], h.clients[j] = h.clients[j], h.clients[i]
	h.clients[i].index, h.clients[j].index = i, j
}

func (c *client) send(m hubwire.Message) { c.socket.Send(hubwire.Encode(m)) }
