package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An area is what alerts for one county, zone or stretch of water are addressed to.
type area struct {
	name  string
	codes []string
}

const nationwide = "000000"

// county takes a county, a point, or a county and then a point in it.
func county(text string, table Table) (Recipe, error) {
	name, at, hasPoint := cutPoint(text)
	var a area
	var err error
	if name == "" && hasPoint {
		a, err = table.around(at)
	} else {
		a, err = table.find(name)
	}
	if err != nil {
		return Recipe{}, err
	}
	// Other countries have codes of six digits too, so the kind of code counts.
	coded := "geocode[valueName = 'SAME' or valueName = 'FIPS6' or valueName = 'FIPS' or valueName = 'UGC']" +
		"/value[" + anyOf("contains-token", a.codes) + "]"
	label := "Severe alerts for " + a.name
	if hasPoint {
		coded += " or " + at.coveredBy("polygon | circle")
		label += " and " + at.String()
	}
	const actual, severe = "[status = 'Actual']", "[severity = 'Severe' or severity = 'Extreme']"
	item := actual + severe + "[" + coded + "]"
	return Recipe{"//alert" + actual + "/info" + severe + "[area[" + coded + "]] | //entry" + item + " | //item" + item, label}, nil
}

// cutPoint finds the longest ending that is a point. Whole numbers are not, since they may be codes.
func cutPoint(text string) (name string, at point, found bool) {
	for i := range text {
		if i > 0 && !strings.ContainsAny(text[i-1:i], " ,;@") {
			continue
		}
		if at, err := parsePoint(text[i:]); err == nil && !isDigits(strings.NewReplacer(" ", "", ",", "").Replace(text[i:])) {
			return strings.TrimSuffix(strings.TrimRight(text[:i], " ,;@"), " at"), at, true
		}
	}
	return text, point{}, false
}

func (t Table) find(text string) (area, error) {
	code := strings.ToUpper(text)
	switch {
	case text == "":
		return area{}, errors.New(`write a county, such as "San Diego, CA", 006073 or CAC073`)
	case isDigits(code):
		return t.byNumber(code)
	case isUGC(code):
		return t.byUGC(code)
	}
	return t.byName(text)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isUGC(code string) bool {
	return len(code) == 6 && (code[2] == 'C' || code[2] == 'Z') && isDigits(code[3:]) && !isDigits(code[:1])
}

// byNumber takes a FIPS code, or a SAME code: that behind a digit for a part of the county.
func (t Table) byNumber(code string) (area, error) {
	if len(code) != 5 && len(code) != 6 {
		return area{}, fmt.Errorf("%s is no county's code, which has five digits (FIPS) or six (SAME)", code)
	}
	fips := code[len(code)-5:]
	if c, ok := t.byFIPS(fips); ok {
		return c.area(), nil
	}
	s, isState := stateOf(fips[:2])
	switch {
	case len(code) == 5:
		return area{}, fmt.Errorf(`no county has the code %s; if it is a ZIP code, write the county's name instead, as in "San Diego, CA"`, code)
	case code == nationwide || isState && fips[2:] == "000":
		return area{}, fmt.Errorf("%s is more than a county; name one, and you get the alerts for its whole state and country too", code)
	case isState:
		return area{}, fmt.Errorf("%s has no county with the code %s", s.name, code)
	case code[0] == '0' && fips >= firstOffshore:
		return area{code, []string{code, code[:3] + "000", nationwide}}, nil
	}
	return area{}, fmt.Errorf("no county has the code %s", code)
}

// From here on SAME's numbers, but for a few territories, are for waters, which the table lacks.
const firstOffshore = "57"

// waters are the two letters that the zones of seas and lakes have in place of a state's.
var waters = strings.Fields("AM AN GM LC LE LH LM LO LS PH PK PM PS PZ SL")

func (t Table) byUGC(code string) (area, error) {
	s, isState := stateOf(code[:2])
	switch {
	case code[2] == 'Z' && isState:
		return area{"zone " + code, append([]string{code}, s.codes()...)}, nil
	case code[2] == 'Z' && slices.Contains(waters, code[:2]):
		return area{"zone " + code, []string{code, nationwide}}, nil
	case !isState:
		return area{}, fmt.Errorf("%s starts with the letters of no state", code)
	}
	if c, ok := t.byFIPS(s.fips + code[3:]); ok {
		return c.area(), nil
	}
	return area{}, fmt.Errorf("%s has no county with the code %s", s.name, code)
}

// area lists the county in each spelling, its ninths, its state and the country.
func (c row) area() area {
	s, _ := stateOf(c.fips[:2])
	codes := []string{"0" + c.fips, s.letters + "C" + c.fips[2:], c.fips}
	for part := '1'; part <= '9'; part++ {
		codes = append(codes, string(part)+c.fips)
	}
	return area{c.String(), append(codes, s.codes()...)}
}

func (s state) codes() []string {
	return []string{"0" + s.fips + "000", s.letters + "C000", s.letters + "Z000", nationwide}
}
