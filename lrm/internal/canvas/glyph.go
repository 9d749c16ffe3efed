package canvas

import (
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func hasGlyph(f *sfnt.Font, r rune) bool {
	index, err := f.GlyphIndex(nil, r)
	return err == nil && index != 0
}

// loadOutline returns the outline of r in font units. It is empty if f has no
// glyph for r, or one that is blank, a bitmap or corrupt.
func loadOutline(f *sfnt.Font, r rune) sfnt.Segments {
	index, err := f.GlyphIndex(nil, r)
	if err != nil || index == 0 {
		return nil
	}
	segments, _ := f.LoadGlyph(nil, index, fixed.Int26_6(f.UnitsPerEm()), nil) // nil after an error
	return segments
}

// outlineGlyph returns the outline of r as a path, with its baseline starting at origin.
func outlineGlyph(face font.Face, r rune, origin vg.Point) (path vg.Path) {
	toPoint := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(face.Face.UnitsPerEm())))
	}
	var current vg.Point
	for _, segment := range loadOutline(face.Face, r) {
		a, b, c := toPoint(segment.Args[0]), toPoint(segment.Args[1]), toPoint(segment.Args[2])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(a)
			current = a
		case sfnt.SegmentOpLineTo:
			path.Line(a)
			current = a
		case sfnt.SegmentOpQuadTo: // as the equivalent cubic curve
			path.CubeTo(current.Add(a.Scale(2)).Scale(1.0/3), b.Add(a.Scale(2)).Scale(1.0/3), b)
			current = b
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(a, b, c)
			current = c
		}
	}
	return path
}
