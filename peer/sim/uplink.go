package sim

// An uplink is a peer's way out, which all its links share. Large frames go in
// chunks, so small ones wait only for each other, and delay the large.
type uplink struct {
	bytesPerSecond int // 0 for no limit
	// When it will have sent the small frames, and all.
	smallDone, allDone float64
}

// send returns when the last byte of a frame has left.
func (u *uplink) send(now millis, size int) millis {
	if u.bytesPerSecond == 0 {
		return now
	}
	takes := float64(size) * float64(second) / float64(u.bytesPerSecond)
	u.allDone = max(u.allDone, float64(now)) + takes
	if size > smallFrame {
		return millis(u.allDone)
	}
	u.smallDone = max(u.smallDone, float64(now)) + takes
	return millis(u.smallDone)
}
