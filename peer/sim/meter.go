package sim

import "slices"

// A meter adds up what a run costs.
type meter struct {
	publishBytes, upkeepBytes int64
	routed, hops              uint64
	steps                     map[*node]uint64
	maxLinks                  int

	running      int
	runningSince millis
	peerTime     millis // summed over the peers that ran
}

func (m *meter) sent(size, publishBytes int) {
	m.publishBytes += int64(publishBytes)
	m.upkeepBytes += int64(size - publishBytes)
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
	r.Bytes = m.publishBytes
	r.MeanHops = ratio(m.hops, m.routed)
	r.BusiestShare = ratio(busiest, steps)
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
