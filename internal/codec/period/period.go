// Package period reads lengths and points of time as people write them.
package period

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Parse reads what [time.ParseDuration] does, and days before it, as in 1d12h. It refuses a negative length.
func Parse(text string) (length time.Duration, err error) {
	rest, count := text, 0.0
	if days, after, found := strings.Cut(text, "d"); found && strings.Trim(days, "0123456789.") == "" {
		if number, err := strconv.ParseFloat(days, 64); err == nil {
			count, rest = number, cmp.Or(after, "0")
		}
	}
	length, err = time.ParseDuration(rest)
	total := count*float64(24*time.Hour) + float64(length)
	if err != nil || length < 0 || total >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a length of time, such as 90s, 30m, 2h or 7d", text)
	}
	return time.Duration(count*float64(24*time.Hour)) + length, nil
}

// Ago reads a time, or how long before now it is. Nothing gives the zero time.
func Ago(text string) (time.Time, error) { return instant(text, -1) }

// Ahead reads a time, or how long after now it is. Nothing gives the zero time.
func Ahead(text string) (time.Time, error) { return instant(text, +1) }

func instant(text string, direction int64) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if length, err := Parse(text); err == nil {
		return time.Now().Add(time.Duration(direction * int64(length))), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil { //nolint:gosmopolitan // a time without a zone is the user's
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither a length of time, such as 2h or 7d, nor a time, such as 2027-01-31T18:00:00Z", text)
}

// Keep reads how long a document is kept, in the terms of peer.Document: nothing gives 0, and a length of 0 gives -1.
func Keep(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	length, err := Parse(text)
	if length == 0 && err == nil {
		length = -1
	}
	return length, err
}

// A Value is a flag's length of time.
type Value time.Duration

func (v *Value) String() string { return time.Duration(*v).String() }

// Type names the flag's kind in the help.
func (v *Value) Type() string { return "duration" }

// Set is Parse.
func (v *Value) Set(text string) error {
	length, err := Parse(text)
	*v = Value(length)
	return err
}
