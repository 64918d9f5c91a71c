// Package peer makes a Go program a member of a Pathcast network, in which it
// subscribes with XPath and publishes XML documents.
//
// If a matching subscription was confirmed before a publish began, and the
// publish returns a receipt, then the subscriber's inbox gets the document
// exactly once: now, or as soon as the subscriber and any peer that has it are in
// the network together, for as long as it is kept. It comes in its publisher's order,
// or is marked as late. Where that cannot be done, the inbox gets a [Gap].
//
// All methods are safe for concurrent use, and every failure is an [*Error]. In
// a browser, [Open], [Peer.Load], Peer.Identities and all that takes a context
// wait for JavaScript, and so must not be called from a [syscall/js.Func].
package peer

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/handshake"
	"example.com/pathcast/peer/internal/hubclient"
	"example.com/pathcast/peer/internal/inbox"
	"example.com/pathcast/peer/internal/link"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/storage"
)

// Config says which network to join, and as whom.
type Config struct {
	// Link is the address of the network's page, or a personal link to a group. A #secret names a private
	// network, and ?lookahead=N one whose look-ahead is not 2.
	Link string
	// Data is where the identity, subscriptions, inbox and outbox are kept between
	// runs: a folder or, in a browser, a profile's name. If it is empty, nothing is.
	Data string
	// MovedFrom is the link that an open network had before it moved to another server.
	// Without it, a folder that holds another server's is refused with [CodeOtherServer].
	MovedFrom string
	// Identity is, in a browser, the id of an idle identity to open instead of the usual choice.
	Identity string
	// Author is a secret that makes peers the devices of one person, who can replace and
	// withdraw each other's documents. Without it the tabs of a browser's profile
	// are one author, and any other peer is its own.
	Author string
	// Roam makes a peer in a group share its subscriptions and read marks with the other
	// devices of its person that roam. Without it, it has its own.
	Roam bool
	// Keeper makes the peer hold a copy of all the network's subscriptions, mail and documents.
	Keeper bool
	// PushKey is the public key with which a keeper signs Web Push messages. Its program sends [Peer.Pushes].
	PushKey string
	// Guest is for a peer that is only here to publish. Until it has met a member
	// it does not count as one, so two publishers with one mistyped secret do not
	// satisfy each other's [Peer.WaitForMember].
	Guest bool
	// NotAlone keeps publications pending, those of earlier runs too, whenever
	// [Peer.WaitForMember] would wait. No receipt then says Alone.
	NotAlone bool
}

// A Peer is one member of a network.
type Peer struct {
	address address
	place   storage.Place
	author  ring.ID
	store   storage.Store
	party   *handshake.Party
	hub     *hubclient.Client
	ice     link.ICE
	runners [weights]*runner
	resumed []*Publication

	life    context.Context // ends when the peer has left
	endLife context.CancelFunc
	tasks   sync.WaitGroup // goroutines and links that Leave waits for
	wake    signal         // the core has had input
	loading sync.Mutex     // held while a document is read from the store
	leave   sync.Once
	removed chan struct{} // closed once its personal link is no longer good

	// mu guards the core and all below. Nothing waits for I/O while it holds mu.
	mu            sync.Mutex
	core          *core.Core
	leaving, left bool
	clock         clock
	links         map[core.LinkID]*attempt
	hangUpHub     context.CancelFunc
	hubErr        error
	writes        writes
	inbox         *inbox.Inbox
	subscriptions map[uint64]*subscription
	retired       map[uint64]*subscription // those that still have a handler
	dropping      map[uint64]*drop         // ended subscriptions that the network still has
	handling      int                      // goroutines that are offering notifications
	receiving     bool
	publications  map[core.PublicationID]*Publication
	surveys       map[core.SurveyID]*survey
	answers       map[core.SearchID]core.Output // nil until the next has come
	roaming       roaming
	pushing       pushing
	news          news
}

// Join opens a peer and waits until it is connected. The context bounds only that wait.
func Join(ctx context.Context, cfg Config) (*Peer, error) {
	p, err := Open(cfg)
	if err != nil {
		return nil, err
	}
	if err := p.WaitConnected(ctx); err != nil {
		_ = p.Leave(context.WithoutCancel(ctx)) // the first error is the one to tell
		return nil, err
	}
	return p, nil
}

// Open loads a peer's state and starts joining, without waiting for the
// network. Subscriptions and publications that are made meanwhile wait for it.
func Open(cfg Config) (*Peer, error) { return open(cfg, storage.Open) }

