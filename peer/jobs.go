package peer

import "example.com/pathcast/peer/internal/job"

// Jobs run in lanes, so that a quick one never waits for a slow one.
const (
	quickLane   = iota
	crowdedLane // a small document, against many queries
	largeLane
	laneCount
)

const manyQueries = 1000

func laneOf(j job.Job) int {
	switch {
	case j.Large():
		return largeLane
	case len(j.Queries) > manyQueries || j.Set != nil && len(j.Set.Queries) > manyQueries:
		return crowdedLane
	}
	return quickLane
}

// A runner works through one lane's jobs.
type runner struct {
	queue    []job.Job // guarded by Peer.mu; the core bounds how many it has out
	wake     signal
	executor *executor
}

func (p *Peer) submit(j job.Job) {
	r := p.runners[laneOf(j)]
	r.queue = append(r.queue, j)
	r.wake.raise()
}

func (p *Peer) runJobs(r *runner) {
	defer r.executor.close()
	for {
		select {
		case <-p.life.Done():
			return
		case <-r.wake:
		}
		p.mu.Lock()
		jobs := r.queue
		r.queue = nil
		p.mu.Unlock()
		for i := range jobs {
			result := r.executor.run(p.life, jobs[i])
			jobs[i] = job.Job{}
			if !p.input(func() { p.core.Finished(result) }) {
				return
			}
		}
	}
}
