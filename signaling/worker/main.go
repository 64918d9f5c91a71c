//go:build js

// Command worker is the hub as WebAssembly, for the Durable Object in worker.js.
package main

import (
	"crypto/rand"
	"errors"
	"net/netip"
	"strconv"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/signaling"
)

func main() {
	js.Global().Set("newHub", js.FuncOf(func(_ js.Value, args []js.Value) any {
		cfg, err := config(args[0].String(), args[1])
		if err != nil {
			return js.Global().Get("Error").New(err.Error())
		}
		h := &host{hub: signaling.NewHub(cfg), sockets: map[int]*socket{}, state: args[2]}
		sockets := h.state.Call("getWebSockets")
		for i := range sockets.Length() {
			h.restore(sockets.Index(i))
		}
		return h.methods()
	}))
	select {}
}

func config(network string, env js.Value) (signaling.Config, error) {
	var problems []error
	text := func(name string) string {
		if env.Get(name).IsUndefined() {
			return ""
		}
		return js.Global().Call("String", env.Get(name)).String()
	}
	limit := func(name string) int {
		n, err := strconv.Atoi(text(name))
		if text(name) != "" && (err != nil || n < 1) {
			problems = append(problems, errors.New(name+" must be a number, at least 1"))
		}
		return n
	}
	servers, err := signaling.ParseICEServers(text("ICE_SERVERS"))
	cfg := signaling.Config{
		Network:    network,
		Limits:     signaling.Limits{Members: limit("MAX_MEMBERS"), PerAddress: limit("MAX_PER_ADDRESS")},
		ICEServers: func([16]byte, signaling.Origin, time.Time) []signaling.ICEServer { return servers },
	}
	rand.Read(cfg.Seed[:])
	return cfg, errors.Join(append(problems, err)...)
}

// A host pairs the hub with JavaScript's sockets. Those cannot be map keys, so
// each is given a number as a property.
type host struct {
	hub     *signaling.Hub
	sockets map[int]*socket
	last    int
	ticked  time.Time
	state   js.Value // the Durable Object's
}

const numberProperty = "pathcastNumber"

func (h *host) methods() map[string]any {
	event := func(handle func(args []js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			h.tickIfDue()
			handle(args)
			h.leaveRoster()
			return nil
		})
	}
	return map[string]any{
		"restored": len(h.sockets),
		"open":     event(func(args []js.Value) { h.open(args[0], args[1].String()) }),
		"receive":  event(func(args []js.Value) { h.receive(args[0], args[1]) }),
		"closed":   event(func(args []js.Value) { h.closed(args[0]) }),
	}
}

// tickIfDue takes the place of a timer, for which Cloudflare would charge.
func (h *host) tickIfDue() {
	if time.Since(h.ticked) < signaling.TickInterval {
		return
	}
	h.ticked = time.Now()
	for _, s := range h.sockets {
		if asked := h.state.Call("getWebSocketAutoResponseTimestamp", s.ws); asked.Truthy() {
			h.hub.Heard(s, time.UnixMilli(int64(asked.Call("getTime").Float())))
		}
	}
	h.hub.Tick(h.ticked)
	for _, s := range h.sockets {
		s.save()
	}
}

// leaveRoster has Cloudflare answer each Ask, without waking the object.
func (h *host) leaveRoster() {
	ask, roster := hubwire.Encode(hubwire.Ask{}), h.hub.Roster(time.Now())
	h.state.Call("setWebSocketAutoResponse", js.Global().Get("WebSocketRequestResponsePair").New(string(ask), string(roster)))
}

func (h *host) adopt(ws js.Value) *socket {
	h.last++
	ws.Set(numberProperty, h.last)
	h.sockets[h.last] = &socket{host: h, number: h.last, ws: ws}
	return h.sockets[h.last]
}

func (h *host) find(ws js.Value) *socket {
	if number := ws.Get(numberProperty); number.Truthy() {
		return h.sockets[number.Int()]
	}
	return nil
}

// restore passes over a socket with no attachment, which is closing.
func (h *host) restore(ws js.Value) {
	if snapshot := ws.Call("deserializeAttachment"); snapshot.Truthy() {
		if s := h.adopt(ws); h.hub.Restore(s, toGo(snapshot)) != nil {
			s.Close(hubwire.Malformed.String())
		}
	}
}

func (h *host) open(ws js.Value, clientIP string) {
	address, _ := netip.ParseAddr(clientIP)
	s := h.adopt(ws)
	h.hub.Open(s, signaling.Origin{Address: signaling.AddressGroup(address)}, time.Now())
	s.save()
}

func (h *host) receive(ws, frame js.Value) {
	if s := h.find(ws); s != nil {
		// Just too much is enough for the hub to refuse.
		h.hub.Receive(s, toGo(frame.Call("subarray", 0, hubwire.MaxFrame+1)), time.Now())
		s.save()
	}
}

func (h *host) closed(ws js.Value) {
	if s := h.find(ws); s != nil {
		h.hub.Closed(s)
		delete(h.sockets, s.number)
	}
}

type socket struct {
	host   *host
	number int
	ws     js.Value
}

// isOpen guards the calls that would throw, and so end the program, on a socket
// whose closing has not been reported yet.
func (s *socket) isOpen() bool { return s.ws.Get("readyState").Int() == 1 }

func (s *socket) Send(frame []byte) {
	if s.isOpen() {
		s.ws.Call("send", toJS(frame))
	}
}

func (s *socket) Close(reason string) {
	delete(s.host.sockets, s.number)
	if s.isOpen() {
		s.ws.Call("serializeAttachment", nil)
		s.ws.Call("close", 1000, reason)
	}
}

func (s *socket) save() {
	if snapshot := s.host.hub.Snapshot(s); snapshot != nil && s.isOpen() {
		s.ws.Call("serializeAttachment", toJS(snapshot))
	}
}

func toGo(array js.Value) []byte {
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}

func toJS(b []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}
