// Package core is a Pathcast peer as a deterministic state machine. Calls,
// frames, link events and the time go in; frames, storage writes, jobs and
// notifications come out. It has no goroutine, lock, clock or I/O, and never
// depends on the order of a map, so the simulator can replay any run by its seed.
//
// A driver calls Advance, then any number of inputs, then Drain, and does so at
// least every TickInterval.
//
// This package only wires the layers together. Each is a package that calls those
// below it, and raises events for those above:
//
//	bell      word of mail, for a subscriber that is away
//	post      delivery, once and in order
//	history   documents that outlive their publishers
//	match     the automaton on the ring
//	replica   records that outlive their holders
//	overlay   who is in the ring, and which way a key lies
//	group     which links lead to members, if the network is a group
//	mesh      links, and relays where there is none
//	turn      time, numbers, writes and jobs
package core

import (
	"cmp"
	"crypto/ed25519"
	"time"

	"example.com/pathcast/peer/internal/core/bell"
	"example.com/pathcast/peer/internal/core/group"
	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/overlay/pastry"
	"example.com/pathcast/peer/internal/core/post"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// pause is longer than the second between the timers of a hidden tab.
	pause = 1500 * time.Millisecond
	// diskPatience is how long writes may fail before the peer steps out of the
	// ring. If it stayed, no write to its keys could be acknowledged by anyone.
	diskPatience = 3 * time.Second
	// stallPatience is the same for a write that neither ends nor fails.
	stallPatience = 20 * time.Second
)

// Config is what a peer is, for as long as it runs.
type Config struct {
	Seed        [32]byte      // of its Ed25519 key
	AuthorSeed  [32]byte      // of the key that its person's devices share; zero if it is its own author
	Network     [32]byte      // names the network in signatures
	Group       *group.Config // nil outside one; it takes the place of AuthorSeed
	LookAhead   int           // 0 to 255
	Geometry    Geometry      // nil is Pastry's
	Keeper      bool          // it holds every record, not only those that it claims
	PushKey     string        // a keeper's public key, if it sends Web Push
	Guest       bool          // it is only here to publish, so its presence proves nothing
	NotAlone    bool          // its publishes wait until it has met a member and has a neighbour
	Passing     bool          // it has no storage, so its identity ends with this run
	HistoryRoom int64         // in bytes; 0 is a tab's
	LadenAt     int           // so many records are too many for a guest to copy; 0 is the usual number
	DirectoryAt int           // a ring of more members has a directory of its history; 0 is the usual number
	RecordQuota int           // in bytes, for each member; 0 is the usual
	Random      uint64        // seeds its random choices
}

// Core is one peer.
type Core struct {
	config   Config
	author   *wire.Author // nil if it is its own
	sealer   *job.Sealer
	nextTick time.Duration
	days     [2]int64 // of the last tick: as it seems, and surely

	turn    *turn.Turn
	mesh    *mesh.Mesh
	group   *group.Group // nil outside one
	overlay *overlay.Overlay
	replica *replica.Replica
	match   *match.Matcher
	history *history.History
	post    *post.Post
	bell    *bell.Bell
}

// New starts a peer from what an earlier run stored under StatePrefix, in order of key.
func New(config Config, stored []Entry, now time.Time) (c *Core, err error) {
	if config.Geometry == nil {
		config.Geometry = pastry.Geometry{}
	}
	publicKey := [32]byte(ed25519.NewKeyFromSeed(config.Seed[:])[ed25519.SeedSize:])
	c = &Core{config: config}
	if c.turn, err = turn.New(ring.Hash(publicKey[:]), config.Network, config.Random, stored, now); err != nil {
		return nil, err
	}
	c.mesh = mesh.New(c.turn, config.LookAhead)
	c.turn.Register(c.allows)
	if config.Group != nil {
		if c.group, err = group.New(c.turn, c.mesh, *config.Group, publicKey, stored); err != nil {
			return nil, err
		}
		c.author = c.group.Author()
	} else if config.AuthorSeed != [32]byte{} {
		c.author = job.Adopt(config.Network, config.AuthorSeed, publicKey)
	}
	c.sealer = job.NewSealer(config.Network, config.Seed, c.author)
	c.overlay = overlay.New(c.turn, c.mesh, overlay.Config{Geometry: config.Geometry, Guest: config.Guest})
	if c.replica, err = replica.New(c.turn, c.overlay, replica.Config{
		Keeper: config.Keeper, LadenAt: config.LadenAt, Notary: notary{c.sealer, c}, Quota: config.RecordQuota,
	}, stored); err != nil {
		return nil, err
	}
	if c.match, err = match.New(c.turn, c.replica, c.overlay, config.LookAhead, config.Passing, stored); err != nil {
		return nil, err
	}
	c.replica.Register(c.match.OwnRecords)
	holder := history.Config{
		Room: cmp.Or(config.HistoryRoom, 64<<20), DirectoryAt: config.DirectoryAt,
		Passing: config.Passing, Keeper: config.Keeper, Guest: config.Guest,
	}
	if c.history, err = history.New(c.turn, c.overlay, c.replica, c.match, holder, stored); err != nil {
		return nil, err
	}
	publisher := post.Config{Seed: config.Seed, PublicKey: publicKey, Sealer: c.sealer, NotAlone: config.NotAlone}
	if c.post, err = post.New(c.turn, c.history, c.match, c.replica, c.overlay, publisher, stored); err != nil {
		return nil, err
	}
	c.history.Register(c.post.Had, c.post.Awaits)
	c.bell, err = bell.New(c.turn, c.overlay, c.replica, c.history, bell.Config{Key: config.PushKey, Sealer: c.sealer, Role: c.roleOf}, stored)
	return c, err
}

