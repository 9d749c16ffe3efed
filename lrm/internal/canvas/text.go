package canvas

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// TextHandler draws any string visibly. A character that the default font lacks
// is taken from a system font. If no font has it, or it is a control character,
// it is drawn as its code point, such as <U+001B>. An SVG keeps every character
// but the control characters, since its viewer chooses the fonts.
var TextHandler text.Handler = fallbackTextHandler{plot.DefaultTextHandler}

// TextStyle returns the style of centred text in the default font.
func TextStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: TextHandler,
	}
}

// SetFont gives style the default font and [TextHandler], and keeps its colour and alignment.
func SetFont(style *text.Style, size vg.Length) {
	style.Font, style.Handler = TextStyle(size, nil).Font, TextHandler
}

// Truncate shortens s to at most maxRunes runes, of which the last is then an ellipsis.
func Truncate(s string, maxRunes int) string {
	if runes := []rune(s); len(runes) > maxRunes {
		return string(runes[:maxRunes-1]) + "…"
	}
	return s
}

type fallbackTextHandler struct{ text.Handler }

func (h fallbackTextHandler) Box(line string, f font.Font) (width, height, depth vg.Length) {
	face := h.Cache().Lookup(f, f.Size)
	line = escapeRunes(line, func(r rune) bool { return !isDrawable(face, r) })
	width, height, depth = h.Handler.Box(line, f)
	return width + fallbackWidthDelta(face, line), height, depth
}

func (h fallbackTextHandler) Draw(c vg.Canvas, s string, style text.Style, point vg.Point) {
	face := h.Cache().Lookup(style.Font, style.Font.Size)
	_, isSVG := unwrapCanvas(c).(*vgsvg.Canvas)
	s = escapeRunes(s, func(r rune) bool { return !isSVG && !isDrawable(face, r) })
	h.Handler.Draw(fallbackCanvas{c, style.XAlign}, s, style, point)
}

// escapeRunes replaces with its code point each rune of s that satisfies
// shouldEscape, is a control character or is invalid in XML. It keeps
// newlines, and replaces invalid UTF-8 with U+FFFD.
func escapeRunes(s string, shouldEscape func(rune) bool) string {
	var escaped strings.Builder
	for _, r := range s {
		if r != '\n' && (unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF || shouldEscape(r)) {
			fmt.Fprintf(&escaped, "<%U>", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// isDrawable reports whether face or a system font has a glyph for r.
func isDrawable(face font.Face, r rune) bool {
	return hasGlyph(face.Face, r) || systemFonts.findFont(r) != nil
}

// selectFace returns a system font's face if only that has a glyph for r, and otherwise face.
func selectFace(face font.Face, r rune) font.Face {
	if !hasGlyph(face.Face, r) {
		face.Face = cmp.Or(systemFonts.findFont(r), face.Face)
	}
	return face
}

// fallbackWidthDelta returns how much system fonts add to the width that gonum computes for line.
func fallbackWidthDelta(face font.Face, line string) (delta vg.Length) {
	for _, r := range line {
		if selected := selectFace(face, r); selected != face {
			delta += selected.Width(string(r)) - face.Width(string(r))
		}
	}
	return delta
}

// unwrapCanvas returns the backend that c draws on.
func unwrapCanvas(c vg.Canvas) vg.Canvas {
	switch c := c.(type) {
	case *draw.Canvas:
		return unwrapCanvas(c.Canvas)
	case draw.Canvas:
		return unwrapCanvas(c.Canvas)
	}
	return c
}

// A fallbackCanvas draws a line of text as outlines if its backend cannot draw it as text.
type fallbackCanvas struct {
	vg.Canvas
	xAlign text.XAlignment
}

func (c fallbackCanvas) FillString(face font.Face, origin vg.Point, line string) {
	origin.X += vg.Length(c.xAlign) * fallbackWidthDelta(face, line)
	var needsOutlines bool
	switch unwrapCanvas(c.Canvas).(type) {
	case *vgsvg.Canvas:
	case *vgpdf.Canvas: // it encodes only ASCII correctly
		needsOutlines = utf8.RuneCountInString(line) != len(line)
	default:
		needsOutlines = strings.ContainsFunc(line, func(r rune) bool { return !hasGlyph(face.Face, r) })
	}
	if !needsOutlines {
		c.Canvas.FillString(face, origin, line)
		return
	}
	var path vg.Path
	for _, r := range line {
		selected := selectFace(face, r)
		path = append(path, outlineGlyph(selected, r, origin)...)
		origin.X += selected.Width(string(r))
	}
	c.Fill(path)
}
