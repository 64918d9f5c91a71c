package period

import (
	"testing"
	"time"
)

func TestLengths(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "0d": 0, "90s": 90 * time.Second, "7d": 168 * time.Hour, "1d12h": 36 * time.Hour, "0.5d": 12 * time.Hour} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%s is %v (%v), want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "7", "d", "-2h", "-1d", "1d-2h", "2 days", "1h2d", "999999d", "1w"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestTimes(t *testing.T) {
	before := time.Now()
	past, _ := Ago("2d")
	future, _ := Ahead("2d")
	if past.Before(before.Add(-48*time.Hour)) || past.After(time.Now().Add(-48*time.Hour)) || future.Before(before.Add(48*time.Hour)) {
		t.Errorf("2d is %v and %v", past, future)
	}
	if got, err := Ahead("2027-01-31T18:00:00.000+01:00"); got.Unix() != 1801414800 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Ago("yesterday"); err == nil {
		t.Error("a word is a time")
	}
}
