package peer

import "example.com/pathcast/peer/internal/job"

// Jobs are of four weights, each with a runner, so that a quick one never waits for a slow one.
const (
	quickJobs   = iota
	crowdedJobs // a small document, against many queries
	largeJobs
	patientJobs // this peer's own costly queries, for which nobody else must wait
	weights
)

const manyQueries = 1000

func weightOf(j job.Job) int {
	switch {
	case j.Patient:
		return patientJobs
	case j.Large():
		return largeJobs
	case len(j.Queries) > manyQueries || j.Set != nil && len(j.Set.Changes) > manyQueries:
		return crowdedJobs
	}
	return quickJobs
}

// A runner works through the jobs of one weight.
type runner struct {
	queue    []job.Job // guarded by Peer.mu; the core bounds how many it has out
	wake     signal
	executor *executor
}

func (p *Peer) submit(j job.Job) {
	r := p.runners[weightOf(j)]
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