// ID returns the peer's place on the ring.
func (c *Core) ID() ring.ID { return c.turn.ID() }

// Advance tells the time of day. A long step forward means that the peer stalled or slept.
func (c *Core) Advance(now time.Time) {
	passed := c.turn.Advance(now)
	if passed > pause {
		c.mesh.Forgive(passed - TickInterval)
	}
	if passed >= overlay.LeaseTime {
		c.overlay.Wake()
		c.process()
	}
}

// Drain returns what the inputs since the last Drain led to. The slice is valid
// until the next.
//
// Timers run here, after the inputs, so that a peer that was slow reads what
// is waiting before it blames anyone for silence. Any input thus drives them,
// which matters in a hidden tab, whose own timers are throttled.
func (c *Core) Drain() []Output {
	if c.process(); c.Removed() && !c.overlay.Standing().Out {
		c.inOrder(c.overlay.StepOut)
	}
	if now := c.turn.Now(); now >= c.nextTick || c.newDay() {
		c.nextTick = now + TickInterval*4/5 // a driver's tick may come a little early
		c.tick()
	}
	c.settle()
	c.mesh.Flush()
	return c.turn.End()
}

func (c *Core) tick() {
	if lasted, err := c.turn.WriteFailure(); err != nil && lasted >= diskPatience || c.turn.WriteStalled() >= stallPatience {
		c.stepOut()
	}
	c.inOrder(c.turn.Tick, c.mesh.Tick)
	if c.group != nil {
		c.inOrder(c.group.Tick)
	}
	if c.overlay.Standing().Out {
		return
	}
	if c.newDay() {
		c.days = c.today()
		c.inOrder(c.replica.Daily, c.match.Daily, c.history.Daily, c.post.Daily, c.bell.Daily)
	}
	c.inOrder(c.overlay.Tick, c.replica.Tick, c.match.Tick, c.history.Tick, c.post.Tick)
}

func (c *Core) today() [2]int64 {
	return [2]int64{c.turn.WallMS() / turn.DayMS, c.turn.SureMS() / turn.DayMS}
}

// newDay waits for a ring, where the server has had its say on what day it is.
func (c *Core) newDay() bool { return c.days != c.today() && c.overlay.InRing() }

// settle does the work that inputs have only marked as due, once for them all.
func (c *Core) settle() {
	for !c.overlay.Standing().Out && c.turn.TakeDue() {
		c.inOrder(c.replica.Advance, c.overlay.Advance, c.history.Advance, c.post.Advance, c.bell.Advance)
	}
	c.inOrder(c.overlay.Announce)
}

func (c *Core) stepOut() {
	if !c.overlay.Standing().Out {
		c.settle()
		c.inOrder(c.overlay.StepOut)
	}
}

// Leave says goodbye and closes all links. What is stored stays, and so do the
// subscriptions of a peer that can return.
func (c *Core) Leave() {
	c.turn.Close()
	c.post.NoteSeen()
	if c.config.Passing && c.match.HasSubscribed() {
		c.inOrder(c.replica.Vanish)
	}
	c.stepOut()
	c.inOrder(c.overlay.Leave)
}
