package chart

import (
	"math"
	"strings"

	"stsql/repl/screen"
)

// A Braille character is a grid of dots, each with its own bit.
const (
	braille              = '\u2800'
	dotsAcross, dotsDown = 2, 4
)

var dotBits = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// plot is the area in which lines are drawn.
type plot struct {
	width, height int
	cells         []cell
}

type cell struct {
	dots   rune
	pen    int
	marked bool
}

func newPlot(width, height int) *plot {
	return &plot{width: width, height: height, cells: make([]cell, width*height)}
}

// trace joins points whose coordinates are from 0 to 1. It covers what other pens have drawn there.
func (p *plot) trace(points []point, pen int, marked bool) {
	for i, to := range points {
		x0, y0 := p.place(points[max(i-1, 0)])
		x1, y1 := p.place(to)
		steps := max(math.Ceil(max(math.Abs(x1-x0), math.Abs(y1-y0))), 1)
		for step := 0.0; step <= steps; step++ {
			x, y := int(math.Round(x0+(x1-x0)*step/steps)), int(math.Round(y0+(y1-y0)*step/steps))
			c := &p.cells[y/dotsDown*p.width+x/dotsAcross]
			if c.pen != pen {
				*c = cell{pen: pen}
			}
			c.dots |= dotBits[y%dotsDown][x%dotsAcross]
			c.marked = c.marked || marked && step == steps
		}
	}
}

// place returns a point in dots. The axis runs from the middle of the bottom row to that of the top one.
func (p *plot) place(at point) (x, y float64) {
	return at.x * float64(dotsAcross*p.width-1), (1-at.y)*float64(dotsDown*(p.height-1)) + (dotsDown-1)/2.0
}

func (p *plot) line(s *screen.Screen, row int) string {
	var line strings.Builder
	for _, c := range p.cells[row*p.width:][:p.width] {
		switch pen := pens[c.pen]; {
		case c.marked:
			line.WriteString(s.Paint(pen.style, string(pen.mark)))
		case c.dots != 0:
			line.WriteString(s.Paint(pen.style, string(braille+c.dots)))
		default:
			line.WriteByte(' ')
		}
	}
	return strings.TrimRight(line.String(), " ")
}
