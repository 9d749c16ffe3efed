package plots

import (
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/lrm-go/rewardmachines/lrm/formats"
)

const (
	dpi       = 120
	maxPixels = 4000 // per side; a larger plot is rasterized at a lower resolution
)

// Image returns p as a raster image.
func Image(p *plot.Plot) *image.RGBA { return rasterize(p).Image().(*image.RGBA) }

// Write writes p to w. The format is "png", "svg" or "pdf".
func Write(w io.Writer, p *plot.Plot, format string) error {
	var c vg.CanvasWriterTo
	switch format {
	case "png":
		_, err := vgimg.PngCanvas{Canvas: rasterize(p)}.WriteTo(w)
		return err
	case "svg":
		c = vgsvg.New(pageSize(p))
	case "pdf":
		c = vgpdf.New(pageSize(p))
	default:
		return fmt.Errorf("unknown image format %q: expected png, svg or pdf", format)
	}
	drawPage(p, c)
	_, err := c.WriteTo(w)
	return err
}

// Save writes p to a file, in the format that the extension of path names: .png, .svg or .pdf.
func Save(p *plot.Plot, path string) error {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return formats.WriteFile(path, func(w io.Writer) error { return Write(w, p, format) })
}

func rasterize(p *plot.Plot) *vgimg.Canvas {
	width, height := pageSize(p)
	resolution := max(1, min(dpi, int(maxPixels*vg.Inch/max(width, height))))
	c := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(resolution))
	drawPage(p, c)
	return c
}

func drawPage(p *plot.Plot, c vg.CanvasSizer) {
	page := draw.New(c)
	drawCentered(p, page, page.Rectangle)
}
