package peer

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// patience ends only tests that fail.
const patience = time.Minute

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func expired() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func codeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, want Code) {
	t.Helper()
	if codeOf(err) != want {
		t.Fatalf("got %q (%v), want %q", codeOf(err), err, want)
	}
}

// newNetwork starts a server, and returns the link of its open network.
func newNetwork(t *testing.T) string {
	t.Helper()
	netns.Require(t)
	return servertest.Start(t).URL
}

func opened(t *testing.T, cfg Config) *Peer {
	t.Helper()
	p, err := Open(cfg)
	check(t, err)
	t.Cleanup(func() { _ = p.Leave(expired()) })
	return p
}

func joined(t *testing.T, cfg Config) *Peer {
	t.Helper()
	p := opened(t, cfg)
	check(t, p.WaitConnected(patient(t)))
	return p
}

func waitUntil(t *testing.T, p *Peer, good func(Status) bool) {
	t.Helper()
	for range p.Changes(patient(t)) {
		if good(p.Status()) {
			return
		}
	}
	t.Fatalf("the status stayed %+v", p.Status())
}

// A mailbox collects what a handler gets.
type mailbox chan Notification

func newMailbox() mailbox { return make(mailbox, 5000) }

func (m mailbox) handle(n Notification) error {
	m <- n
	return nil
}

// expect takes the next notifications, and returns the last.
func (m mailbox) expect(t *testing.T, names ...string) (n Notification) {
	t.Helper()
	for _, name := range names {
		select {
		case n = <-m:
			if n.Name != name {
				t.Fatalf("got %q, want %q", n.Name, name)
			}
		case <-time.After(patience):
			t.Fatalf("%q never came", name)
		}
	}
	return n
}

func subscribe(t *testing.T, p *Peer, xpath string, h Handler) *Subscription {
	t.Helper()
	s, err := p.Subscribe(patient(t), Query{XPath: xpath}, h)
	check(t, err)
	return s
}

// publish returns the receipt's counts in words.
func publish(t *testing.T, p *Peer, name, xml string) string {
	t.Helper()
	r, err := p.Publish(patient(t), Document{Name: name, Bytes: []byte(xml)})
	check(t, err)
	return fmt.Sprintf("%d delivered, %d stored", r.Delivered, r.Stored)
}

// noise returns text that does not compress to less than size bytes.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return hex.EncodeToString(data)
}

func equal[T any](t *testing.T, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

// noLeaks fails the test if the goroutines that run starts, and theirs, do not end.
func noLeaks(t *testing.T, run func()) {
	t.Helper()
	pprof.Do(t.Context(), pprof.Labels("test", t.Name()), func(context.Context) { run() })
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		var stacks bytes.Buffer
		check(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		var leaked []string
		for stack := range strings.SplitSeq(stacks.String(), "\n\n") {
			if strings.Contains(stack, `"test":"`+t.Name()+`"`) {
				leaked = append(leaked, stack)
			}
		}
		if len(leaked) == 0 {
			return
		}
		if time.Since(began) > patience {
			t.Fatalf("still running:\n%s", strings.Join(leaked, "\n\n"))
		}
	}
}
