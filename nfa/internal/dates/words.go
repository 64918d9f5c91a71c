package dates

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed names.txt
var nameList string

// Names that feeds use and the table's sources lack.
const moreNames = `zone 60 MEZ
zone 120 MESZ
month 3 MRZ
month 8 AOUT
`

type nameTable struct{ zones, months, weekdays map[string]int }

var names = sync.OnceValue(func() nameTable {
	kinds := map[string]map[string]int{"zone": {}, "month": {}, "weekday": {}}
	for line := range strings.Lines(nameList + moreNames) {
		if fields := strings.Fields(line); kinds[fields[0]] != nil {
			number, _ := strconv.Atoi(fields[1]) // the table is written by a program
			for _, name := range fields[2:] {
				kinds[fields[0]][name] = number
			}
		}
	}
	for month := time.January; month <= time.December; month++ {
		for name := strings.ToUpper(month.String()); len(name) >= 3; name = name[:len(name)-1] {
			kinds["month"][name] = int(month)
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		for name := strings.ToUpper(day.String()); len(name) >= 3; name = name[:len(name)-1] {
			kinds["weekday"][name] = 0
		}
	}
	return nameTable{kinds["zone"], kinds["month"], kinds["weekday"]}
})

// inWords reads a date whose month has a name: RFC 822's, and what people and programs make of it.
func (d *dateReader) inWords(weekday bool) float64 {
	if weekday {
		_, known := names().weekdays[d.word()]
		d.accept("-FEIRA")
		d.accept(".")
		d.require(d.accept(",") || known)
		if d.accept(" "); d.digitsAhead() == 4 {
			return d.iso8601()
		}
	}
	var day, month int
	if d.digitsAhead() > 0 {
		day, month = d.day(), d.month()
	} else {
		month, day = d.month(), d.day()
	}
	if d.failed {
		return 0
	}
	if strings.HasPrefix(d.rest[d.digitsAhead():], ":") { // the year is last, as date(1) has it
		space := strings.LastIndexByte(d.rest, ' ')
		d.rest = d.rest[space+1:] + " " + d.rest[:max(space, 0)]
	}
	value := d.date(d.year(), month, day)
	if d.rest == "" {
		return value
	}
	zoned := d.rest
	d.gap("AT", "UM", "À", "ÀS", "OM", "KL", "Г", "В")
	if isOffset := zoned == " -"+d.rest; isOffset || d.digitsAhead() == 0 {
		d.rest = strings.TrimPrefix(zoned, " Г.")
	} else {
		value += d.timeOfDay()
		d.accept(" UHR")
	}
	return value - d.zone()
}

// gap passes over what parts two fields, and any of some small words.
func (d *dateReader) gap(words ...string) {
	for {
		d.rest = strings.TrimLeft(d.rest, " ,.-/")
		if before := d.rest; !slices.Contains(words, d.word()) {
			d.rest = before
			return
		}
	}
}

func (d *dateReader) day() int {
	day := d.number(1, 2)
	d.require(d.digitsAhead() == 0)
	d.gap("ST", "ND", "RD", "TH", "ER", "OF", "DE")
	return day
}

func (d *dateReader) month() int {
	month, known := names().months[d.word()]
	d.require(known)
	d.gap("DE", "DEL")
	return month
}

func (d *dateReader) year() int {
	digits := d.digitsAhead()
	d.require(digits == 2 || digits == 4)
	year := d.number(2, 4)
	if digits == 2 && year < 50 {
		return year + 2000
	} else if digits == 2 {
		return year + 1900
	}
	return year
}
