//go:build kernel && unix

package notebooks

import (
	"bytes"
	"flag"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var update = flag.Bool("update", false, "replace the pictures and tables of the cookbook")

const cookbookPath = "../docs/cookbook.md"

// examplePattern matches a cell's source, and then its output: the path of a picture, or a block of text.
var examplePattern = regexp.MustCompile("(?s)```go\n(.*?)\n```\n\n(?:!\\[[^]]*]\\(([^)]+)\\)|```text\n(.*?)```)")

// minPictureHeight, in pixels, is more than that of a plot that shows only an error message.
const minPictureHeight = 200

func TestCookbook_EveryCell(t *testing.T) {
	t.Parallel()
	page, c := string(testkit.Must(os.ReadFile(cookbookPath))), newCheckout(t)
	examples := examplePattern.FindAllStringSubmatch(page, -1)
	if expected := strings.Count(page, "```go"); len(examples) != expected {
		t.Fatalf("%d of the page's %d cells are followed by an output", len(examples), expected)
	}
	var sources []string
	for _, example := range examples {
		sources = append(sources, example[1])
	}
	path := filepath.Join(t.TempDir(), "cookbook.ipynb")
	nb, err := c.executeNotebook(path, sources...)
	failOnError(t, err)
	failOnError(t, c.runNbconvert("--to", "html", path))
	playerScreenshot := checkExportedPlayer(t, strings.TrimSuffix(path, ".ipynb")+".html")

	for i, example := range examples {
		source, picturePath, oldText := example[1], example[2], example[3]
		output := nb.Cells[i].Outputs[len(nb.Cells[i].Outputs)-1].Data
		if strings.Contains(source, "cell.Play") {
			output.PNG = playerScreenshot
		}
		if picturePath == "" {
			text := strings.Join(output.Text, "") + "\n"
			if strings.Count(text, "\n") < 2 {
				t.Errorf("%s\nshows %q, expected a table with rows", source, text)
			}
			page = strings.Replace(page, example[0], strings.TrimSuffix(example[0], oldText+"```")+text+"```", 1)
			continue
		}
		if size, err := png.DecodeConfig(bytes.NewReader(output.PNG)); err != nil || size.Height < minPictureHeight {
			t.Errorf("%s\nshows a picture of height %d, expected a plot: %v", source, size.Height, err)
		}
		if picturePath = filepath.Join(filepath.Dir(cookbookPath), picturePath); *update {
			failOnError(t, os.WriteFile(picturePath, output.PNG, 0o666))
		}
		testkit.Must(os.Stat(picturePath))
	}
	if *update {
		failOnError(t, os.WriteFile(cookbookPath, []byte(page), 0o666))
	}
}

// checkExportedPlayer checks the player in an HTML file, with scripts and without them. It returns a screenshot of the former.
func checkExportedPlayer(t *testing.T, path string) (screenshot []byte) {
	tab := openBrowser(t)
	failOnError(t, chromedp.Do(tab, chromedp.Navigate("file://"+path)))
	checkPlayer(tab, t)
	screenshot = testkit.Must(chromedp.Run(tab, chromedp.Screenshot(chromedp.JSPath(playerRoot+`.querySelector("main")`))))

	const measureImage = `document.querySelector(".lrm-player > img").getBoundingClientRect().height`
	heightWithScripts := testkit.Must(chromedp.Run(tab, chromedp.Evaluate[float64](measureImage)))
	testkit.Must(chromedp.Call(tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	failOnError(t, chromedp.Do(tab, chromedp.Reload()))
	if height := testkit.Must(chromedp.Run(tab, chromedp.Evaluate[float64](measureImage))); height < minPictureHeight || heightWithScripts > 0 {
		t.Errorf("the player's PNG has height %v without scripts and %v with them, expected it to be visible only without", height, heightWithScripts)
	}
	return screenshot
}
