package cell

import (
	"bytes"
	"encoding/base64"
	"image/gif"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm/plots"
)

// Show displays plots, one below another.
func Show(figures ...*plot.Plot) {
	for _, p := range figures {
		display("", renderPlot(p))
	}
	gonbui.Sync()
}

// ShowGIF displays an animation.
func ShowGIF(animation *gif.GIF) {
	var data bytes.Buffer
	Check(gif.EncodeAll(&data, animation))
	// It is sent as HTML, since nbconvert omits outputs of type image/gif.
	showHTML(`<img alt="an animation" src="data:image/gif;base64,` + base64.StdEncoding.EncodeToString(data.Bytes()) + `">`)
}

// A mimeBundle is one Jupyter output, in each of its MIME types.
type mimeBundle = map[protocol.MIMEType]any

func renderPlot(p *plot.Plot) mimeBundle {
	var png bytes.Buffer
	Check(plots.Write(&png, p, "png"))
	return mimeBundle{protocol.MIMEImagePNG: png.Bytes(), protocol.MIMETextPlain: p.Title.Text}
}

// display sends bundle to the notebook. Unless displayID is empty, it replaces the previous output with that ID.
func display(displayID string, bundle mimeBundle) {
	if gonbui.IsNotebook {
		gonbui.SendData(&protocol.DisplayData{Data: bundle, DisplayID: displayID})
	}
}

func showHTML(markup string) {
	display("", mimeBundle{protocol.MIMETextHTML: markup})
	gonbui.Sync()
}
