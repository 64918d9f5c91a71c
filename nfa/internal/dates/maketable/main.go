// Command maketable writes names.txt. It is a module of its own, since the product needs only
// these few words of the libraries, and every peer must have the same ones.
//
//	ZONEINFO=$(go env GOROOT)/lib/time/zoneinfo.zip go run . > ../names.txt
package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/goodsign/monday"
	timezone "github.com/tkuchiki/go-timezone"
)

const header = `# Names in dates, written by ./maketable: a kind, a number, and the names that mean only that.
# Zones, in minutes, are from the IANA time zone database (public domain), with further abbreviations from
# github.com/tkuchiki/go-timezone (MIT licence, copyright 2016 tkuchiki). Months and weekdays are from
# github.com/goodsign/monday (BSD 2-clause licence, copyright 2021 Dmitry Bondarenko).
`

// meanings are the numbers that each name has somewhere.
type meanings map[string]map[int]bool

func (m meanings) add(name string, number int) {
	name = strings.ToUpper(strings.TrimSuffix(name, "."))
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return
	}
	if m[name] == nil {
		m[name] = map[int]bool{}
	}
	m[name][number] = true
}

func (m meanings) print(kind string) {
	names := map[int][]string{}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		for number := range m[name] {
			if len(m[name]) == 1 {
				names[number] = append(names[number], name)
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(names)) {
		fmt.Println(kind, number, strings.Join(names[number], " "))
	}
}

func main() {
	fmt.Print(header)
	zones().print("zone")
	months, weekdays := meanings{}, meanings{}
	for _, locale := range monday.ListLocales() {
		for i := range 12 {
			day := time.Date(2026, time.Month(i+1), 1, 0, 0, 0, 0, time.UTC)
			for _, layout := range []string{"Jan", "January", "2 January"} { // after a day, some have another ending
				if name := strings.TrimPrefix(monday.Format(day, layout, locale), "1 "); utf8.RuneCountInString(name) > 2 {
					months.add(name, i+1)
				}
			}
		}
		for _, name := range slices.Concat(monday.GetShortDays(locale), monday.GetLongDays(locale)) {
			weekdays.add(name, 0)
		}
	}
	months.print("month")
	weekdays.print("weekday")
}

// zones takes every offset from the database, as it has been since 2020. Where that has only a
// number for a zone's name, the library gives the letters.
func zones() meanings {
	official, customary := meanings{}, meanings{}
	for place, info := range timezone.New().TzInfos() {
		location, err := time.LoadLocation(place)
		if err != nil {
			continue
		}
		for month := range 7 * 12 {
			t := time.Date(2020, time.Month(month+1), 15, 0, 0, 0, 0, location)
			name, seconds := t.Zone()
			official.add(name, seconds/60)
			if name = info.ShortStandard(); t.IsDST() {
				name = info.ShortDaylight()
			}
			if len(name) > 2 {
				customary.add(name, seconds/60)
			}
		}
	}
	maps.Copy(customary, official)
	// RFC 822 settles these, whatever else they stand for.
	for name, hours := range map[string]int{"Z": 0, "UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7} {
		customary[name] = map[int]bool{60 * hours: true}
	}
	return customary
}
