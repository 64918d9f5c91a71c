package recipe

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A point is in degrees, north and east.
type point struct{ latitude, longitude float64 }

var errNoPoint = errors.New("write a latitude and a longitude in degrees, such as 32.72,-117.16")

func place(text string) (Recipe, error) {
	p, err := parsePoint(text)
	if err != nil {
		return Recipe{}, err
	}
	// An item with a severity has CAP's fields, and then its status must be that of a real alert.
	item := "[" + p.coveredBy("polygon | circle | box") + "][not(severity and status != 'Actual')]"
	return Recipe{
		"//alert[status = 'Actual']/info[" + p.coveredBy("area/polygon | area/circle") + "] | //entry" + item + " | //item" + item,
		"Alerts and news at " + p.String(),
	}, nil
}

func (p point) coveredBy(shapes string) string { return "covers(" + shapes + ", " + p.String() + ")" }

func (p point) String() string {
	return strconv.FormatFloat(p.latitude, 'f', -1, 64) + ", " + strconv.FormatFloat(p.longitude, 'f', -1, 64)
}

// parsePoint reads "32.7,-117.2" and what maps and encyclopaedias show: "32.7° N, 117.2° W", "48,2; 16,4".
func parsePoint(text string) (point, error) {
	text = strings.NewReplacer("−", "-", "–", "-", "°", "", "GEO:", "", "(", "", ")", "").Replace(strings.ToUpper(text))
	for _, side := range []string{"N", "S", "E", "W"} {
		text = strings.ReplaceAll(text, " "+side, side)
	}
	halves := strings.FieldsFunc(text, func(r rune) bool { return isOneOf(r, ",; ") })
	if len(halves) == 4 { // decimal commas
		halves = strings.Fields(strings.NewReplacer(", ", " ", ";", " ", ",", ".").Replace(text))
	}
	if len(halves) != 2 {
		return point{}, errNoPoint
	}
	latitude, isLatitude := degrees(halves[0], "N", "S")
	longitude, isLongitude := degrees(halves[1], "E", "W")
	switch {
	case !isLatitude || !isLongitude:
		return point{}, errNoPoint
	case math.Abs(latitude) > 90:
		return point{}, errors.New("a latitude is between -90 and 90, and comes before the longitude")
	case math.Abs(longitude) > 180:
		return point{}, errors.New("a longitude is between -180 and 180")
	}
	return point{latitude, longitude}, nil
}

func degrees(text, positive, negative string) (value float64, ok bool) {
	if unsigned, found := strings.CutSuffix(text, negative); found {
		text = "-" + unsigned
	} else {
		text = strings.TrimSuffix(text, positive)
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && strings.Trim(text, "+-.0123456789") == ""
}
