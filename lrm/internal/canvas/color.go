package canvas

import (
	"image/color"
	"math"
)

// The neutral colours.
var (
	ForegroundColor = RGB(0x222222) // of text and outlines
	Grey            = RGB(0x888888)
	White           = RGB(0xffffff)
)

// RGB returns the opaque colour 0xRRGGBB.
func RGB(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// Blend interpolates linearly between two opaque colours: a fraction of 0 gives from, and 1 gives to.
func Blend(from, to color.NRGBA, fraction float64) color.NRGBA {
	interpolate := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + fraction*(float64(b)-float64(a)))) }
	return color.NRGBA{interpolate(from.R, to.R), interpolate(from.G, to.G), interpolate(from.B, to.B), 0xff}
}

// Tint returns c mixed with enough white to be a background for text.
func Tint(c color.NRGBA) color.NRGBA { return Blend(White, c, 0.18) }
