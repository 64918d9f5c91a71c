package job

import "example.com/pathcast/peer/internal/wire"

// An Encoder turns jobs into bytes for one Runner elsewhere. Its zero value is
// ready for use, and takes the place of one whose job has failed.
type Encoder struct{ sent map[uint8]position }

// Encode returns the argument for the other side's RunEncoded. It leaves out
// those changes of a set that the runner has.
func (e *Encoder) Encode(j Job) []byte {
	if set := j.Set; set != nil {
		if e.sent == nil {
			e.sent = map[uint8]position{}
		}
		if sent := e.sent[set.Name]; sent.leadsTo(set) {
			j.Set = &QuerySet{Name: set.Name, Edition: set.Edition, Omitted: sent.changes, Changes: set.Changes[sent.changes:]}
		}
		e.sent[set.Name] = set.end()
	}
	return wire.Marshal(&j)
}

// RunEncoded is Run for the bytes of an Encoder, and returns bytes for DecodeResult.
func (r *Runner) RunEncoded(encoded []byte) []byte {
	var j Job
	// Not wire.Unmarshal, whose bounds are for other peers' messages and too tight for a set.
	if _, err := j.UnmarshalMsg(encoded); err != nil {
		return wire.Marshal(&Result{ID: j.ID, Failed: true})
	}
	result := r.Run(j)
	return wire.Marshal(&result)
}

// DecodeResult reads what RunEncoded returned.
func DecodeResult(encoded []byte) (Result, error) {
	var result Result
	_, err := result.UnmarshalMsg(encoded)
	return result, err
}
