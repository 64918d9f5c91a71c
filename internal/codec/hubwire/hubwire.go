// Package hubwire is the protocol between a peer and the hub that introduces
// it. Each message is one frame of a WebSocket at signal?network=NAME,
// relative to the page's address.
//
//	peer                     hub
//	 | <----- Challenge ----- |  also tells the time of day
//	 | ------- Hello -------> |  proves the peer's key
//	 | <------ Servers ------ |  again, unasked, before credentials expire
//	 | <------ Members ------ |
//	 | -------- Ask --------> |  answered by Members, which shows that the line is alive
//	 | <------ Signal ------> |  relayed between members, unread
//	 | <------- Ping -------- |  to a member that has been quiet; answered by Pong
//	 | <------ Refusal ------ |  at any time; the hub then hangs up
//
// A frame is a byte for the kind and then the fields in order. Text is preceded
// by a two-byte length, and a message's last field runs to the frame's end.
//
// Cloudflare can answer one fixed text with another at no cost, and that is all
// that an idle network needs. So Ask travels as a text frame, and Members, whose
// ids are in hexadecimal, may. All other frames are binary.
package hubwire

import (
	"crypto/ed25519"
	"crypto/sha256"
	"strings"
	"time"
)

const (
	// Version names this protocol. Every version's Challenge and Hello begin
	// with it, and no version changes Refusal.
	Version = 2

	// MaxSignal bounds a Signal's payload, and MaxFrame any frame.
	MaxSignal = 16 << 10
	MaxFrame  = 1 + len(ID{}) + MaxSignal

	// MaxMembers bounds Members, which must fit in the 2,048 characters of
	// Cloudflare's fixed answer.
	MaxMembers = 32

	// Introductions is how many members a peer is told of at once.
	Introductions = 4

	// AskInterval is the longest that a peer goes without an Ask, as far as its
	// timers allow: a hidden tab's may take a minute.
	AskInterval = 40 * time.Second
)

// An ID is a peer's point on the ring.
type ID = [16]byte

// ValidNetwork reports whether name can name a network: 1 to 64 letters,
// digits, hyphens and underscores.
func ValidNetwork(name string) bool {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"
	return name != "" && len(name) <= 64 && strings.Trim(name, alphabet) == ""
}

// A Message is one of the types below.
type Message interface{ appendTo(frame []byte) []byte }

// Challenge opens a connection.
type Challenge struct {
	Version uint8
	Nonce   [32]byte
	TimeMS  int64 // the server's time of day, which is the network's
}

// Hello answers a Challenge.
type Hello struct {
	Version   uint8
	Key       [ed25519.PublicKeySize]byte
	Signature [ed25519.SignatureSize]byte
}

// Servers replaces the ICE servers to use for new links.
type Servers []ICEServer

// An ICEServer is a STUN or TURN server, as WebRTC is configured with it.
type ICEServer struct{ URL, Username, Credential string }

// Members names some members, at random. An answer that is the same for all who
// ask has more than Introductions, and may have the asker.
type Members []ID

// Ask requests Members.
type Ask struct{}

// Signal goes to the member Peer, and arrives with the sender as its Peer. The
// hub drops one for an absent member.
type Signal struct {
	Peer    ID
	Payload []byte
}

// Ping asks for a Pong.
type Ping struct{}

// Pong answers a Ping.
type Pong struct{}

// Refusal is the hub's last word on a connection.
type Refusal struct {
	Reason Reason
	Detail string // for people
}

func (r Refusal) Error() string { return "the server hung up: " + r.Detail }

// A Reason says why the hub hangs up.
type Reason uint8

// After Replaced, OtherVersion or NotServed, connecting again does not help.
const (
	Malformed    Reason = iota + 1 // a frame was unreadable, too large or out of turn
	OtherVersion                   // the two sides speak different protocols
	BadProof                       // the Hello's signature is wrong
	Replaced                       // the same key has connected again
	TooFast                        // the connection is past its rate of messages
	AddressFull                    // the client's address has too many connections
	NetworkFull                    // the network has too many members
	ServerFull                     // the server has too many connections
	Silent                         // no Hello or Pong came in time
	ShuttingDown                   // the server is stopping
	NotServed                      // the server is for another network
)

var reasonNames = [...]string{
	"unknown", "malformed", "other_version", "bad_proof", "replaced", "too_fast",
	"address_full", "network_full", "server_full", "silent", "shutting_down", "not_served",
}

func (r Reason) String() string {
	if int(r) >= len(reasonNames) {
		return reasonNames[0]
	}
	return reasonNames[r]
}

// Answer proves that the caller holds key, for this connection and network only.
func (c Challenge) Answer(key ed25519.PrivateKey, network string) Hello {
	hello := Hello{Version: Version}
	copy(hello.Key[:], key[ed25519.SeedSize:])
	copy(hello.Signature[:], ed25519.Sign(key, c.statement(network)))
	return hello
}

// Verify returns the ID that hello proves, if it is an Answer to c.
func (c Challenge) Verify(hello Hello, network string) (id ID, ok bool) {
	if !ed25519.Verify(hello.Key[:], c.statement(network), hello.Signature[:]) {
		return id, false
	}
	return hello.ID(), true
}

// ID returns the ID of the key in h.
func (h Hello) ID() ID {
	sum := sha256.Sum256(h.Key[:])
	return ID(sum[:len(ID{})])
}

// statement has a prefix of its own, so that a hub cannot get a peer to sign
// something that other peers would accept.
func (c Challenge) statement(network string) []byte {
	return []byte("pathcast hub proof\x00" + string(c.Nonce[:]) + network)
}
