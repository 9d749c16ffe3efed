package autoimport

import (
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestFindPackages_Checkout(t *testing.T) {
	packages := testkit.Must(FindPackages("../../../.."))
	for name, expected := range map[string]string{
		"lrm": modulePath + "/lrm", "plots": modulePath + "/lrm/plots", "cell": modulePath + "/notebooks/cell", "canvas": "", "gopls": "",
	} {
		if packages[name] != expected {
			t.Errorf("%s is %q, expected %q", name, packages[name], expected)
		}
	}
}

var examplePackages = Packages{"plots": "x/plots", "cell": "x/cell"}

func TestAddImports_Cases(t *testing.T) {
	for body, expected := range map[string]string{
		"func main() { cell.Show(plots.Heatmpa(), plots.Curve()) }": `; import "x/cell"; import "x/plots"`,
		"func main() { f(plots.\n}":                                 `; import "x/plots"`,
		`import "mine/plots"; var _ = plots.X`:                      "",
		`import cell "other"; var _ = cell.X`:                       "",
		"// plots.X\n" + `var _ = a.cell.b + "plots.X" + fmt.X`:     "",
	} {
		if actual := examplePackages.AddImports("package main\n" + body); actual != "package main"+expected+"\n"+body {
			t.Errorf("the result is %q, expected the imports %q", actual, expected)
		}
	}
}

func FuzzAddImports(f *testing.F) {
	for _, source := range []string{"", "package", "package main\nimport (\"", "package main // c\nvar _ = plots.X"} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if result := examplePackages.AddImports(source); strings.Count(result, "\n") != strings.Count(source, "\n") {
			t.Errorf("%q became %q, which has another number of lines", source, result)
		}
	})
}
