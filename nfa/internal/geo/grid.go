package geo

import (
	"iter"
	"slices"
)

// A cell is about 14 km high.
const (
	cellSize = Degree / 8
	columns  = int32(Turn / cellSize)
)

type cell struct{ row, column int32 }

func cellOf(p Point) cell {
	return cell{int32((p.Latitude + Pole) / cellSize), int32(p.Longitude.eastward() / cellSize)}
}

// A Pin is a point with a number that its owner knows it by.
type Pin struct {
	Point
	ID uint32
}

// A Grid finds the pins in a box.
type Grid map[cell][]Pin

// Add adds a pin.
func (g Grid) Add(p Pin) {
	c := cellOf(p.Point)
	g[c] = append(g[c], p)
}

// Remove removes a pin that was added.
func (g Grid) Remove(p Pin) {
	c := cellOf(p.Point)
	i := slices.Index(g[c], p)
	if g[c] = slices.Delete(g[c], i, i+1); len(g[c]) == 0 {
		delete(g, c)
	}
}

// Near yields the pins of some cells, empty ones too, that together have all those in a box. It
// takes the box's cells or those that have pins, whichever are fewer.
func (g Grid) Near(b Box) iter.Seq[[]Pin] {
	first := cellOf(Point{b.South, b.West})
	rows, width := cellOf(Point{b.North, b.West}).row-first.row+1, min(int32(b.Width/cellSize)+2, columns)
	return func(yield func([]Pin) bool) {
		if int(rows*width) > len(g) {
			for _, pins := range g {
				if !yield(pins) {
					return
				}
			}
			return
		}
		for i := range rows * width {
			if !yield(g[cell{first.row + i/width, (first.column + i%width) % columns}]) {
				return
			}
		}
	}
}
