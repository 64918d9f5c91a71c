// Package geo reads the areas of CAP and GeoRSS, and tells which points they hold.
//
// Every machine must give the same answer, also for a point on the border. So coordinates are whole
// numbers, and what needs fractions is rounded at each step, which keeps a compiler from fusing them.
package geo

import (
	"math"
	"strconv"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// An Angle counts ten millionths of a degree, about a centimetre each.
type Angle int64

// Some angles.
const (
	Degree   Angle = 10_000_000
	Pole           = 90 * Degree
	HalfTurn       = 180 * Degree
	Turn           = 360 * Degree
)

// eastward returns the angle from 0 up to a turn that points the same way.
func (a Angle) eastward() Angle { return (a%Turn + Turn) % Turn }

// shortest returns the angle of at most half a turn that points the same way.
func (a Angle) shortest() Angle {
	if -HalfTurn <= a && a <= HalfTurn {
		return a
	}
	return (a + HalfTurn).eastward() - HalfTurn
}

// A Point is a place on earth.
type Point struct{ Latitude, Longitude Angle }

// At returns the point with these degrees, if there is one. A longitude may go on past the 180th meridian.
func At(latitude, longitude float64) (p Point, ok bool) {
	if ok = math.Abs(latitude) <= 90 && math.Abs(longitude) <= 360; ok {
		p = Point{Angle(math.Round(latitude * float64(Degree))), Angle(math.Round(longitude * float64(Degree)))}
	}
	return p, ok
}

// An Area is a part of the earth, with its border.
type Area interface {
	Holds(Point) bool
	// Bounds holds all that the area does.
	Bounds() Box
	// Cost is about the number of steps that Holds takes.
	Cost() int
}

// Read returns the area of a node named polygon, circle or box. It is nil for any other node, and
// for one whose text is not such an area.
func Read(d *xmldoc.Document, n xmldoc.Node) Area {
	name, text := d.LocalName(n), d.Value(n)
	if name != "polygon" && name != "circle" && name != "box" {
		return nil
	}
	points, rest, ok := readPoints(text)
	switch {
	case !ok:
	case name == "polygon" && len(points) >= 3 && len(rest) == 0:
		return newPolygon(points)
	case name == "box" && len(points) == 2 && len(rest) == 0:
		return newBox(points[0], points[1])
	case name == "circle" && len(points) == 1 && len(rest) == 1 && rest[0] >= 0:
		return newCircle(points[0], rest[0]*metresPerUnit(d.Namespace(n), text))
	}
	return nil
}

// metresPerUnit tells CAP's kilometres from GeoRSS's metres. Only CAP writes a comma.
func metresPerUnit(namespace, text string) float64 {
	if strings.Contains(namespace, ":cap:") || !strings.Contains(namespace, "georss") && strings.Contains(text, ",") {
		return 1000
	}
	return 1
}

// readPoints reads numbers in pairs. The rest is a last one that has no partner.
func readPoints(text string) (points []Point, rest []float64, ok bool) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == ',' }) {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil || math.IsInf(number, 0) {
			return nil, nil, false
		}
		if rest = append(rest, number); len(rest) == 2 {
			p, ok := At(rest[0], rest[1])
			if !ok {
				return nil, nil, false
			}
			points, rest = append(points, p), rest[:0]
		}
	}
	return points, rest, true
}
