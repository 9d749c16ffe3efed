package cell_test

import (
	"fmt"

	"github.com/lrm-go/rewardmachines/notebooks/cell"
)

func ExampleTable() {
	table := cell.NewTable("label", "cost")
	table.Row("<b>", 1.0/3)
	fmt.Println(table.HTML())
	// Output:
	// <table class="tex2jax_ignore mathjax_ignore" style="margin-left:0">
	// <tr><th style="text-align:left">label</th><th style="text-align:left">cost</th></tr>
	// <tr><td style="text-align:left">&lt;b&gt;</td><td style="text-align:left">0.33</td></tr>
	// </table>
}
