// Package push sends a keeper's Web Push messages: RFC 8030, encrypted by RFC 8291 and signed by RFC 8292.
package push

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/peer"
)

const (
	// So many of a burst go one by one. The rest are summed up, as the page does.
	few = 3
	// maxWaiting bounds one browser's queue, of which cancellations take no part in a summary.
	maxWaiting = 32
	// remembered is how many documents a browser is not told of twice, for two of its tabs.
	remembered = 256
	maxSending = 32
)

// A Keeper is what this package needs of a [peer.Peer].
type Keeper interface {
	Pushes(context.Context) iter.Seq[peer.Push]
	DropPush(subscription string)
}

// Config says how to push.
type Config struct {
	Keys    Keys
	Contact string // the host name by which a push service can find the operator
	// AllowPrivate lets subscriptions name http, and loopback and private addresses.
	AllowPrivate bool
	Notef        func(format string, args ...any)
	// Pause ends a burst, spaces its summaries, and is the first wait after a failure. Zero is 5 s.
	Pause time.Duration
}

type pusher struct {
	Config
	keeper  Keeper
	client  *web.Client
	sending chan struct{}

	mu       sync.Mutex
	browsers map[string]*browser // those amid a burst, by subscription
}

// A browser has one goroutine, so its messages keep their order.
type browser struct {
	subscription string
	waiting      []message
	told         []string // ids
	arrived      chan struct{}
}

// Run pushes until ctx ends.
func Run(ctx context.Context, keeper Keeper, cfg Config) {
	cfg.Pause = cmp.Or(cfg.Pause, 5*time.Second)
	p := &pusher{
		Config: cfg, keeper: keeper, client: web.NewClient(web.Config{UserAgent: "pathcast"}),
		sending: make(chan struct{}, maxSending), browsers: map[string]*browser{},
	}
	defer p.client.Close()
	var serving sync.WaitGroup
	defer serving.Wait()
	for push := range keeper.Pushes(ctx) {
		p.mu.Lock()
		b := p.browsers[push.Subscription]
		if b == nil {
			b = &browser{subscription: push.Subscription, arrived: make(chan struct{}, 1)}
			p.browsers[b.subscription] = b
			serving.Go(func() { p.serve(ctx, b) })
		}
		b.add(push)
		p.mu.Unlock()
	}
}

func (b *browser) add(push peer.Push) {
	if slices.Contains(b.told, push.ID) {
		return
	}
	b.told = append(b.told[max(0, len(b.told)-remembered+1):], push.ID)
	m := newMessage(push)
	// What has yet to go, and is no longer true, need not.
	b.waiting = slices.DeleteFunc(b.waiting, func(old message) bool { return old.More == 0 && slices.Contains(push.Replaces, old.ID) })
	if last := len(b.waiting) - 1; len(b.told) > few && last >= 0 && (m.Ended == "" && b.waiting[last].Ended == "" || last >= maxWaiting) {
		b.waiting[last] = m.after(b.waiting[last])
	} else {
		b.waiting = append(b.waiting, m)
	}
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

// serve ends with the burst.
func (p *pusher) serve(ctx context.Context, b *browser) {
	for sent := 0; ctx.Err() == nil; sent++ {
		m, found := p.next(b, false)
		for !found {
			select {
			case <-b.arrived:
				m, found = p.next(b, false)
			case <-time.After(p.Pause):
				if m, found = p.next(b, true); !found {
					return
				}
			case <-ctx.Done():
				return
			}
		}
		if p.deliver(ctx, b.subscription, m); sent >= few-1 {
			sleep(ctx, p.Pause)
		}
	}
}

func (p *pusher) next(b *browser, last bool) (m message, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if found = len(b.waiting) > 0; found {
		m, b.waiting = b.waiting[0], b.waiting[1:]
	} else if last {
		delete(p.browsers, b.subscription)
	}
	return m, found
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}
