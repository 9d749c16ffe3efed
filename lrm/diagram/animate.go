package diagram

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

// MaxFrames is the most frames that [Animate] accepts.
const MaxFrames = 1000

// How long a frame is shown, in hundredths of a second.
const (
	stepDelay  = 15
	pauseDelay = 120 // after a change of state, and at the end
)

// animatedDiagramWidth is the width of the diagram beside the map, in points.
const animatedDiagramWidth = 560

// Animate draws each frame of film beside its machine, with the current state
// highlighted. The labels are as for [Machine]. Write the result with [gif.EncodeAll].
func Animate(film *plots.Film, labels ...lrm.Label) (*gif.GIF, error) {
	if len(film.Frames) == 0 {
		return nil, errors.New("the film has no frames")
	}
	if len(film.Frames) > MaxFrames {
		return nil, fmt.Errorf("the film has %d frames, and the limit is %d: shorten it with Film.Cut", len(film.Frames), MaxFrames)
	}
	return animateScene(film, labels, func(t int) (*image.RGBA, error) {
		return plots.Image(plots.Still(fmt.Sprintf("step %d", film.Frames[t].Time), film, t)), nil
	})
}

// animateScene draws renderScene(t) beside the machine. It calls that once for each frame t, in order.
func animateScene(film *plots.Film, labels []lrm.Label, renderScene func(t int) (*image.RGBA, error)) (*gif.GIF, error) {
	l, err := newLayout(GraphOf(film.Machine, labels...))
	if err != nil {
		return nil, err
	}
	// The scene and the machine are rendered separately, since the machine changes in few frames.
	renderMachine := func(t int) *image.RGBA {
		frame := film.Frames[t]
		p := l.newPlot(fmt.Sprintf("u%d, after reading %v", frame.State, frame.Label), frame.State)
		width, height := plots.Size(p)
		plots.SetSize(p, animatedDiagramWidth, height*min(1, animatedDiagramWidth/width))
		return plots.Image(p)
	}
	scene, err := renderScene(0)
	if err != nil {
		return nil, err
	}
	sceneSize, machineSize := scene.Bounds().Size(), renderMachine(0).Bounds().Size()
	buffer := newFrameBuffer(sceneSize.X+machineSize.X, max(sceneSize.Y, machineSize.Y))
	sceneRegion, machineRegion := buffer.Rect, buffer.Rect
	sceneRegion.Max.X, machineRegion.Min.X = sceneSize.X, sceneSize.X
	animation := new(gif.GIF)
	for t, frame := range film.Frames {
		if t > 0 {
			if scene, err = renderScene(t); err != nil {
				return nil, err
			}
		}
		buffer.drawImage(scene, sceneRegion)
		stateChanged := t > 0 && frame.State != film.Frames[t-1].State
		if t == 0 || stateChanged || frame.Label != film.Frames[t-1].Label {
			buffer.drawImage(renderMachine(t), machineRegion)
		}
		delay := stepDelay
		if stateChanged || t == len(film.Frames)-1 {
			delay = pauseDelay
		}
		animation.Image, animation.Delay = append(animation.Image, buffer.flushChanges()), append(animation.Delay, delay)
	}
	return animation, nil
}

// A frameBuffer is a paletted image that tracks the bounding box of its changed pixels.
type frameBuffer struct {
	*image.Paletted
	dirty      image.Rectangle
	indexCache map[color.RGBA]uint8 // the nearest entry of the palette
}

func newFrameBuffer(width, height int) *frameBuffer {
	colors := color.Palette{color.White}
	for u := range 10 {
		colors = append(colors, plots.Color(u), canvas.Tint(plots.Color(u)))
	}
	for shade := 8; shade < 256; shade += 16 {
		colors = append(colors, color.Gray{uint8(shade)})
	}
	bounds := image.Rect(0, 0, width, height)
	indexCache := map[color.RGBA]uint8{{}: 0} // a pixel outside an image has the zero colour, and becomes white
	return &frameBuffer{image.NewPaletted(bounds, append(colors, palette.WebSafe...)), bounds, indexCache}
}

// drawImage replaces region with source, which it centres, and crops or pads with white.
func (b *frameBuffer) drawImage(source *image.RGBA, region image.Rectangle) {
	offset := region.Min.Add(region.Size().Sub(source.Rect.Size()).Div(2))
	var previous color.RGBA
	var index uint8
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			if c := source.RGBAAt(x-offset.X, y-offset.Y); c != previous {
				var cached bool
				if index, cached = b.indexCache[c]; !cached {
					index = uint8(b.Palette.Index(c))
					b.indexCache[c] = index
				}
				previous = c
			}
			if b.ColorIndexAt(x, y) != index {
				b.SetColorIndex(x, y, index)
				b.dirty = b.dirty.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
}

// flushChanges returns a copy of the region that has changed since the last
// call, as a GIF frame to draw over the earlier ones.
func (b *frameBuffer) flushChanges() *image.Paletted {
	if b.dirty.Empty() {
		b.dirty = image.Rect(0, 0, 1, 1)
	}
	frame := image.NewPaletted(b.dirty, b.Palette)
	for y := b.dirty.Min.Y; y < b.dirty.Max.Y; y++ {
		copy(frame.Pix[frame.PixOffset(b.dirty.Min.X, y):][:b.dirty.Dx()], b.Pix[b.PixOffset(b.dirty.Min.X, y):])
	}
	b.dirty = image.Rectangle{}
	return frame
}
