package core

import (
	"example.com/pathcast/peer/internal/core/bell"
	"example.com/pathcast/peer/internal/core/group"
	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/post"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

// What a driver needs of the layers, so that it imports only this package. Each
// name is described where it is defined.

type (
	// Output is one of these: work for the driver, and then news for the user.
	Output   = turn.Output
	Write    = turn.Write
	Read     = turn.Read
	Run      = turn.Run
	Dial     = mesh.Dial
	Accept   = mesh.Accept
	Complete = mesh.Complete
	Hangup   = mesh.Hangup
	Send     = mesh.Send
	Signal   = mesh.Signal
	AskHub   = overlay.AskHub

	Confirmed      = match.Confirmed
	Cancelled      = match.Cancelled
	Surveyed       = match.Surveyed
	Hits           = history.Hits
	MembersChanged = group.Changed
	Catalogued     = history.Catalogued
	Accepted       = post.Accepted
	Refused        = post.Refused
	Receipt        = post.Receipt
	Arrived        = post.Arrived
	Answered       = bell.Answered
	Rung           = bell.Rung

	Entry          = turn.Entry
	LinkID         = mesh.LinkID
	GroupConfig    = group.Config
	Geometry       = overlay.Geometry
	SubscriptionID = match.SubscriptionID
	Subscription   = match.Subscription
	SurveyID       = match.SurveyID
	SearchID       = history.SearchID
	Hit            = history.Hit
	Visit          = match.Visit
	Fragment       = match.Fragment
	PublicationID  = wire.PublicationID
	Pending        = post.Pending
	Mode           = post.Mode
)

const (
	TickInterval = turn.TickInterval
	StatePrefix  = turn.StatePrefix
	InboxPrefix  = post.InboxPrefix
	Recursive    = post.Recursive
	Iterative    = post.Iterative
)

var (
	ErrStorage    = turn.ErrStorage
	ErrOutboxFull = post.ErrOutboxFull
)

func InboxKey(index uint64) string    { return post.InboxKey(index) }
func DocumentKey(index uint64) string { return post.DocumentKey(index) }
