package sim

// An uplink is a peer's way out, which all its links share. Bulk goes in
// chunks, so small frames wait only for each other, and delay it.
type uplink struct {
	bytesPerSecond int // 0 for no limit
	// When it will have sent the small frames, and all.
	smallDone, allDone float64
}

// send returns when the last byte of a frame has left.
func (u *uplink) send(now millis, size int, bulk bool) millis {
	if u.bytesPerSecond == 0 {
		return now
	}
	takes := float64(size) * float64(second) / float64(u.bytesPerSecond)
	u.allDone = max(u.allDone, float64(now)) + takes
	if bulk {
		return millis(u.allDone)
	}
	u.smallDone = max(u.smallDone, float64(now)) + takes
	return millis(u.smallDone)
}
