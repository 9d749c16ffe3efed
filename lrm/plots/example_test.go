package plots_test

import (
	"bytes"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm/plots"
)

func ExampleLines() {
	var data plots.Data
	for n := range 10 {
		data.Add("squares", n, n*n)
	}
	p := plots.Lines(data, "Squares grow quickly", "n", "n²")
	p.Y.Max = 100 // p is a gonum plot

	var pdf bytes.Buffer
	err := plots.Write(&pdf, p, "pdf")
	fmt.Println(string(pdf.Next(4)), err)
	// Output: %PDF <nil>
}
