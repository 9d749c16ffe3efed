package canvas

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Circle returns the outline of a circle.
func Circle(center vg.Point, radius vg.Length) vg.Path {
	var path vg.Path
	path.Move(center.Add(vg.Point{X: radius}))
	path.Arc(center, radius, 0, 2*math.Pi)
	path.Close()
	return path
}

// DrawShape fills path, and strokes it unless outline.Width is 0.
func DrawShape(c draw.Canvas, path vg.Path, fill color.Color, outline draw.LineStyle) {
	c.SetColor(fill)
	c.Fill(path)
	if outline.Width > 0 {
		c.SetLineStyle(outline)
		c.Stroke(path)
	}
}

// DrawArrowhead draws the head of the arrow from tail to tip. If they are equal, it draws nothing.
func DrawArrowhead(c draw.Canvas, tail, tip vg.Point, length vg.Length, fill color.Color) {
	direction := tip.Sub(tail)
	if direction == (vg.Point{}) {
		return
	}
	direction = direction.Scale(length / vg.Length(math.Hypot(float64(direction.X), float64(direction.Y))))
	base, normal := tip.Sub(direction), vg.Point{X: -direction.Y, Y: direction.X}.Scale(0.4)
	c.FillPolygon(fill, []vg.Point{tip, base.Add(normal), base.Sub(normal)})
}
