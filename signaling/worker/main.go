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
		h := &host{hub: signaling.NewHub(cfg), sockets: map[int]*socket{}}
		for i := range args[2].Length() {
			h.restore(args[2].Index(i))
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
}

const numberProperty = "pathcastNumber"

func (h *host) methods() map[string]any {
	method := func(f func(args []js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any { f(args); return nil })
	}
	return map[string]any{
		"tickMs":      signaling.TickInterval.Milliseconds(),
		"open":        method(func(args []js.Value) { h.open(args[0], args[1].String()) }),
		"receive":     method(func(args []js.Value) { h.receive(args[0], args[1]) }),
		"closed":      method(func(args []js.Value) { h.closed(args[0]) }),
		"tick":        method(func([]js.Value) { h.tick() }),
		"connections": js.FuncOf(func(js.Value, []js.Value) any { return len(h.sockets) }),
	}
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

func (h *host) tick() {
	h.hub.Tick(time.Now())
	for _, s := range h.sockets {
		s.save()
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
