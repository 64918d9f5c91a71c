package signaling

import (
	"crypto/ed25519"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// A bench drives a Hub on a clock of its own. The hub hibernates after every
// call if asked to, losing all but the snapshots that its contract has hosts take.
type bench struct {
	tb         testing.TB
	cfg        Config
	hub        *Hub
	now        time.Time
	sockets    []*fakeSocket
	hibernates bool
}

type fakeSocket struct {
	tb        testing.TB
	challenge hubwire.Challenge
	got       []hubwire.Message
	closed    string
	snapshot  []byte
}

func (s *fakeSocket) Send(frame []byte) {
	m, err := hubwire.Decode(frame)
	if err != nil || s.closed != "" {
		s.tb.Fatalf("sent %x to a socket closed for %q: %v", frame, s.closed, err)
	}
	s.got = append(s.got, m)
}

func (s *fakeSocket) Close(reason string) { s.closed = reason }

func received[M hubwire.Message](s *fakeSocket) (all []M) {
	for _, m := range s.got {
		if m, ok := m.(M); ok {
			all = append(all, m)
		}
	}
	return all
}

func newBench(tb testing.TB, limits Limits, hibernates bool) *bench {
	cfg := Config{Network: "n", Limits: limits, ICEServers: func(_ [16]byte, from Origin, now time.Time) []ICEServer {
		return []ICEServer{{URL: from.Host, Username: strconv.FormatInt(now.Unix(), 10)}}
	}}
	return &bench{tb: tb, cfg: cfg, hub: NewHub(cfg), now: time.Unix(1e9, 0), hibernates: hibernates}
}

func awakeAndHibernating(t *testing.T, test func(*testing.T, *bench)) {
	t.Run("awake", func(t *testing.T) { test(t, newBench(t, Limits{}, false)) })
	t.Run("hibernating", func(t *testing.T) { test(t, newBench(t, Limits{}, true)) })
}

func (b *bench) settle(touched ...*fakeSocket) {
	if !b.hibernates {
		return
	}
	for _, s := range touched {
		s.snapshot = b.hub.Snapshot(s)
	}
	b.cfg.Seed[0]++
	b.hub = NewHub(b.cfg)
	for _, s := range b.sockets {
		if s.closed == "" {
			if err := b.hub.Restore(s, s.snapshot); err != nil {
				b.tb.Fatal(err)
			}
		}
	}
}

func (b *bench) open(address string) *fakeSocket {
	s := &fakeSocket{tb: b.tb}
	b.sockets = append(b.sockets, s)
	b.hub.Open(s, Origin{Address: address, Host: "example.test"}, b.now)
	s.challenge, _ = s.got[0].(hubwire.Challenge)
	b.settle(s)
	return s
}

func (b *bench) receive(s *fakeSocket, frame []byte) {
	b.hub.Receive(s, frame, b.now)
	b.settle(s)
}

func (b *bench) send(s *fakeSocket, m hubwire.Message) { b.receive(s, hubwire.Encode(m)) }

func (b *bench) prove(s *fakeSocket, key byte) {
	b.send(s, s.challenge.Answer(ed25519.NewKeyFromSeed(slices.Repeat([]byte{key}, ed25519.SeedSize)), b.cfg.Network))
}

func (b *bench) join(key byte) *fakeSocket {
	s := b.open("office")
	b.prove(s, key)
	return s
}

func (b *bench) tick() { b.tickAfter(TickInterval) }

func (b *bench) tickAfter(wait time.Duration) {
	b.now = b.now.Add(wait)
	b.hub.Tick(b.now)
	b.settle(b.sockets...)
}

func (b *bench) named(asker *fakeSocket) hubwire.Members {
	b.send(asker, hubwire.Ask{})
	all := received[hubwire.Members](asker)
	return all[len(all)-1]
}

func TestTheSilentAreFirstUnnamedAndThenDropped(t *testing.T) {
	awakeAndHibernating(t, func(t *testing.T, b *bench) {
		lively, frozen, mute := b.join(1), b.join(2), b.open("office")
		for elapsed := TickInterval; elapsed <= 70*time.Second; elapsed += TickInterval {
			b.tick()
			named, dropped := len(b.named(lively)) == 1, frozen.closed == "silent"
			if named != (elapsed < 30*time.Second) || dropped != (elapsed == 70*time.Second) {
				t.Errorf("after %v: named %v, dropped %v", elapsed, named, dropped)
			}
		}
		if mute.closed != "silent" || lively.closed != "" || len(received[hubwire.Ping](lively)) > 0 {
			t.Errorf("closed: mute %q, lively %q, which got %v", mute.closed, lively.closed, lively.got)
		}
	})
}

func TestALateTickWrongsNobody(t *testing.T) {
	awakeAndHibernating(t, func(t *testing.T, b *bench) {
		idle, newcomer := b.join(1), b.join(2)
		for _, late := range []time.Duration{time.Minute, 4 * time.Minute} {
			b.now = b.now.Add(TickInterval + late)
			if len(b.named(newcomer)) != 1 {
				t.Errorf("with the tick %v late, a member is not named", late)
			}
			b.tickAfter(0)
			b.send(idle, hubwire.Pong{})
		}
		b.tickAfter(24 * time.Hour)
		b.send(idle, hubwire.Pong{})
		if len(b.named(newcomer)) != 1 || idle.closed != "" {
			t.Errorf("a member that answered every ping is not named, or closed as %q", idle.closed)
		}
	})
}

func TestAHostThatSleptKnowsWhoKeptAsking(t *testing.T) {
	awakeAndHibernating(t, func(t *testing.T, b *bench) {
		hidden := b.join(1)
		want := hubwire.Encode(b.named(b.join(2)))
		b.now = b.now.Add(24 * time.Hour)
		b.hub.Heard(hidden, b.now.Add(-time.Minute))
		b.tickAfter(0)
		if got := b.hub.Roster(b.now); !slices.Equal(got, want) {
			t.Errorf("the roster is %q, want %q", got, want)
		}
	})
}

func TestCredentialsAreRenewedInTime(t *testing.T) {
	awakeAndHibernating(t, func(t *testing.T, b *bench) {
		s := b.join(1)
		for range 2 * CredentialLifetime / TickInterval {
			b.tick()
			b.send(s, hubwire.Pong{})
			all := received[hubwire.Servers](s)
			latest := all[len(all)-1][0]
			issued, _ := strconv.ParseInt(latest.Username, 10, 64)
			if age := b.now.Sub(time.Unix(issued, 0)); age > CredentialLifetime*3/4 || latest.URL != "example.test" || len(all) > 5 {
				t.Fatalf("credentials number %d, for %q, are %v old", len(all), latest.URL, age)
			}
		}
	})
}

func TestRateAllowsABurstAndThenATrickle(t *testing.T) {
	awakeAndHibernating(t, func(t *testing.T, b *bench) {
		s := b.join(1)
		for range messageBurst - 1 {
			b.send(s, hubwire.Pong{})
		}
		for range 100 {
			b.now = b.now.Add(time.Second / messagesPerSecond)
			b.send(s, hubwire.Pong{})
		}
		if s.closed != "" {
			t.Fatalf("closed as %s within the rate", s.closed)
		}
		if b.send(s, hubwire.Pong{}); s.closed != "too_fast" {
			t.Errorf("past the rate, closed as %q", s.closed)
		}
	})
}

// Split rings merge only if, in time, anybody can be introduced to anybody.
func TestEveryMemberIsNamedInTime(t *testing.T) {
	b := newBench(t, Limits{}, false)
	asker := b.join(0)
	for key := range byte(30) {
		b.join(key + 1)
	}
	for range 100 {
		b.send(asker, hubwire.Ask{})
	}
	named := map[hubwire.ID]bool{}
	for _, id := range slices.Concat(received[hubwire.Members](asker)...) {
		named[id] = true
	}
	if len(named) != 30 {
		t.Errorf("%d of 30 others were named", len(named))
	}
}

// FuzzHub plays a script of two-byte steps, and then checks the hub's books.
func FuzzHub(f *testing.F) {
	f.Add([]byte("\x00\x00\x01\x00\x00\x01\x01\x01\x02\x00\x03\x01\x05\x00\x04\x00"), []byte("\x05"), false)
	f.Add([]byte("\x00\x00\x00\x00\x01\x00\x01\x01\x06\x00\x05\x00\x05\x00\x05\x00"), []byte("\x02\x01"), true)
	f.Fuzz(func(t *testing.T, script, frame []byte, hibernates bool) {
		limits := Limits{Members: 3, PerAddress: 3}
		b := newBench(t, limits, hibernates)
		b.open("a")
		for step := range slices.Chunk(script[:min(len(script)&^1, 200)], 2) {
			b.play(step[0], step[1], frame)
		}

		open, byAddress := 0, 0
		for _, s := range b.sockets {
			if s.closed == "" {
				open++
			}
			if len(received[hubwire.Servers](s)) == 0 && len(received[hubwire.Signal](s))+len(received[hubwire.Members](s)) > 0 {
				t.Error("a client that proved no key was served")
			}
		}
		for _, n := range b.hub.byAddress {
			if byAddress += n; n < 1 || n > limits.PerAddress {
				t.Errorf("an address has %d connections", n)
			}
		}
		members := 0
		for i, c := range b.hub.clients {
			if c.index != i || b.hub.bySocket[c.socket] != c || c.member != (b.hub.members[c.id] == c) {
				t.Errorf("client %d is misfiled", i)
			}
			if c.member {
				members++
			}
		}
		if len(b.hub.clients) != open || len(b.hub.bySocket) != open || byAddress != open || b.hub.Members() != members || members > limits.Members {
			t.Errorf("%d sockets are open, but the hub has %d, %d by address, and %d members", open, len(b.hub.clients), byAddress, b.hub.Members())
		}
	})
}

func (b *bench) play(action, argument byte, frame []byte) {
	s := b.sockets[int(argument)%len(b.sockets)]
	switch action % 7 {
	case 0:
		b.open(strconv.Itoa(int(argument % 2)))
	case 1:
		b.prove(s, argument>>5)
	case 2:
		b.send(s, hubwire.Ask{})
	case 3:
		for _, id := range slices.Concat(received[hubwire.Members](s)...) {
			b.send(s, hubwire.Signal{Peer: id, Payload: frame})
		}
	case 4:
		b.hub.Closed(s)
		s.closed = "by the client"
	case 5:
		b.tick()
	case 6:
		b.receive(s, frame)
	}
}
