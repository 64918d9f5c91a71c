// Package dates reads dates as programs and people write them. Package time would need a layout
// for each of hundreds of spellings, and reads zone names by the local zone.
package dates

import (
	"math"
	"strings"
	"time"
	"unicode"

	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/internal/xmlchar"
)

// Seconds returns the seconds since 1970, or NaN if text is no date or could be several.
func Seconds(text string) float64 {
	if text = xmlchar.TrimSpace(text); !mayBeDate(text) {
		return math.NaN()
	}
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	d := dateReader{rest: text}
	if value := d.iso8601(); d.succeeded() {
		return value
	}
	// MAR is a month in English and a weekday in French.
	for _, weekday := range []bool{true, false} {
		d = dateReader{rest: text}
		if value := d.inWords(weekday); d.succeeded() {
			return value
		}
	}
	return math.NaN()
}

// mayBeDate is quick to refuse, since summaries ask it of every value.
func mayBeDate(text string) bool {
	const longest, longestWeekday = 96, 30
	if text == "" || len(text) > longest {
		return false
	}
	digits, first, spaced := 0, 0, false
	for i := len(text) - 1; i >= 0; i-- {
		if '0' <= text[i] && text[i] <= '9' {
			digits, first = digits+1, i
		}
		spaced = spaced || text[i] == ' '
	}
	return digits >= 3 && (first == 0 || spaced && first <= longestWeekday)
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
	rest := strings.TrimLeftFunc(d.rest, unicode.IsLetter)
	word := d.rest[:len(d.rest)-len(rest)]
	d.rest = rest
	return word
}

func (d *dateReader) date(year, month, day int) float64 {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	d.require(int(t.Month()) == month && t.Day() == day)
	return float64(t.Unix())
}

func (d *dateReader) iso8601() float64 {
	midnight := d.isoDate(d.number(4, 4))
	if d.accept("T") {
		midnight += d.clock(2)
	} else if d.accept(" ") {
		midnight += d.timeOfDay()
	}
	return midnight - d.zone()
}

func (d *dateReader) isoDate(year int) float64 {
	if d.rest == "" {
		return d.date(year, 1, 1)
	}
	if d.accept("/") {
		month := d.number(1, 2)
		d.require(d.accept("/"))
		return d.date(year, month, d.number(1, 2))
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

// timeOfDay reads a clock of 24 hours or of 12.
func (d *dateReader) timeOfDay() float64 {
	const hour = 3600
	before := d.rest
	total := d.clock(1)
	isBare := !strings.Contains(before[:len(before)-len(d.rest)], ":") && len(before)-len(d.rest) < 2
	for _, half := range []string{"AM", "A.M.", "PM", "P.M."} {
		rest, found := strings.CutPrefix(strings.TrimPrefix(d.rest, " "), half)
		if !found || rest != "" && rest[0] != ' ' { // AMT is a zone
			continue
		}
		d.rest = rest
		d.require(total < 13*hour)
		if total = math.Mod(total, 12*hour); half[0] == 'P' {
			total += 12 * hour
		}
		return total
	}
	d.require(!isBare)
	return total
}

// zone reads a zone if there is one, and returns its offset in seconds.
func (d *dateReader) zone() float64 {
	d.accept(" ")
	name := d.word()
	minutes, known := names().zones[name]
	if strings.HasPrefix(d.rest, " +") || strings.HasPrefix(d.rest, " -") {
		d.accept(" ")
	}
	sign := 1.0
	if d.accept("-") || d.accept("\u2212") {
		sign = -1
	} else if !d.accept("+") {
		d.require(known || name == "")
		if inBrackets, ok := strings.CutPrefix(d.rest, "("); ok && name == "" {
			minutes, known = names().zones[strings.TrimSuffix(inBrackets, ")")]
			d.require(known)
		}
		d.skipComment()
		return 60 * float64(minutes)
	}
	d.require(name == "" || known && (minutes == 0 || d.digitsAhead() == 4)) // CET+1 could be either
	hourDigits := min(d.digitsAhead(), 2)
	if d.digitsAhead() == 3 {
		hourDigits = 1
	}
	offset := 3600 * float64(d.number(max(hourDigits, 1), hourDigits))
	if d.accept(":") || d.digitsAhead() > 0 {
		minutes = d.number(2, 2)
		d.require(minutes < 60)
		offset += 60 * float64(minutes)
	}
	d.require(offset <= 24*3600)
	if rest, spaced := strings.CutPrefix(d.rest, " "); spaced && len(rest) <= 5 && strings.TrimFunc(rest, unicode.IsLetter) == "" {
		d.rest = "" // the offset's name, as Go writes it
	}
	d.skipComment()
	return sign * offset
}

func (d *dateReader) skipComment() {
	if comment := strings.TrimPrefix(d.rest, " "); strings.HasPrefix(comment, "(") && strings.HasSuffix(comment, ")") {
		d.rest = ""
	}
}
