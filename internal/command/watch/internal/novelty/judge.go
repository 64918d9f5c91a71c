package novelty

// A Change is how an item stands to those that are remembered.
type Change uint8

const (
	None    Change = iota // or none that a reader would care for
	Twin                  // it repeats another in the same document
	Redated               // only its date is new
	Edited
	New
)

// A Verdict is about one item.
type Verdict struct {
	Change Change
	Was    int // the index of its earlier mark, or less than 0
}

// Judge compares the items of a document with all that it has had.
func Judge(now, then []Mark) []Verdict {
	found := pair(now, then)
	paired, moved, redated := 0, 0, 0
	for i, j := range found {
		if j < 0 {
			continue
		}
		paired++
		if now[i].Link != then[j].Link {
			moved++
		}
		if now[i].redates(then[j]) {
			redated++
		}
	}
	verdicts := make([]Verdict, len(now))
	for i, j := range found {
		v := Verdict{Was: j}
		switch m := now[i]; {
		case j == twin:
			v.Change = Twin
		case j == unknown:
			v.Change = New
		case m.Content != then[j].Content, m.Link != then[j].Link && !isWholesale(moved, paired):
			v.Change = Edited
		case m.redates(then[j]) && m.Counters == then[j].Counters && !isWholesale(redated, paired):
			v.Change = Redated
		}
		verdicts[i] = v
	}
	return verdicts
}

func (m Mark) redates(then Mark) bool { return m.Date != then.Date || m.Updated != then.Updated }
