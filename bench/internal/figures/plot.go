package figures

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"os"
)

// A Plot is some panels side by side, with one horizontal axis.
type Plot struct {
	Axis        string
	Ticks       []float64 // ascending; the first and last are the axis's ends
	Logarithmic bool
	Panels      []Panel
}

// A Panel is some lines on a vertical axis that starts at zero.
type Panel struct {
	Title string
	Lines []Line
}

// A Line keeps its colour from panel to panel by its place in Panel.Lines.
type Line struct {
	Name   string
	Points [][2]float64
}

const (
	panelWidth, panelHeight  = 300, 250
	left, right, top, bottom = 48, 280, 32, 180 // of the drawing within a panel
)

// Dashes tell the lines apart where colours do not.
var strokes = []string{
	`stroke="#0b62a4"`,
	`stroke="#c2500f" stroke-dasharray="6 3"`,
	`stroke="#777" stroke-dasharray="2 3"`,
}

// Save writes the plot as SVG.
func (p Plot) Save(path string) error {
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11">`+"\n",
		panelWidth*len(p.Panels), panelHeight)
	fmt.Fprintf(&svg, "<title>Against %s</title>\n"+`<rect width="100%%" height="100%%" fill="white"/>`+"\n", html.EscapeString(p.Axis))
	for i, panel := range p.Panels {
		fmt.Fprintf(&svg, `<g transform="translate(%d)">`+"\n", i*panelWidth)
		p.draw(&svg, panel)
		svg.WriteString("</g>\n")
	}
	svg.WriteString("</svg>\n")
	return os.WriteFile(path, svg.Bytes(), 0o644)
}

func (p Plot) x(value float64) float64 {
	first, last := p.Ticks[0], p.Ticks[len(p.Ticks)-1]
	if p.Logarithmic {
		value, first, last = math.Log(value), math.Log(first), math.Log(last)
	}
	return left + (right-left)*(value-first)/(last-first)
}

func (p Plot) draw(svg *bytes.Buffer, panel Panel) {
	label := func(x, y float64, anchor string, text any) {
		fmt.Fprintf(svg, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(fmt.Sprint(text)))
	}
	step, steps := panel.grid()
	y := func(value float64) float64 { return bottom - (bottom-top)*value/(step*float64(steps)) }

	label(left, top-14, "start", panel.Title)
	for i := range steps + 1 {
		value := step * float64(i)
		fmt.Fprintf(svg, `<path d="M%d %.1fH%d" stroke="#ddd"/>`+"\n", left, y(value), right)
		label(left-6, y(value)+4, "end", fmt.Sprintf("%.5g", value))
	}
	for _, tick := range p.Ticks {
		label(p.x(tick), bottom+16, "middle", tick)
	}
	label((left+right)/2, bottom+34, "middle", p.Axis)

	for i, line := range panel.Lines {
		key := float64(left + 82*i)
		fmt.Fprintf(svg, `<path fill="none" stroke-width="2" %s d="M%.0f %dh18`, strokes[i%len(strokes)], key, bottom+52)
		command := 'M'
		for _, point := range line.Points {
			fmt.Fprintf(svg, "%c%.1f %.1f", command, p.x(point[0]), y(point[1]))
			command = 'L'
		}
		svg.WriteString(`"/>` + "\n")
		label(key+22, bottom+56, "start", line.Name)
	}
}

// grid returns a round step, and how many of them, at most five, cover the lines.
func (p Panel) grid() (step float64, steps int) {
	highest := 1e-6
	for _, line := range p.Lines {
		for _, point := range line.Points {
			highest = max(highest, point[1])
		}
	}
	power := math.Pow(10, math.Floor(math.Log10(highest/5)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * power; highest <= 5*step {
			break
		}
	}
	return step, int(math.Ceil(highest / step))
}
