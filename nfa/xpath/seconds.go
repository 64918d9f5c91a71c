package xpath

import (
	"math"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/xmlchar"
)

// Seconds reads an ISO 8601 or RFC 822 date as seconds since 1970, or returns NaN. Package time
// would need a layout for each of hundreds of spellings, and reads zone names by the local zone.
func Seconds(text string) float64 {
	const longest, initials = 64, "0123456789MTWFSmtwfs"
	text = xmlchar.TrimSpace(text)
	if text == "" || len(text) > longest || !strings.Contains(initials, text[:1]) {
		return math.NaN()
	}
	text = strings.ToUpper(normalizeSpace(text))
	d := dateReader{rest: text}
	if value := d.iso8601(); d.succeeded() {
		return value
	}
	d = dateReader{rest: text}
	if value := d.rfc822(); d.succeeded() {
		return value
	}
	return math.NaN()
}

// A dateReader goes on after a mistake, and only notes that there was one.
type dateReader struct {
	rest   string
	failed bool
}

func (d *dateReader) succeeded() bool { return !d.failed && d.rest == "" }

func (d *dateReader) require(ok bool) { d.failed = d.failed || !ok }

func (d *dateReader) accept(token string) (ok bool) {
	d.rest, ok = strings.CutPrefix(d.rest, token)
	return ok
}

// ahead returns the run of characters from first to last that comes next.
func (d *dateReader) ahead(first, last byte) string {
	i := 0
	for i < len(d.rest) && first <= d.rest[i] && d.rest[i] <= last {
		i++
	}
	return d.rest[:i]
}

func (d *dateReader) digitsAhead() int { return len(d.ahead('0', '9')) }

func (d *dateReader) number(fewest, most int) int {
	length := min(d.digitsAhead(), most)
	d.require(length >= fewest)
	n := 0
	for _, digit := range d.rest[:length] {
		n = 10*n + int(digit-'0')
	}
	d.rest = d.rest[length:]
	return n
}

func (d *dateReader) word() string {
	word := d.ahead('A', 'Z')
	d.accept(word)
	return word
}

func (d *dateReader) date(year, month, day int) float64 {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	d.require(int(t.Month()) == month && t.Day() == day)
	return float64(t.Unix())
}

func (d *dateReader) iso8601() float64 {
	midnight := d.isoDate(d.number(4, 4))
	if d.accept("T") || d.accept(" ") {
		midnight += d.clock(2)
	}
	return midnight - d.zone()
}

func (d *dateReader) isoDate(year int) float64 {
	if d.rest == "" {
		return d.date(year, 1, 1)
	}
	dashed := d.accept("-")
	switch {
	case d.accept("W"):
		week, day := d.number(2, 2), 1
		if d.accept("-"); d.digitsAhead() > 0 {
			day = d.number(1, 1)
		}
		fourth := time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC) // is always in week 1
		t := fourth.AddDate(0, 0, 7*(week-1)+day-1-(int(fourth.Weekday())+6)%7)
		_, found := t.ISOWeek()
		d.require(found == week && 1 <= day && day <= 7)
		return float64(t.Unix())
	case d.digitsAhead() == 3:
		t := time.Date(year, 1, d.number(3, 3), 0, 0, 0, 0, time.UTC)
		d.require(t.Year() == year)
		return float64(t.Unix())
	}
	month := d.number(2, 2)
	if dashed && d.rest == "" {
		return d.date(year, month, 1)
	}
	d.require(d.accept("-") == dashed)
	return d.date(year, month, d.number(2, 2))
}

// clock reads hours and perhaps minutes and seconds, the last of which may have a fraction.
func (d *dateReader) clock(hourDigits int) float64 {
	total, unit := 3600*float64(d.number(hourDigits, 2)), 3600.0
	for _, most := range []int{59, 60} { // a minute may have a leap second
		if !d.accept(":") && d.digitsAhead() == 0 {
			break
		}
		n := d.number(2, 2)
		d.require(n <= most)
		unit /= 60
		total += unit * float64(n)
	}
	if d.accept(".") || d.accept(",") {
		digits := d.ahead('0', '9')
		d.require(digits != "" && d.accept(digits))
		total += float64(unit * syntax.ParseNumber("."+digits)) // the conversion forbids fusing, which only some machines do
	}
	d.require(total <= 24*3600)
	return total
}

// zoneHours holds the names of RFC 822. As RFC 2822 advises, any other name counts as UTC.
var zoneHours = map[string]float64{
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// zone reads a zone if there is one, and returns its offset in seconds.
func (d *dateReader) zone() float64 {
	d.accept(" ")
	name := d.word()
	d.require(len(name) <= 5 && name != "AM" && name != "PM")
	sign := 1.0
	if d.accept("-") {
		sign = -1
	} else if !d.accept("+") {
		return 3600 * zoneHours[name]
	}
	return sign * d.clock(2)
}

var (
	weekdays = []string{"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"}
	months   = []string{
		"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE",
		"JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
	}
)

// oneOf reads a name, whole or cut to three letters or more, and returns its number from 1.
func (d *dateReader) oneOf(names []string) int {
	word := d.word()
	i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) })
	d.require(len(word) >= 3 && i >= 0)
	return i + 1
}

func (d *dateReader) rfc822() float64 {
	if d.digitsAhead() == 0 {
		d.oneOf(weekdays)
		d.accept(",")
		d.accept(" ")
	}
	day := d.number(1, 2)
	d.require(d.accept(" "))
	month := d.oneOf(months)
	d.require(d.accept(" "))
	short := d.digitsAhead() < 4
	year := d.number(2, 4)
	if short && year < 50 {
		year += 2000
	} else if short {
		year += 1900
	}
	value := d.date(year, month, day)
	if d.accept(" ") && d.digitsAhead() > 0 {
		value += d.clock(1)
	}
	value -= d.zone()
	if comment := strings.TrimPrefix(d.rest, " "); strings.HasPrefix(comment, "(") && strings.HasSuffix(comment, ")") {
		d.rest = ""
	}
	return value
}
