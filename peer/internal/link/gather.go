package link

import (
	"strings"
	"sync"
	"time"
)

// A description carries all its candidates, so a link waits for them: until
// gathering ends, or shortly after the last kind that the servers can give.
const (
	patience      = 2 * time.Second
	shortPatience = 300 * time.Millisecond // while the servers do not answer
	stragglers    = 30 * time.Millisecond
)

// A Server is a STUN or TURN server.
type Server struct{ URL, Username, Credential string }

// ICE is what a peer's links share: the servers, and whether they answer.
// The zero value has no servers.
type ICE struct {
	mu      sync.Mutex
	servers []Server
	silent  bool
}

// SetServers names the servers for later links.
func (ice *ICE) SetServers(servers []Server) {
	ice.mu.Lock()
	defer ice.mu.Unlock()
	ice.servers = servers
}

func (ice *ICE) setSilent(silent bool) {
	ice.mu.Lock()
	defer ice.mu.Unlock()
	ice.silent = silent
}

// A gathering collects one link's candidates.
type gathering struct {
	ice      *ICE
	servers  []Server
	patience time.Duration
	lastKind string

	mu         sync.Mutex
	candidates []string

	enough, complete         chan struct{}
	markEnough, markComplete func()
}

func (ice *ICE) gather() *gathering {
	ice.mu.Lock()
	defer ice.mu.Unlock()
	g := &gathering{
		ice: ice, servers: ice.servers, patience: patience, lastKind: "host",
		enough: make(chan struct{}), complete: make(chan struct{}),
	}
	g.markEnough = sync.OnceFunc(func() { close(g.enough) })
	g.markComplete = sync.OnceFunc(func() { close(g.complete) })
	for _, server := range g.servers {
		if strings.HasPrefix(server.URL, "turn") {
			g.lastKind = "relay"
		} else if g.lastKind == "host" {
			g.lastKind = "srflx"
		}
	}
	if ice.silent {
		g.patience = shortPatience
	}
	return g
}

// add takes a candidate, or "" when there will be no more.
func (g *gathering) add(candidate string) {
	if candidate == "" {
		g.markComplete()
		return
	}
	g.mu.Lock()
	g.candidates = append(g.candidates, candidate)
	g.mu.Unlock()
	if strings.Contains(candidate, " typ "+g.lastKind) {
		g.ice.setSilent(false) // also when it comes too late for this link
		g.markEnough()
	}
}

func (g *gathering) wait(cancel <-chan struct{}) []string {
	select {
	case <-cancel:
	case <-g.complete:
	case <-g.enough:
		select {
		case <-g.complete:
		case <-time.After(stragglers):
		}
	case <-time.After(g.patience):
		g.ice.setSilent(true)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.candidates
}
