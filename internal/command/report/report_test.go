package report_test

import (
	"encoding/json"
	"testing"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

func TestJSONHasNoControlCodesAndLosesNothing(t *testing.T) {
	const text = "<é\x1b\x7f\u009b\u202e>"
	line, err := report.JSON(text)
	if want := `"<é\u001b\u007f\u009b\u202e>"` + "\n"; err != nil || string(line) != want {
		t.Fatalf("got %q, %v, want %q", line, err, want)
	}
	var back string
	if err := json.Unmarshal(line, &back); err != nil || back != text {
		t.Errorf("read back as %q, %v", back, err)
	}
}

func TestGapLines(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2026, 1, d, 0, 0, 0, 0, time.UTC) }
	for _, test := range []struct {
		entry      peer.Notification
		json, text string
	}{
		{
			peer.Notification{From: "0123456789", Gap: &peer.Gap{Reason: "lost", Missing: 2}},
			`{"gap":{"reason":"lost","from":"0123456789","missing":2}}`, "gap: 2 documents from 01234567 missed (lost)",
		},
		{
			peer.Notification{Gap: &peer.Gap{Reason: "away", Since: day(1), Until: day(3)}},
			`{"gap":{"reason":"away","since":"2026-01-01T00:00:00Z","until":"2026-01-03T00:00:00Z"}}`,
			"gap: an unknown number of documents missed after 2026-01-01T00:00:00Z until 2026-01-03T00:00:00Z (away)",
		},
	} {
		gap := report.NewGap(test.entry)
		if line, err := report.JSON(gap); err != nil || string(line) != test.json+"\n" || gap.String() != test.text {
			t.Errorf("got %s, %q, %v", line, gap, err)
		}
	}
}