func open(cfg Config, openStore func(storage.Place) (storage.Store, storage.Seed, error)) (*Peer, error) {
	address, err := parseLink(cfg.Link)
	if err != nil {
		return nil, err
	}
	place, err := placeOf(cfg, address)
	if err != nil {
		return nil, err
	}
	author, err := authorSeed(cfg.Author, place)
	if err != nil {
		return nil, storageError(place, err)
	}
	store, seed, err := openStore(place)
	if err != nil {
		return nil, storageError(place, err)
	}
	key, network := ed25519.NewKeyFromSeed(seed[:]), handshake.Name(address.secret)
	p := &Peer{
		address:       address,
		place:         place,
		author:        cmp.Or(author, seed).ID(),
		store:         store,
		party:         handshake.New(key, address.secret),
		hub:           hubclient.New(address.signal, place.Network, key),
		wake:          newSignal(),
		removed:       make(chan struct{}),
		clock:         clock{read: time.Now},
		links:         map[core.LinkID]*attempt{},
		writes:        writes{own: map[string][]byte{}, wake: newSignal()},
		subscriptions: map[uint64]*subscription{},
		retired:       map[uint64]*subscription{},
		dropping:      map[uint64]*drop{},
		publications:  map[core.PublicationID]*Publication{},
		surveys:       map[core.SurveyID]*survey{},
		answers:       map[core.SearchID]core.Output{},
		pushing:       pushing{answers: map[uint64]map[ring.ID]string{}},
		news:          news{readers: map[*Change]struct{}{}},
	}
	err = p.restore(core.Config{
		Seed: seed, AuthorSeed: author, Group: address.group, Network: network, LookAhead: address.lookAhead, Random: rand.Uint64(),
		Keeper: cfg.Keeper, PushKey: cfg.PushKey, Guest: cfg.Guest, NotAlone: cfg.NotAlone, Passing: cfg.Data == "", HistoryRoom: historyRoom(cfg),
	})
	if err = cmp.Or(err, p.restoreProfile(cfg.Roam)); err != nil {
		_ = store.Close()
		return nil, storageError(place, err)
	}
	if address.group != nil {
		p.author = address.person().ID()
	}
	format := storage.FormatEntry()
	p.writes.own[format.Key] = format.Value
	p.endTransient()
	p.start()
	return p, nil
}

// historyRoom is how many bytes of documents a peer keeps for the network.
func historyRoom(cfg Config) int64 {
	switch {
	case cfg.Data == "":
		return 32 << 20
	case runtime.GOOS == "js":
		return 64 << 20
	case cfg.Keeper:
		return 8 << 30
	}
	return 1 << 30
}

func (p *Peer) restore(cfg core.Config) error {
	stored, err := p.store.Scan(core.StatePrefix)
	if err != nil {
		return err
	}
	entries := convert(stored, func(e storage.Entry) core.Entry { return core.Entry(e) })
	now, _ := p.clock.step()
	if p.core, err = core.New(cfg, entries, now); err != nil {
		return err
	}
	for _, pending := range p.core.Outbox() {
		u := p.track(pending.ID, pending.Name)
		u.accept()
		p.resumed = append(p.resumed, u)
	}
	if err := p.restoreSubscriptions(); err != nil {
		return err
	}
	return p.restoreInbox()
}

// handlerGrace is how long Leave waits for handlers that are running.
const handlerGrace = 2 * time.Second

// Leave says goodbye to the network and closes the store. It first gives running
// handlers 2 s to finish, or until ctx ends. Without [Config.Data] the
// subscriptions end with it. Afterwards calls fail with [CodeLeft]. Only the
// first call of Leave can return an error.
func (p *Peer) Leave(ctx context.Context) (err error) {
	p.leave.Do(func() {
		p.input(func() { p.leaving = true })
		grace, cancel := context.WithTimeout(ctx, handlerGrace)
		defer cancel()
		_ = p.await(grace, func() bool { return p.handling == 0 }) // it leaves in any case
		var ending []*drop
		p.input(func() { ending = p.endTransient() })
		for _, dropped := range ending {
			_ = p.wait(grace, dropped.done) // else the next run tells the network
		}
		p.input(p.sayGoodbye)
		p.tasks.Wait()
		err = p.closeStore()
	})
	return err
}

// sayGoodbye is the last input that the core gets from outside.
func (p *Peer) sayGoodbye() {
	p.core.Leave()
	p.drain()
	for _, a := range p.links {
		a.Close()
	}
	p.left = true
	p.endLife()
	p.noteStatus()
}
