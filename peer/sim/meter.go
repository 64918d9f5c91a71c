package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/wire"
)

// A meter adds up what a run costs.
type meter struct {
	publishBytes, upkeepBytes, historyBytes int64
	routed, hops                            uint64
	steps                                   map[*node]uint64
	published                               map[*node]int64 // the bytes of publishes that each has sent
	maxLinks                                int

	running      int
	runningSince millis
	peerTime     millis // summed over the peers that ran
}

func (m *meter) sent(by *node, size, publishBytes int) {
	if m.published == nil {
		m.published = map[*node]int64{}
	}
	m.published[by] += int64(publishBytes)
	m.publishBytes += int64(publishBytes)
	m.upkeepBytes += int64(size - publishBytes)
}

// routedOn moves one hop of a message from upkeep to history, if that is what it is for.
func (m *meter) routedOn(hop *wire.Routed) {
	switch hop.Body.(type) {
	case *wire.Keep, *wire.KeepAck, *wire.Fetch, *wire.Fetched, *wire.Question, *wire.Reply:
		size := int64(len(wire.Append(nil, hop))) - 1
		m.historyBytes, m.upkeepBytes = m.historyBytes+size, m.upkeepBytes-size
	}
}

// relayed counts a frame that a peer passes on for another.
func (m *meter) relayed(frame *wire.Relay, by *node) {
	if frame.From == by.id && len(frame.Trail) == 0 {
		return
	}
	messages, _ := wire.Decode(frame.Frame)
	for _, message := range messages {
		if hop, ok := message.(*wire.Routed); ok {
			m.routedOn(hop)
		}
	}
}

func (m *meter) countRunning(now millis, change int) {
	m.peerTime += millis(m.running) * (now - m.runningSince)
	m.running += change
	m.runningSince = now
}

// collect adds what a core has counted since the last time.
func (m *meter) collect(p *process) {
	counters := p.core.Counters()
	m.routed += counters.Routed - p.counted.Routed
	m.hops += counters.Hops - p.counted.Hops
	if m.steps == nil {
		m.steps = map[*node]uint64{}
	}
	m.steps[p.node] += counters.Steps - p.counted.Steps
	p.counted = counters
}

// restart forgets the cost of forming the ring.
func (m *meter) restart(w *world) {
	for _, n := range w.nodes {
		m.collect(n.process)
	}
	*m = meter{maxLinks: m.maxLinks, running: m.running, runningSince: w.now}
}

// upkeep returns the bytes a second for each peer, since the restart.
func (m *meter) upkeep(now millis) float64 {
	m.countRunning(now, 0)
	return ratio(float64(m.upkeepBytes), m.peerTime.duration().Seconds())
}

// report fills in the cost of the publishes so far.
func (m *meter) report(w *world, r *Result) {
	records := 0
	for _, n := range w.nodes {
		if n.running() {
			m.collect(n.process)
			held := n.process.core.Status().Records
			records += held
			r.MaxRecords = max(r.MaxRecords, held)
		}
	}
	var steps, busiest uint64
	for _, answered := range m.steps {
		steps += answered
		busiest = max(busiest, answered)
	}
	r.Bytes, r.HistoryBytes = m.publishBytes, m.historyBytes
	r.MeanHops = ratio(m.hops, m.routed)
	r.BusiestShare = ratio(busiest, steps)
	for _, sent := range m.published {
		r.BusiestTraffic = max(r.BusiestTraffic, ratio(float64(sent), float64(m.publishBytes)))
	}
	r.MeanRecords = ratio(records, m.running)
}

func ratio[T int | uint64 | float64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func percentiles(samples []millis) Latency {
	if len(samples) == 0 {
		return Latency{}
	}
	slices.Sort(samples)
	return Latency{P50: int64(samples[len(samples)/2]), P99: int64(samples[len(samples)*99/100])}
}
