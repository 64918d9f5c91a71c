package peer

import (
	"encoding/hex"

	"example.com/pathcast/peer/internal/handshake"
	"example.com/pathcast/peer/internal/storage"
)

// placeOf says which store a peer has.
func placeOf(cfg Config, at address) (storage.Place, error) {
	network := handshake.Name(at.secret)
	place := storage.Place{
		Data: cfg.Data, Identity: cfg.Identity,
		Network: hex.EncodeToString(network[:]), Private: at.secret != "", Server: at.server,
	}
	if at.group != nil {
		place.Person = at.person().ID().String()
	}
	if cfg.MovedFrom == "" {
		return place, nil
	}
	former, err := parseLink(cfg.MovedFrom)
	if err != nil {
		return place, &Error{Code: CodeLink, Message: "where the network has moved from: " + err.Error()}
	}
	place.MovedFrom = former.server
	return place, nil
}

// NetworkOf is [Peer.Network] for a link.
func NetworkOf(link string) (string, error) {
	at, err := parseLink(link)
	if err != nil {
		return "", err
	}
	place, err := placeOf(Config{}, at)
	return place.Network, err
}

// Network returns the name by which servers know the peer's network: a hash,
// from which the secret does not follow. A program can file under it what it
// keeps for each network. All open networks have the same.
func (p *Peer) Network() string { return p.place.Network }
