package signaling_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/hubtest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/internal/harness/workertest"
	"example.com/pathcast/signaling"
	"example.com/pathcast/signaling/server"
)

// One suite, over real WebSockets, for both hosts of the hub.

const (
	maxMembers    = 7
	maxPerAddress = 10
	idleTime      = 25 * time.Second // a Durable Object hibernates well within this
	iceServer     = "turn:ann:p%40ss@relay.test:3478?transport=tcp"
)

func TestMain(m *testing.M) { netns.Main(m) }

func TestNativeHub(t *testing.T) {
	t.Parallel()
	servers, err := signaling.ParseICEServers(iceServer)
	if err != nil {
		t.Fatal(err)
	}
	runSuite(t, servertest.StartWith(t, server.Config{
		Limits:         signaling.Limits{Members: maxMembers, PerAddress: maxPerAddress},
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		ICEServers:     servers,
	}).URL)
}

func TestWorkerHub(t *testing.T) {
	t.Parallel()
	worker := workertest.Start(t, "ICE_SERVERS:"+iceServer,
		fmt.Sprint("MAX_MEMBERS:", maxMembers), fmt.Sprint("MAX_PER_ADDRESS:", maxPerAddress))
	runSuite(t, worker.URL)
	// Only an object that has hibernated has the idle case's sockets to restore,
	// and it could not have if their Asks had reached it.
	worker.WaitText(`"hub started","restored":3`)
}

var suite = map[string]func(*scene){
	"tells_the_time": func(s *scene) {
		before := time.Now().UnixMilli()
		if told := s.join().Challenge.TimeMS; told < before || told > time.Now().UnixMilli() {
			s.Errorf("it is %d ms after the call began, and the hub says %d", time.Now().UnixMilli()-before, told-before)
		}
	},
	"introduces": func(s *scene) {
		var earlier []hubwire.ID
		for range maxMembers {
			c := s.join()
			if want := (hubwire.Servers{{URL: "turn:relay.test:3478?transport=tcp", Username: "ann", Credential: "p@ss"}}); !slices.Equal(c.Servers, want) {
				s.Errorf("ICE servers = %v, want %v", c.Servers, want)
			}
			known := slices.DeleteFunc(slices.Clone(earlier), func(id hubwire.ID) bool { return !slices.Contains(c.Members, id) })
			if want := min(len(earlier), hubwire.Introductions); len(known) != want || len(c.Members) != want {
				s.Errorf("after %d others: %d named, %d of them known and distinct", len(earlier), len(c.Members), len(known))
			}
			earlier = append(earlier, c.ID())
		}
	},
	"relays": func(s *scene) {
		a, b := s.join(), s.join()
		s.send(a, hubwire.Signal{Peer: hubwire.ID{1}, Payload: []byte("to nobody")})
		s.relay(a, b, bytes.Repeat([]byte{0xa5}, hubwire.MaxSignal))
		s.relay(b, a, nil)
	},
	"keeps_networks_apart": func(s *scene) {
		a, b := s.join(), s.join()
		s.network += "-other"
		outsider := s.join()
		s.send(outsider, hubwire.Signal{Peer: a.ID(), Payload: []byte("from outside")})
		if members := s.ask(outsider); len(members) > 0 {
			s.Errorf("an outsider is told of %x", members)
		}
		s.relay(b, a, []byte("from inside"))
	},
	"forgets_the_departed": func(s *scene) {
		a, b := s.join(), s.join()
		s.check(b.Close(websocket.StatusNormalClosure, ""))
		for pace := time.Tick(100 * time.Millisecond); len(s.ask(a)) > 0; { // until s.ctx ends
			<-pace
		}
	},
	"replaces_a_key": func(s *scene) {
		old, other, again := s.join(), s.join(), s.dial()
		again.Key = old.Key
		s.check(again.Prove(s.ctx))
		s.refused(old, hubwire.Replaced)
		s.relay(other, again, []byte("to the newer"))
	},
	"refuses_bad_proofs": func(s *scene) {
		victim := s.join()
		for _, forge := range []func(c *hubtest.Client) hubwire.Hello{
			func(*hubtest.Client) hubwire.Hello { return victim.Challenge.Answer(victim.Key, s.network) }, // replayed
			func(c *hubtest.Client) hubwire.Hello { return c.Challenge.Answer(victim.Key, "elsewhere") },
			func(c *hubtest.Client) hubwire.Hello {
				hello := c.Challenge.Answer(c.Key, s.network)
				hello.Key = [32]byte(victim.Key[32:])
				return hello
			},
		} {
			c := s.dial()
			s.send(c, forge(c))
			s.refused(c, hubwire.BadProof)
		}
		if members := s.ask(victim); len(members) > 0 {
			s.Errorf("a forger became a member: %x", members)
		}
	},
	"refuses_another_version": func(s *scene) {
		c := s.dial()
		s.send(c, hubwire.Hello{Version: hubwire.Version + 1})
		s.refused(c, hubwire.OtherVersion)
	},
	"refuses_bad_frames": func(s *scene) {
		bystander, unproven := s.join(), s.dial()
		s.send(unproven, hubwire.Signal{Peer: bystander.ID()})
		s.refused(unproven, hubwire.Malformed)
		for _, frame := range [][]byte{
			{}, {0xff}, hubwire.Encode(hubwire.Members{}), hubwire.Encode(hubwire.Signal{})[:9],
			hubwire.Encode(hubwire.Signal{Peer: bystander.ID(), Payload: make([]byte, hubwire.MaxSignal+1)}),
		} {
			c := s.join()
			s.check(c.Write(s.ctx, websocket.MessageBinary, frame))
			s.refused(c, hubwire.Malformed)
		}
		s.relay(s.join(), bystander, []byte("the first to arrive"))
	},
	"limits_the_rate": func(s *scene) {
		c := s.join()
		go func() {
			for i := 0; i < 2000 && c.Send(s.ctx, hubwire.Pong{}) == nil; i++ {
				continue
			}
		}()
		if _, err := hubtest.Expect[hubwire.Members](s.ctx, c); reasonOf(err) != hubwire.TooFast {
			s.Errorf("a flood ended with %v", err)
		}
	},
	"limits_a_network": func(s *scene) {
		var member *hubtest.Client
		for range maxMembers {
			member = s.join()
		}
		if err := s.dial().Prove(s.ctx); reasonOf(err) != hubwire.NetworkFull || !strings.Contains(err.Error(), fmt.Sprint(maxMembers)) {
			s.Errorf("one too many got %v", err)
		}
		returning := s.dial()
		returning.Key = member.Key
		s.check(returning.Prove(s.ctx))
	},
	"limits_an_address": func(s *scene) {
		for i := range maxPerAddress {
			s.address = fmt.Sprint("2001:db8::", i+1)
			s.dial()
		}
		if _, err := hubtest.Dial(s.ctx, s.url, s.network, hubtest.From("2001:db8::ffff")); reasonOf(err) != hubwire.AddressFull {
			s.Errorf("one too many from a /64 got %v", err)
		}
		s.address = "2001:db8:0:1::1"
		s.join()
	},
	"refuses_a_bad_name": func(s *scene) {
		for _, name := range []string{"", "a%20b", strings.Repeat("a", 65)} {
			if _, err := hubtest.Dial(s.ctx, s.url, name, nil); err == nil || !strings.Contains(err.Error(), fmt.Sprint(http.StatusBadRequest)) {
				s.Errorf("network %q: got %v", name, err)
			}
		}
	},
	"outlasts_idleness": func(s *scene) {
		a, b := s.join(), s.join()
		old := s.join()
		for pace, end := time.Tick(time.Second), time.Now().Add(idleTime); time.Now().Before(end); <-pace {
			for _, c := range []*hubtest.Client{a, b, old} {
				if members := s.ask(c); len(members) != 2 {
					s.Fatalf("an idle member is told of %d others, want 2", len(members))
				}
			}
		}
		s.relay(a, b, []byte("still here"))
		if b.Pings > 0 {
			s.Error("a member that kept asking was taken for quiet")
		}
		again := s.dial()
		again.Key = old.Key
		s.check(again.Prove(s.ctx))
		s.refused(old, hubwire.Replaced)
		if len(again.Members) != 2 {
			s.Errorf("a newcomer is told of %d members, want 2", len(again.Members))
		}
	},
}

