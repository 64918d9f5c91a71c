package sim

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// All subscriptions of a script are to this query, and so lie at one key.
const scriptQuery = "/alert"

var scriptKey = wire.StateKey(scriptQuery)

var acts = map[string]func(*script, []string){
	"peers":   (*script).makePeers,
	"keeper":  each(func(_ *script, n *node) { n.keeper = true }),
	"passing": each(func(_ *script, n *node) { n.passing = true }),
	"join":    (*script).join,

	"wait": func(s *script, args []string) { s.wait(s.time(args[0])) },
	"leap": func(s *script, args []string) { s.leap(s.time(args[0])) },

	"subscribe": each(func(s *script, n *node) { s.trySubscribe(n, 0) }),
	"cancel":    each(func(s *script, n *node) { s.cancel(n, n.account.wanted()[0]) }),
	"publish":   (*script).publishAlerts,

	"start":  each(func(_ *script, n *node) { n.start() }),
	"leave":  each(func(_ *script, n *node) { n.leave() }),
	"crash":  each(func(_ *script, n *node) { n.crash() }),
	"kill":   each(func(_ *script, n *node) { n.die() }),
	"freeze": each(func(_ *script, n *node) { n.freeze() }),
	"thaw":   each(func(_ *script, n *node) { n.thaw() }),

	"stall-disk": each(func(_ *script, n *node) { n.process.diskGate.shut = true }),
	"stall-jobs": each(func(_ *script, n *node) { n.process.jobGate.shut = true }),
	"fail-jobs":  each(func(_ *script, n *node) { n.process.failingJobs = true }),
	"fill-disk":  each(func(_ *script, n *node) { n.disk.quota = n.disk.size }),
	"mend":       each(func(_ *script, n *node) { n.mend() }),
	"back-up":    each(func(s *script, n *node) { s.backups[n] = n.backUp() }),
	"restore":    each(func(s *script, n *node) { n.restore(s.backups[n]) }),
	"clock":      func(s *script, args []string) { s.peer(args[0]).skew = s.time(args[1]) },

	"room": func(s *script, args []string) {
		for _, n := range s.peers {
			if len(args) == 1 || slices.Contains(args[1:], n.name) {
				n.room = s.number(args[0]) << 10
			}
		}
	},
	"lose":      (*script).lose,
	"lose-mail": (*script).loseMail,

	"group":  (*script).foundGroup,
	"remove": (*script).remove,
	"quota": func(s *script, args []string) {
		for _, n := range s.peers {
			n.quota = s.number(args[0]) << 10
		}
	},
	"deafen":                each(func(_ *script, n *node) { n.distort = withoutGrants }),
	"pester":                each((*script).pester),
	"forge-document":        (*script).forgeDocument,
	"forge-records":         (*script).forgeRecords,
	"forge-acknowledgement": (*script).forgeAcknowledgement,
	"flood":                 (*script).flood,

	"cut":          func(s *script, args []string) { s.cut(args, partition{stopsInbound: true, stopsOutbound: true}) },
	"mute":         func(s *script, args []string) { s.cut(args, partition{stopsOutbound: true}) },
	"heal":         func(s *script, _ []string) { s.net.heal() },
	"stop-server":  func(s *script, _ []string) { s.hub.stop() },
	"start-server": func(s *script, _ []string) { s.hub.start() },
}

func each(act func(*script, *node)) func(*script, []string) {
	return func(s *script, names []string) {
		for _, name := range names {
			act(s, s.peer(name))
		}
	}
}

// makePeers names them from the nearest to the script's key outwards.
func (s *script) makePeers(names []string) {
	cfg := Config{Peers: len(names), Seed: s.seed, LookAhead: pagelink.DefaultLookAhead, Queries: []string{scriptQuery}}
	if *onlySeed != 0 {
		cfg.Log = os.Stdout
	}
	answers, err := newOracle(s.t.Context(), cfg)
	if err != nil {
		s.failf("%v", err)
	}
	s.world = newWorld(cfg, answers)
	s.peers = slices.SortedFunc(slices.Values(s.nodes), func(a, b *node) int { return ring.CompareDistance(scriptKey, a.id, b.id) })
	for i, n := range s.peers {
		n.name, n.traced = names[i], i == *trace
	}
}

// join starts peers one after another, and lets them settle.
func (s *script) join(names []string) {
	for _, name := range names {
		s.peer(name).start()
		s.wait(2 * second)
	}
	s.wait(settleTime + 5*second)
}

func (s *script) cut(names []string, cut partition) {
	for _, n := range s.peers {
		n.cutOff = slices.Contains(names, n.name)
	}
	s.net.split(&cut)
}

// publishAlerts takes PEER NAME [TIMES [KILOBYTES]]. The size is that of the compressed document.
func (s *script) publishAlerts(args []string) {
	n, name, numbers := s.peer(args[0]), args[1], []int{1, 0}
	for i, text := range args[2:] {
		numbers[i] = s.number(text)
	}
	noise := make([]byte, numbers[1]*1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it does not fail
	d, err := s.check.oracle.read(Document{name, fmt.Appendf(nil, "<alert>%s %s</alert>", name, base64.StdEncoding.EncodeToString(noise))})
	if err != nil {
		s.failf("%v", err)
	}
	for range numbers[0] {
		if p := s.publish(n, d); p != nil {
			s.published[name] = p
		}
	}
}

// loseMail takes PEER NAME. It wipes that mail from the disks that have it, and starts their peers again.
func (s *script) loseMail(args []string) {
	mail := s.check.records.named(mailName(s.publication(args[1]).debtTo(s.peer(args[0]))))
	for _, held := range mail.replicas {
		n := held.holder
		n.crash()
		n.disk.set(recordKey(mail), nil)
		s.check.rereadRecords(n)
		n.start()
	}
}

// lose takes NAME. It wipes that document from the disks that have it, and starts their peers again.
func (s *script) lose(args []string) {
	p := s.publication(args[0])
	for _, k := range p.keepings {
		n := k.holder
		n.crash()
		if key, has := n.disk.keptKeys()[p.id.Tag()]; has {
			n.disk.set(key, nil)
		}
		p.goneFrom(n, s.now)
		n.start()
	}
}
