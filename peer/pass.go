package peer

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

var linkEncoding = base64.RawURLEncoding

// NewGroup makes a group at the server that a link names, and returns its owner's
// personal link. Nothing is sent or stored: the group exists as long as that link does.
func NewGroup(server, owner string) (link string, err error) {
	at, err := parseLink(server)
	if err != nil {
		return "", err
	}
	seed := newSeed()
	members, err := roster.Found(seed, tidyName(owner))
	if err != nil {
		return "", &Error{Code: CodeArgument, Message: err.Error()}
	}
	key := roster.PublicKey(seed)
	at.secret = pagelink.GroupPrefix + linkEncoding.EncodeToString(key[:])
	return at.personalLink(wire.Pass{Seed: seed, Chain: members.Grants()}), nil
}

// HostLink returns, for an owner's link, a new one for the group's host. It takes the place of any earlier one.
func HostLink(ownerLink string) (string, error) {
	at, err := parseLink(ownerLink)
	if err != nil {
		return "", err
	} else if at.group == nil {
		return "", errNoGroup
	}
	members, seed := roster.New(at.group.Owner), newSeed()
	members.Merge(at.group.Pass.Chain)
	if _, err := members.Apply(at.group.Pass.Seed, roster.Change{Name: wire.HostName, Role: wire.Host, Key: new(roster.PublicKey(seed))}, time.Now().UnixMilli()); err != nil {
		return "", groupError(err)
	}
	return at.personalLink(wire.Pass{Seed: seed, Chain: members.Grants()}), nil
}

func newSeed() (seed [32]byte) {
	rand.Read(seed[:])
	return seed
}

func tidyName(name string) string { return strings.Join(strings.Fields(name), " ") }

func (a address) personalLink(pass wire.Pass) string {
	return pagelink.Link{Server: a.server, LookAhead: a.lookAhead, Secret: a.secret, Key: linkEncoding.EncodeToString(wire.Marshal(&pass))}.String()
}

// readPass returns nil for a link that is not a group's.
func readPass(link pagelink.Link) (*core.GroupConfig, error) {
	name, isGroup := strings.CutPrefix(link.Secret, pagelink.GroupPrefix)
	if !isGroup {
		return nil, nil
	} else if link.Key == "" {
		return nil, &Error{Code: CodeNoKey, Message: "this is a group's address, without a person's key: open your personal link, or ask an admin for one"}
	}
	var config core.GroupConfig
	owner, _ := linkEncoding.DecodeString(name)
	packed, _ := linkEncoding.DecodeString(link.Key)
	if copy(config.Owner[:], owner) == len(owner) && wire.Unmarshal(packed, &config.Pass) == nil && len(config.Pass.Chain) <= wire.MaxChain {
		members := roster.New(config.Owner)
		if members.Merge(config.Pass.Chain); members.ByKey(roster.PublicKey(config.Pass.Seed)) != nil {
			return &config, nil
		}
	}
	return nil, &Error{Code: CodeLink, Message: "the personal link is damaged or cut short: copy all of it"}
}

// person is the one whose link it is.
func (a address) person() wire.Person {
	return a.group.Pass.Chain[len(a.group.Pass.Chain)-1].Person()
}
