//go:build !js

package hubclient

import (
	"context"
	"crypto/ed25519"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// A world is a client, its network and a hub, on the clock of synctest.
type world struct {
	*Client
	address   atomic.Int32 // of the client; a connection works only while it has the one that it began with
	offline   atomic.Bool
	roundTrip atomic.Int64
	hellos    atomic.Int32
	open      atomic.Int32
	greeting  atomic.Pointer[Greeting]

	members chan hubwire.Members
	losses  chan error
}

type cable struct {
	*world
	from   int32
	self   hubwire.ID
	frames chan []byte
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			Client:  New("", "network", ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))),
			members: make(chan hubwire.Members, 100), losses: make(chan error, 100),
		}
		w.dial = func(context.Context) (transport, error) {
			w.open.Add(1)
			c := &cable{world: w, from: w.address.Load(), frames: make(chan []byte, 100)}
			c.answer(hubwire.Challenge{Version: hubwire.Version, TimeMS: time.Now().UnixMilli()})
			return c, nil
		}
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() {
			w.Run(ctx, Listener{Greeted: func(g Greeting) { w.greeting.Store(&g) }, Heard: w.handle, Lost: func(err error) { w.losses <- err }})
		})
		<-w.members
		test(t, w)
		cancel()
		running.Wait()
		if synctest.Wait(); w.open.Load() != 0 {
			t.Errorf("%d connections were left open", w.open.Load())
		}
	})
}

func (w *world) handle(m hubwire.Message) {
	if members, ok := m.(hubwire.Members); ok {
		w.members <- members
	}
}

func (c *cable) answer(m hubwire.Message) {
	if c.from == c.address.Load() && !c.offline.Load() {
		time.AfterFunc(time.Duration(c.roundTrip.Load()), func() { c.frames <- hubwire.Encode(m) })
	}
}

func (c *cable) write(_ context.Context, m hubwire.Message) error {
	if hello, ok := m.(hubwire.Hello); ok {
		c.self = hello.ID()
		c.hellos.Add(1)
	}
	c.answer(hubwire.Members{c.self, {1}, {2}, {3}, {4}, {5}, {6}})
	return nil
}

func (c *cable) read(ctx context.Context) ([]byte, error) {
	select {
	case frame := <-c.frames:
		return frame, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *cable) close() { c.open.Add(-1) }

func (w *world) timeAnAsk() time.Duration {
	began := time.Now()
	w.Send(hubwire.Ask{})
	<-w.members
	return time.Since(began)
}

func TestADeadLineIsReplacedWithoutAnOutage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for range 3 {
			w.address.Add(1)
			if took := w.timeAnAsk(); took > time.Second || len(w.losses) > 0 {
				t.Errorf("the answer took %v, and %d losses were reported", took, len(w.losses))
			}
		}
	})
}

func TestGreetingAgainBringsTheTimeWithoutAnOutage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		time.Sleep(time.Second)
		asked := time.Now()
		w.GreetAgain()
		<-w.members
		if g := w.greeting.Load(); !g.ServerTime.Equal(asked) || !g.Dialled.Equal(asked) {
			t.Errorf("at %v: %v", asked, g)
		}
		if synctest.Wait(); w.hellos.Load() != 2 || w.open.Load() != 1 || len(w.losses) > 0 {
			t.Errorf("%d hellos, %d open connections and %d losses", w.hellos.Load(), w.open.Load(), len(w.losses))
		}
	})
}

func TestASlowLineIsKept(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.roundTrip.Store(int64(5 * time.Second))
		w.timeAnAsk()
		if synctest.Wait(); w.hellos.Load() != 1 || w.open.Load() != 1 || len(w.losses) > 0 {
			t.Errorf("%d hellos, %d open connections and %d losses", w.hellos.Load(), w.open.Load(), len(w.losses))
		}
	})
}

func TestAnOutageIsReportedAndSoonOver(t *testing.T) {
	for outage := time.Duration(0); outage < 2*time.Minute; outage += 7 * time.Second {
		inWorld(t, func(t *testing.T, w *world) {
			w.offline.Store(true)
			began := time.Now()
			w.Send(hubwire.Ask{})
			if err := <-w.losses; !errors.Is(err, errSilent) || time.Since(began) > 7*time.Second {
				t.Errorf("after %v: %v", time.Since(began), err)
			}
			time.Sleep(outage)
			w.address.Add(1)
			w.offline.Store(false)
			began = time.Now()
			if <-w.members; time.Since(began) > 4*time.Second {
				t.Errorf("after %v offline, it took %v to come back", outage, time.Since(began))
			}
		})
	}
}

func TestAClientThatIsNeverUsedStillFindsItsLineDead(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.offline.Store(true)
		began := time.Now()
		if <-w.losses; time.Since(began) > time.Minute {
			t.Errorf("it took %v", time.Since(began))
		}
	})
}

// Split rings merge only if one roster, however often it is repeated, leads to all in it.
func TestARosterIsDealtAFewAtATime(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		named := map[hubwire.ID]bool{}
		for range 50 {
			w.Send(hubwire.Ask{})
			members := <-w.members
			if len(slices.Compact(members)) != hubwire.Introductions {
				t.Fatalf("told of %x", members)
			}
			for _, id := range members {
				named[id] = true
			}
		}
		if len(named) != 6 {
			t.Errorf("%d were named, of 6 others", len(named))
		}
	})
}
