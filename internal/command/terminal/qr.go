package terminal

import (
	"strings"

	"rsc.io/qr"
)

// NoteCode draws a link's QR code, if the notes go to a terminal that is wide enough.
func (c *Console) NoteCode(link string) {
	const margin = 2
	code, err := qr.Encode(link, qr.L)
	if err != nil || c.columns < code.Size+2*margin {
		return
	}
	var drawing strings.Builder
	for y := -margin; y < code.Size+margin; y += 2 {
		drawing.WriteString("\x1b[30;107m") // black on white, whatever the theme
		for x := -margin; x < code.Size+margin; x++ {
			drawing.WriteString(map[[2]bool]string{{false, false}: " ", {true, false}: "▀", {false, true}: "▄", {true, true}: "█"}[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		drawing.WriteString("\x1b[0m\n")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(drawing.String())
}
