package turn

// Read asks for stored values that are too large to keep in memory. The driver
// answers with Loaded, in any order.
type Read struct {
	ID   uint64
	Keys []string
}

// Load reads values that have been written, and calls then with them. One that
// is absent or cannot be read is nil.
func (t *Turn) Load(keys []string, then func(values [][]byte)) {
	t.lastRead++
	t.reads[t.lastRead] = then
	t.Emit(Read{t.lastRead, keys})
}

// Loading counts the Reads that have no answer yet.
func (t *Turn) Loading() int { return len(t.reads) }

// Loaded takes the values for a Read, one for each key.
func (t *Turn) Loaded(id uint64, values [][]byte) {
	if then := t.reads[id]; then != nil {
		delete(t.reads, id)
		then(values)
	}
}
