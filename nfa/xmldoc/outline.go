package xmldoc

import "strings"

// An Outline is a document's tree of distinct element paths, by local name, in preorder.
// Siblings come in the order of their first appearance.
type Outline []OutlineNode

// An OutlineNode is the last step of one path. The root element has Depth 1.
type OutlineNode struct {
	Depth int
	Name  string
}

// Outline returns the document's outline, which shares no memory with the document.
func (d *Document) Outline() Outline {
	// Path 0 is the document node, and so also stands for "no child" and "no sibling".
	type path struct {
		example                 Node
		firstChild, last, after int32
	}
	type step struct {
		from int32
		name string
	}
	type ancestor struct {
		end  Node
		path int32
	}
	paths := []path{{}}
	known := map[step]int32{}
	open := []ancestor{{end: d.End(0)}}
	for n := range d.End(0) {
		if d.Kind(n) != ElementNode {
			continue
		}
		for open[len(open)-1].end <= n {
			open = open[:len(open)-1]
		}
		s := step{open[len(open)-1].path, d.LocalName(n)}
		id, ok := known[s]
		if !ok {
			id = int32(len(paths))
			known[s] = id
			paths = append(paths, path{example: n})
			parent := &paths[s.from]
			if parent.last == 0 {
				parent.firstChild = id
			} else {
				paths[parent.last].after = id
			}
			parent.last = id
		}
		open = append(open, ancestor{d.End(n), id})
	}

	outline := make(Outline, 0, len(paths)-1)
	var list func(first int32, depth int)
	list = func(first int32, depth int) {
		for id := first; id != 0; id = paths[id].after {
			outline = append(outline, OutlineNode{depth, strings.Clone(d.LocalName(paths[id].example))})
			list(paths[id].firstChild, depth+1)
		}
	}
	list(paths[0].firstChild, 1)
	return outline
}
