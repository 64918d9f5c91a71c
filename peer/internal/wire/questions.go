package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Question Browse Sift Search Trace Count Roll List Kind Tally Coverage Notice

// A Question asks one peer about its history. It has one of the parts.
type Question struct {
	From, To ring.ID
	Ticket   uint64

	Browse   *Browse
	Sift     *Sift
	Search   *Search
	Trace    *Trace
	Count    *Count
	Roll     *Roll
	List     *List
	Describe []Tag // asks for their cards

	Among []ring.ID // beside a Search or a Trace, asks a desk which of these must be put it
}

// ToNearest reports whether To is a key, and not a peer.
func (m *Question) ToNearest() bool { return m.Roll != nil || m.List != nil || len(m.Among) > 0 }

// Browse asks which documents a log has after a mark, and which of those end others.
type Browse struct {
	After   Mark
	Arcs    ring.Arcs // of their shelves
	SinceUS int64
	Room    int64 // to copy: the newest that fit in so many bytes, listed or not
}

// Sift asks which of some documents may match a query.
type Sift struct {
	Tags    []Tag
	Queries []Query
}

// Search asks for the next documents that may match a query, by time.
type Search struct {
	Queries     []Query // none is any document
	Tag         Tag     // if not 0, only this document, listed or not
	Key         Handle  // if not 0, only those with this key, listed or not
	Only        []Tag   // if any, no others can match
	SinceUS     int64
	All         bool // also those that are not in force
	OldestFirst bool
	After       *Brief // where the last page ended
}

// Trace asks what has ended some documents.
type Trace struct{ Labels []Label }

// Count asks what is published, by kind and by the first bits of the shelf.
type Count struct{ Bits uint8 }

// Roll asks the peer nearest to To whom it knows.
type Roll struct{}

// A List tells a desk what a member's log has between two positions.
type List struct {
	After, Last uint64
	Briefs      []Brief
	More        bool
	Coverage    *Coverage // nil if it has not changed
}

// A Reply answers a Question. It is a map, of the fields that the question calls for.
type Reply struct {
	From   ring.ID `msg:"f"` // not the peer that was asked, if that is absent
	To     ring.ID `msg:"t"`
	Ticket uint64  `msg:"n"`

	Later    bool      `msg:"w,omitempty"` // to a Fetch, which is waiting its turn
	Briefs   []Brief   `msg:"b,omitempty"`
	Endings  []Ending  `msg:"e,omitempty"`
	More     bool      `msg:"m,omitempty"`
	Mark     *Mark     `msg:"k,omitempty"` // where a Browse or a List has got to
	Last     *Brief    `msg:"l,omitempty"` // where a Search has got to
	Sifted   int       `msg:"d,omitempty"` // how many of a Sift's tags are done
	Coverage *Coverage `msg:"c,omitempty"`
	Tallies  []Tally   `msg:"a,omitempty"`
	Cards    [][]byte  `msg:"r,omitempty"` // one for each of Briefs

	// To a Roll, Peers are all in Span. A desk names those that it cannot speak for, the Holders of what
	// may match (Briefs, unless that is too many), and the Span of shelves that the others cover.
	Peers   []ring.ID `msg:"p,omitempty"`
	Holders []ring.ID `msg:"h,omitempty"`
	Span    ring.Arcs `msg:"s,omitempty"`
}

// A Kind is what the catalogue tells apart.
type Kind struct {
	Author       ring.ID
	Source, Root string
}

// A Tally counts a peer's documents of one kind in one part of the ring.
type Tally struct {
	Kind            Kind
	Part            uint16
	Count           int
	FirstUS, LastUS int64
}

// Coverage is what a peer can answer for. It is also stored.
type Coverage struct {
	Shelves  ring.Arcs // that it holds
	Complete ring.Arcs // of the others it may lack documents from before DoubtMS
	DoubtMS  int64
}

// An Ending is word of a document that may end others. It is also stored, as a map.
type Ending struct {
	Brief   Brief     `msg:"b"`
	Shelf   ring.ID   `msg:"s"`
	Expires Day       `msg:"x"`
	Label   Label     `msg:"l"`
	Certain bool      `msg:"c,omitempty"` // else it may be the first of its key
	Proof   *Envelope `msg:"p,omitempty"` // the document itself, if it erases
}

// A Notice takes endings, or a new desk's call for lists, to every peer in some arcs.
type Notice struct {
	Arcs    ring.Arcs
	Source  ring.ID // has the documents
	EndedMS int64   // the rumour of them
	Endings []Ending
	NewDesk bool
}

// Limits on questions and replies.
const (
	MaxSearchQueries = 10_000
	MaxTallies       = 1 << 15
	MaxSection       = 1 << 12 // members
	maxCard          = 1 << 16
	maxProof         = 256 // bytes of a withdrawal's body
)

func validQueries(queries []Query) bool {
	return len(queries) <= MaxSearchQueries && all(queries, func(q *Query) bool { return q.Valid() })
}

func (m *Question) valid() bool {
	return (m.Browse == nil || len(m.Browse.Arcs) <= MaxArcs) &&
		(m.Sift == nil || len(m.Sift.Tags) <= MaxBatch && validQueries(m.Sift.Queries)) &&
		(m.Search == nil || len(m.Search.Only) <= MaxBatch && validQueries(m.Search.Queries)) &&
		(m.Trace == nil || len(m.Trace.Labels) <= MaxBatch && all(m.Trace.Labels, (*Label).valid)) &&
		(m.List == nil || len(m.List.Briefs) <= MaxBatch && m.List.Coverage.valid()) &&
		(m.Count == nil || m.Count.Bits <= 16) && len(m.Describe) <= MaxBatch && len(m.Among) <= MaxSection
}

func (c *Coverage) valid() bool { return c == nil || len(c.Shelves)+len(c.Complete) <= MaxArcs }

func (m *Reply) valid() bool {
	return len(m.Briefs) <= MaxBatch && len(m.Peers)+len(m.Holders) <= MaxSection && len(m.Span) <= MaxArcs && len(m.Tallies) <= MaxTallies &&
		all(m.Cards, func(card *[]byte) bool { return len(*card) <= maxCard }) && m.Coverage.valid() && validEndings(m.Endings)
}

func (m *Notice) valid() bool { return len(m.Arcs) <= MaxArcs && validEndings(m.Endings) }

// Valid reports whether an ending is within the limits, and has a proof just if it needs one.
func (e *Ending) Valid() bool {
	if e.Proof == nil {
		return e.Label.valid() && e.Label.Effect != Erase
	}
	return e.Label.valid() && e.Proof.Facts.Effect == Erase && e.Proof.Valid() && len(e.Proof.Body) <= maxProof
}

// MaxEndings bounds those of one message.
const MaxEndings = 8 * MaxBatch

func validEndings(endings []Ending) bool {
	return len(endings) <= MaxEndings && all(endings, (*Ending).Valid)
}

func (m *Question) Keys() []ring.ID     { return []ring.ID{m.To} }
func (m *Reply) Keys() []ring.ID        { return []ring.ID{m.To} }
func (m *Question) Part([]int) Routable { return m }
func (m *Reply) Part([]int) Routable    { return m }

// Keys implements Routable. The peer nearest to an arc's middle passes on what lies to either side.
func (m *Notice) Keys() []ring.ID { return keysOf(m.Arcs, ring.Arc.Middle) }

// Part implements Routable.
func (m *Notice) Part(indexes []int) Routable {
	part := *m
	part.Arcs = pick(m.Arcs, indexes)
	return &part
}
