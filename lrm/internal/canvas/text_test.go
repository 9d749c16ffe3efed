package canvas

import (
	"bytes"
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// gopher is a character that the Go fonts have and the default font lacks.
const gopher = "\uF800"

// setSystemFonts replaces the system's fonts with files, by name, until the test ends.
func setSystemFonts(t *testing.T, files map[string][]byte) {
	directory, original := t.TempDir(), systemFonts
	for name, data := range files {
		testkit.Must(0, os.WriteFile(filepath.Join(directory, name), data, 0o666))
	}
	systemFonts = newFontIndex(filepath.Join(directory, "missing"), directory)
	t.Cleanup(func() { systemFonts = original })
}

func rasterize(render func(draw.Canvas)) []byte {
	c := vgimg.New(300, 100)
	render(draw.New(c))
	return c.Image().(*image.RGBA).Pix
}

func rasterizeText(s string) []byte {
	return rasterize(func(c draw.Canvas) { c.FillText(TextStyle(40, ForegroundColor), c.Center(), s) })
}

func TestTextHandler_SystemFont(t *testing.T) {
	setSystemFonts(t, map[string][]byte{"Corrupt.ttf": []byte("not a font"), "Go-Bold.ttf": gobold.TTF, "Go-Regular.TTF": goregular.TTF})
	// The reference is gonum's own rendering, with Go Regular as its font.
	face := font.Face{Font: font.Font{Size: 40}, Face: testkit.Must(sfnt.Parse(goregular.TTF))}
	style := TextStyle(40, ForegroundColor)
	if actual, expected := style.Width(gopher), face.Width(gopher); math.Abs(float64(actual-expected)) > 1e-9 {
		t.Errorf("the width is %v, expected %v", actual, expected)
	}
	expected := rasterize(func(c draw.Canvas) {
		baseline := style.Font.Size - style.Height(gopher)/2 - style.FontExtents().Ascent
		c.SetColor(ForegroundColor)
		c.FillString(face, c.Center().Add(vg.Point{X: -face.Width(gopher) / 2, Y: baseline}), gopher)
	})
	var ink, difference float64
	for i, value := range rasterizeText(gopher) {
		ink += float64(255 - expected[i])
		difference += math.Abs(float64(value) - float64(expected[i]))
	}
	if difference >= 0.1*ink {
		t.Errorf("the image differs from the reference by %v, of %v", difference, ink)
	}
	if name := testkit.Must(systemFonts.findFont([]rune(gopher)[0]).Name(nil, sfnt.NameIDFull)); name != "Go Regular" {
		t.Errorf("the font is %q, expected Go Regular", name)
	}
}

func TestTextHandler_MissingGlyph(t *testing.T) {
	setSystemFonts(t, nil)
	for s, expected := range map[string]string{"é钥": "é<U+94A5>", "\x1b": "<U+001B>"} {
		if !bytes.Equal(rasterizeText(s), rasterizeText(expected)) {
			t.Errorf("%q is not drawn as %s", s, expected)
		}
	}
}

func TestTextHandler_PDFOutlines(t *testing.T) {
	setSystemFonts(t, map[string][]byte{"Go-Regular.ttf": goregular.TTF})
	for s, expectText := range map[string]bool{"a & b": true, "¬é": false, gopher: false} {
		c := vgpdf.New(100, 100)
		area := draw.New(c)
		area.FillText(TextStyle(9, ForegroundColor), area.Center(), s)
		var pdf bytes.Buffer
		testkit.Must(c.WriteTo(&pdf))
		if embedsFont := bytes.Contains(pdf.Bytes(), []byte("/FontFile")); embedsFont != expectText {
			t.Errorf("%q: embedding a font is %v, expected %v", s, embedsFont, expectText)
		}
	}
}
