package peer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/hubclient"
)

// A State says whether a peer is in the network.
type State string

// The states of a peer. One that is alone, and has heard so from the server, is Connected.
const (
	Joining   State = "joining"
	Connected State = "connected"
	Offline   State = "offline"
)

// Status describes a peer at one moment.
type Status struct {
	State State
	ID    string // 32 hexadecimal digits
	Me    Member // in a group
	Alone bool   // it knows no other member
	// Met says that the link is right: this peer has met a member that is not a
	// [Config.Guest], also in an earlier run, or is a subscriber itself.
	Met    bool
	Server bool // it is connected to the server, which only newcomers need

	Links         int // open connections to other members
	Neighbours    int // members in its leaf set
	Pending       int // publications in the outbox
	Subscriptions int
	Records       int // transitions, subscriptions and mail that it holds for the network
	RecordBytes   int

	History      int // documents that it keeps for the network
	HistoryBytes int64
	HistorySince time.Time // when the oldest of them was published

	Inbox, Unread            int    // entries in the inbox
	InboxOldest, InboxNewest uint64 // their least and greatest index, or 0
	InboxDropped             uint64 // the greatest index of a handled entry that went to make room, or 0

	// Trouble is what the user should know of, if anything, and Detail says it in words.
	Trouble Code
	Detail  string

	Counters
}

// Counters count from when the peer was opened.
type Counters struct {
	MessagesSent, MessagesReceived uint64
	BytesSent, BytesReceived       uint64
	Routed                         uint64 // messages, routed by key, that ended here
	Hops                           uint64 // that those took in all
	MultiHop                       uint64 // those that took more than one
	Steps                          uint64 // of the automaton, answered here
	Recalls                        uint64 // times that the peer had to ask everyone for records
}

// Status returns the peer's status.
func (p *Peer) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, c := p.status(), p.core.Counters()
	s.ID = p.core.ID().String()
	s.Counters = Counters{
		MessagesSent: c.MessagesSent, MessagesReceived: c.MessagesReceived,
		BytesSent: c.BytesSent, BytesReceived: c.BytesReceived,
		Routed: c.Routed, Hops: c.Hops, MultiHop: c.MultiHop, Steps: c.Steps, Recalls: c.Recalls,
	}
	return s
}

// status leaves out the id and the counters.
func (p *Peer) status() Status {
	c := p.core.Status()
	s := Status{
		InboxDropped: p.inbox.Dropped(),
		State:        Offline, Met: c.Met, Pending: c.Pending, Subscriptions: len(p.subscriptions), Records: c.Records, RecordBytes: c.RecordBytes,
		History: c.History, HistoryBytes: c.HistoryBytes, HistorySince: instant(c.HistorySinceMS),
	}
	if items := p.inbox.After(0); len(items) > 0 {
		s.Inbox, s.Unread = len(items), p.inbox.Unread()
		s.InboxOldest, s.InboxNewest = items[0].Index, items[len(items)-1].Index
	}
	if g := p.core.Group(); g != nil && g.Me() != nil {
		s.Me = newMember(g.Me())
	}
	if p.left {
		return s
	}
	switch c.State {
	case core.Joining:
		s.State = Joining
	case core.Connected:
		s.State = Connected
	}
	// Links that have just died look open for a while, so they are no proof against the browser.
	if s.State == Connected && !c.Hub && hostOffline() {
		s.State = Offline
	}
	s.Alone, s.Server, s.Links, s.Neighbours = c.Alone, c.Hub, c.Links, c.Neighbours
	s.Trouble, s.Detail = p.trouble(c)
	return s
}

// trouble picks the gravest of what is wrong.
func (p *Peer) trouble(c core.Status) (Code, string) {
	refusal, refused := errors.AsType[hubwire.Refusal](p.hubErr)
	switch {
	case p.core.Removed():
		return CodeRemoved, core.ErrRemoved.Error()
	case c.Trouble == core.StorageFailed || c.Trouble == core.StorageStalled || p.writes.failing:
		return CodeStorage, p.storageTrouble().Message
	case c.Trouble == core.NewerVersion || c.Trouble == core.OlderVersion:
		return CodeVersion, c.Detail
	case c.Trouble == core.OtherLookAhead:
		return CodeLookAhead, c.Detail
	case hubclient.OtherVersion(p.hubErr):
		return CodeVersion, p.hubErr.Error()
	case refusal.Reason == hubwire.NotServed:
		return CodeNoKey, "the server at " + p.address.server + " is only for its group: open your personal link, or ask an admin for one"
	case hubclient.Final(p.hubErr):
		return CodeInUse, "another peer has joined with this one's identity, perhaps from a copy of its data"
	case c.Trouble == core.Unreachable:
		return CodeNoLink, "the network has members, but no link to any of them could be opened: a firewall may block WebRTC"
	case p.hubErr == nil:
		return "", ""
	}
	if refused {
		return CodeUnreachable, fmt.Sprintf("the server at %s hung up: %q", p.address.server, refusal.Detail)
	}
	return CodeUnreachable, fmt.Sprintf("cannot reach the server at %s: %v", p.address.server, p.hubErr)
}

func (p *Peer) storageTrouble() *Error {
	if p.core.Status().Trouble == core.StorageStalled {
		return storageError(p.place, errors.New("it does not answer"))
	}
	return storageError(p.place, p.writes.lastFailure)
}

// WaitConnected waits until the peer is in the network, even if alone. If ctx
// ends first, the error says what stood in the way. Trouble that waiting does
// not mend, such as another protocol version, is returned at once.
func (p *Peer) WaitConnected(ctx context.Context) error {
	return p.waitForStatus(ctx, func(s Status) bool { return s.State == Connected })
}

// WaitForMember is WaitConnected, but also waits for a neighbour and for
// [Status.Met]. Publishers use it, as guests, so that a mistyped secret is an
// error and not a silent success.
func (p *Peer) WaitForMember(ctx context.Context) error {
	return p.waitForStatus(ctx, func(s Status) bool { return s.State == Connected && !s.Alone && s.Met })
}

func (p *Peer) waitForStatus(ctx context.Context, good func(Status) bool) error {
	var s Status
	var unanswered bool
	err := p.await(ctx, func() bool {
		s, unanswered = p.status(), p.core.Status().Unanswered
		return good(s) || slices.Contains([]Code{CodeVersion, CodeLookAhead, CodeInUse, CodeNoKey}, s.Trouble)
	})
	switch {
	case errors.Is(err, errLeft), err == nil && good(s):
		return err
	case s.Trouble != "":
		return &Error{Code: s.Trouble, Message: s.Detail, cause: ctx.Err()}
	case unanswered:
		return &Error{Code: CodeNoLink, Message: "the network has members, but none answers: they may be asleep", cause: ctx.Err()}
	case s.State == Connected:
		return &Error{Code: CodeAlone, Message: "no other member is in the network: check its link and secret", cause: ctx.Err()}
	case !s.Server:
		return &Error{Code: CodeUnreachable, Message: "the server at " + p.address.server + " does not answer", cause: ctx.Err()}
	}
	return waitingFor("the network's members to let this one in", err)
}
