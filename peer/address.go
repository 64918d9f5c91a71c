package peer

import (
	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/peer/internal/core"
)

// An address is what a peer needs of its network's link.
type address struct {
	server    string // the folder of its page, safe to show
	signal    string // the hub's WebSocket
	loopback  bool
	secret    string
	lookAhead int
	group     *core.GroupConfig // nil outside one
}

func parseLink(text string) (address, error) {
	link, err := pagelink.Parse(text)
	if err != nil {
		return address{}, &Error{Code: CodeLink, Message: err.Error()}
	}
	config, err := readPass(link)
	return address{link.Server, link.Signal, link.Loopback, link.Secret, link.LookAhead, config}, err
}