// runSuite runs all cases at once, each in a network and from an address of its own.
func runSuite(t *testing.T, url string) {
	var wg sync.WaitGroup
	host := 0
	for name, test := range suite {
		host++
		address := fmt.Sprint("192.0.2.", host)
		wg.Go(func() {
			t.Run(name, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				test(&scene{T: t, ctx: ctx, url: url, network: name, address: address})
			})
		})
	}
	wg.Wait()
}

type scene struct {
	*testing.T
	ctx                   context.Context
	url, network, address string
}

func (s *scene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) dial() *hubtest.Client {
	s.Helper()
	c, err := hubtest.Dial(s.ctx, s.url, s.network, hubtest.From(s.address))
	s.check(err)
	s.Cleanup(func() { c.CloseNow() })
	return c
}

func (s *scene) join() *hubtest.Client {
	s.Helper()
	c := s.dial()
	s.check(c.Prove(s.ctx))
	return c
}

func (s *scene) send(c *hubtest.Client, m hubwire.Message) {
	s.Helper()
	s.check(c.Send(s.ctx, m))
}

func (s *scene) ask(c *hubtest.Client) hubwire.Members {
	s.Helper()
	s.send(c, hubwire.Ask{})
	members, err := hubtest.Expect[hubwire.Members](s.ctx, c)
	s.check(err)
	return slices.DeleteFunc(members, func(id hubwire.ID) bool { return id == c.ID() })
}

// relay also shows that nothing else was waiting for the receiver.
func (s *scene) relay(from, to *hubtest.Client, payload []byte) {
	s.Helper()
	s.send(from, hubwire.Signal{Peer: to.ID(), Payload: payload})
	got, err := hubtest.Expect[hubwire.Signal](s.ctx, to)
	s.check(err)
	if got.Peer != from.ID() || !bytes.Equal(got.Payload, payload) {
		s.Errorf("got %.40q from %x, want %.40q from %x", got.Payload, got.Peer, payload, from.ID())
	}
}

func (s *scene) refused(c *hubtest.Client, want hubwire.Reason) {
	s.Helper()
	refusal, err := hubtest.Expect[hubwire.Refusal](s.ctx, c)
	s.check(err)
	if refusal.Reason != want {
		s.Errorf("refused as %v (%v), want %v", refusal.Reason, refusal, want)
	}
	if _, _, err := c.Read(s.ctx); err == nil || s.ctx.Err() != nil {
		s.Errorf("the connection stayed open after a refusal")
	}
}

func reasonOf(err error) hubwire.Reason {
	refusal, _ := errors.AsType[hubwire.Refusal](err)
	return refusal.Reason
}
