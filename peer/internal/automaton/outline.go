package automaton

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"slices"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/internal/wire"
)

// EncodeOutline returns an outline as it travels, or nil if that is too large.
//
// Each element path takes five bytes: how far it climbs from the one before,
// and a hash of its last name. Should two names share a hash, a document goes
// to a subscriber who finds that it does not match; nothing is missed.
func EncodeOutline(outline xmldoc.Outline) []byte {
	var encoded []byte
	depth := 0
	for _, node := range outline {
		encoded = binary.AppendUvarint(encoded, uint64(depth+1-node.Depth))
		encoded = binary.BigEndian.AppendUint32(encoded, hashName(node.Name))
		if depth = node.Depth; len(encoded) > wire.MaxOutline {
			return nil
		}
	}
	return encoded
}

func hashName(name string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name))
	return hash.Sum32()
}

// An Outline tells which states are active somewhere in a document. In the nil
// Outline every state is.
type Outline struct {
	parents []int    // in preorder; node 0 is the document
	names   []uint32 // hashed
	reached map[string]*reach
}

// A reach is the nodes that a step can go to from where a state is active.
type reach struct {
	children, descendants []int
}

var errMalformedOutline = errors.New("malformed outline")

// DecodeOutline is the inverse of EncodeOutline.
func DecodeOutline(encoded []byte) (*Outline, error) {
	if len(encoded) == 0 {
		return nil, nil //nolint:nilnil // the nil Outline is a meaningful one
	}
	o := &Outline{parents: []int{0}, names: []uint32{0}}
	for open := []int{0}; len(encoded) > 0; {
		climb, size := binary.Uvarint(encoded)
		if size <= 0 || len(encoded) < size+4 || climb >= uint64(len(open)) {
			return nil, errMalformedOutline
		}
		open = open[:len(open)-int(climb)]
		o.parents = append(o.parents, open[len(open)-1])
		o.names = append(o.names, binary.BigEndian.Uint32(encoded[size:]))
		open = append(open, len(o.names)-1)
		encoded = encoded[size+4:]
	}
	o.reached = map[string]*reach{Start: o.reachFrom([]int{0})}
	return o, nil
}

// Active reports whether the document has the path that names the state. It rules out no word state.
func (o *Outline) Active(state string) bool {
	if o == nil || state == Start || IsWordState(state) {
		return true
	}
	return len(o.find(state, 1)) > 0
}

// find returns up to limit nodes at which a state other than Start is active.
func (o *Outline) find(state string, limit int) (nodes []int) {
	parent, step := lastStep(state)
	from, known := o.reached[parent]
	if !known {
		from = o.reachFrom(o.find(parent, len(o.names)))
		o.reached[parent] = from
	}
	candidates := from.children
	if step.Descendant {
		candidates = from.descendants
	}
	if step.Name == "*" || len(candidates) == 0 {
		return candidates
	}
	name := hashName(step.Name)
	for _, node := range candidates {
		if o.names[node] == name {
			if nodes = append(nodes, node); len(nodes) == limit {
				break
			}
		}
	}
	return nodes
}

func (o *Outline) reachFrom(nodes []int) *reach {
	r := &reach{}
	if len(nodes) == 0 {
		return r
	}
	below := make([]bool, len(o.parents))
	for node := nodes[0] + 1; node < len(o.parents); node++ {
		_, isChild := slices.BinarySearch(nodes, o.parents[node])
		if isChild {
			r.children = append(r.children, node)
		}
		if below[node] = isChild || below[o.parents[node]]; below[node] {
			r.descendants = append(r.descendants, node)
		}
	}
	return r
}
