package geo

import (
	"math"
	"slices"
)

// A Box lies between two parallels, and reaches eastward from a meridian.
type Box struct{ South, North, West, Width Angle }

func newBox(lower, upper Point) Box {
	width := upper.Longitude - lower.Longitude
	if width < 0 {
		width = width.eastward()
	}
	return Box{min(lower.Latitude, upper.Latitude), max(lower.Latitude, upper.Latitude), lower.Longitude, width}
}

func (b Box) Holds(p Point) bool {
	return b.South <= p.Latitude && p.Latitude <= b.North && (p.Longitude-b.West).eastward() <= b.Width
}

func (b Box) Bounds() Box { return b }
func (b Box) Cost() int   { return 1 }

// A polygon's sides are straight on a map, and each goes the shorter way round the earth.
type polygon struct {
	corners []Point
	bounds  Box
	polar   bool // it holds the north pole
}

func newPolygon(corners []Point) Area {
	last := corners[len(corners)-1]
	south, north := Pole, -Pole
	var at, west, east Angle // from the last corner
	for i, c := range corners {
		at += (c.Longitude - corners[(i+len(corners)-1)%len(corners)].Longitude).shortest()
		south, north, west, east = min(south, c.Latitude), max(north, c.Latitude), min(west, at), max(east, at)
	}
	has := func(longitude Angle) bool {
		return slices.ContainsFunc(corners, func(c Point) bool { return c.Longitude == longitude })
	}
	switch {
	case west == east && has(-HalfTurn) && has(HalfTurn): // the whole width of the map
		return Box{south, north, 0, Turn}
	case at == 0:
		return &polygon{corners, Box{south, north, last.Longitude + west, east - west}, false}
	case south+north >= 0: // it goes round the earth, and so holds the nearer pole
		return &polygon{corners, Box{south, Pole, 0, Turn}, true}
	default:
		return &polygon{corners, Box{-Pole, north, 0, Turn}, false}
	}
}

// Holds counts the sides that lie due north of p.
func (g *polygon) Holds(p Point) bool {
	if !g.bounds.Holds(p) {
		return false
	}
	inside, previous := g.polar, g.corners[len(g.corners)-1]
	for _, corner := range g.corners {
		from, to := previous, corner
		previous = corner
		width := (to.Longitude - from.Longitude).shortest()
		if width < 0 {
			from, to, width = to, from, -width
		}
		along := (p.Longitude - from.Longitude).eastward()
		if along > width {
			continue
		}
		above := (to.Latitude-from.Latitude)*along - (p.Latitude-from.Latitude)*width
		if above == 0 && min(from.Latitude, to.Latitude) <= p.Latitude && p.Latitude <= max(from.Latitude, to.Latitude) {
			return true
		}
		if above > 0 && along < width {
			inside = !inside
		}
	}
	return inside
}

func (g *polygon) Bounds() Box { return g.bounds }
func (g *polygon) Cost() int   { return len(g.corners) }

// A circle is measured on a sphere of the earth's mean radius.
type circle struct {
	centre Point
	radius Angle
}

func newCircle(centre Point, metres float64) circle {
	const metresPerDegree = 111_195.08
	return circle{centre, Angle(min(metres/metresPerDegree, 180) * float64(Degree))}
}

func (c circle) Holds(p Point) bool {
	narrowing := float64(cosine(c.centre.Latitude) * cosine(p.Latitude))
	across := float64(narrowing * haversine((p.Longitude - c.centre.Longitude).shortest()))
	return c.radius == HalfTurn || c.Bounds().Holds(p) && haversine(p.Latitude-c.centre.Latitude)+across <= haversine(c.radius)
}

func (c circle) Bounds() Box {
	south, north := c.centre.Latitude-c.radius, c.centre.Latitude+c.radius
	if south <= -Pole || north >= Pole {
		return Box{max(south, -Pole), min(north, Pole), 0, Turn}
	}
	reach := Angle(min(float64(c.radius)/cosine(max(north, -south)), float64(HalfTurn))) + 1
	return Box{south, north, c.centre.Longitude - reach, 2 * reach}
}

func (c circle) Cost() int { return 40 }

func haversine(a Angle) float64 {
	s := sine(float64(a) / 2)
	return float64(s * s)
}

func cosine(latitude Angle) float64 { return sine(float64(Pole - max(latitude, -latitude))) }

// sine sums Taylor's series, for up to a right angle. The last bit of [math.Sin] differs among processors.
func sine(angle float64) float64 {
	x := float64(angle * (math.Pi / float64(HalfTurn)))
	sum := 1.0
	for n := 20.0; n > 0; n -= 2 {
		sum = 1 - float64(sum*x*x/(n*(n+1)))
	}
	return float64(x * sum)
}
