package recipe

import (
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
)

// A Table has a line for each county of the United States: its FIPS code, its name and its rings,
// parted by tabs. A ring is the base 64 of varints: the moves in latitude and longitude, in steps.
type Table string

// Counties is the table. A program that does not name it does not carry it, and so the page's
// WebAssembly does not: the page fetches it when a county is asked for.
//
//go:embed counties.tsv
var Counties Table

const (
	stepsPerDegree = 200
	// shore is how far a point may lie outside all counties, in steps, since coasts are drawn coarsely.
	shore = stepsPerDegree / 5
)

type row struct{ fips, name, rings string }

func (c row) String() string {
	s, _ := stateOf(c.fips[:2])
	return c.name + ", " + s.letters
}

func (t Table) rows() iter.Seq[row] {
	return func(yield func(row) bool) {
		for line := range strings.Lines(string(t)) {
			fips, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
			name, rings, _ := strings.Cut(rest, "\t")
			if len(fips) == 5 && isDigits(fips) && !yield(row{fips, name, rings}) {
				return
			}
		}
	}
}

func (t Table) byFIPS(fips string) (row, bool) {
	for c := range t.rows() {
		if c.fips == fips {
			return c, true
		}
	}
	return row{}, false
}

// byName never guesses between two counties: alerts for the wrong one are worse than a question.
func (t Table) byName(text string) (area, error) {
	typed := strings.Replace(nameKey(text), "washingtondc", "districtofcolumbia", 1)
	var found []row
	for c := range t.rows() {
		if c.isCalled(typed) {
			found = append(found, c)
		}
	}
	if len(found) == 1 {
		return found[0].area(), nil
	}
	if len(found) == 0 {
		return area{}, fmt.Errorf(`no county is called “%s”; write a county of the United States and its state, as in "San Diego, CA", or a point`, text)
	}
	var choices []string
	for _, c := range found[:min(len(found), 4)] {
		choices = append(choices, c.String()+" (0"+c.fips+")")
	}
	if len(found) > len(choices) {
		choices = append(choices, fmt.Sprint(len(found)-len(choices), " more"))
	}
	return area{}, fmt.Errorf("“%s” could be %s; write the state too, or the code", text, strings.Join(choices, " or "))
}

var countyWords = []string{"", "county", "co", "parish", "borough", "cityandborough", "censusarea", "municipality", "municipio"}

func (c row) isCalled(typed string) bool {
	name, isCity := strings.CutSuffix(c.name, " city")
	kinds := countyWords
	if isCity {
		kinds, typed = []string{"", "city"}, strings.TrimPrefix(typed, "cityof")
	}
	rest, ok := strings.CutPrefix(typed, nameKey(name))
	if !ok {
		return false
	}
	s, _ := stateOf(c.fips[:2])
	return slices.ContainsFunc(kinds, func(kind string) bool {
		// "Lake, CO" is in Colorado, and "Lake Co." is not asked about.
		return rest == kind && kind != "co" || rest == kind+nameKey(s.letters) || rest == kind+nameKey(s.name)
	})
}

var spellings = strings.NewReplacer("á", "a", "í", "i", "ó", "o", "ü", "u", "ñ", "n", "&", "and", "saint ", "st", "sainte ", "ste")

// nameKey is alike for "St. Mary's" and "saint marys".
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, spellings.Replace(strings.ToLower(name)))
}

// around returns the county that holds a point, or else that whose shore is nearest.
func (t Table) around(p point) (area, error) {
	var nearest row
	least := float64(shore)
	for c := range t.rows() {
		if distance := c.distance(p.latitude*stepsPerDegree, p.longitude*stepsPerDegree); distance < least {
			nearest, least = c, distance
		}
	}
	if nearest.fips == "" {
		return area{}, fmt.Errorf("no county is known at %s; name the county, or outside the United States follow a place", p)
	}
	return nearest.area(), nil
}

// distance is zero inside the county, and else that to its nearest corner, in steps.
func (c row) distance(y, x float64) float64 {
	least, inside := math.Inf(1), false
	for ring := range strings.FieldsSeq(c.rings) {
		corners := unpack(ring)
		for i := 1; i < len(corners); i++ {
			a, b := corners[i-1], corners[i]
			if (a.y > y) != (b.y > y) && x < a.x+(y-a.y)/(b.y-a.y)*(b.x-a.x) {
				inside = !inside
			}
			least = min(least, math.Hypot(b.y-y, b.x-x))
		}
	}
	if inside {
		return 0
	}
	return least
}

type corner struct{ y, x float64 }

func unpack(ring string) (corners []corner) {
	packed, _ := base64.RawStdEncoding.DecodeString(ring)
	var at corner
	for {
		dy, n := binary.Varint(packed)
		dx, m := binary.Varint(packed[max(n, 0):])
		if n <= 0 || m <= 0 {
			return corners
		}
		at, packed = corner{at.y + float64(dy), at.x + float64(dx)}, packed[n+m:]
		corners = append(corners, at)
	}
}
