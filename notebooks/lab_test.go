//go:build kernel && unix

package notebooks

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// mapCell shows a plot and then fails.
const mapCell = `import (
	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/notebooks/cell"
)
%%
cell.Show(plots.Map("The cookie domain", envs.Cookie()))
cell.Must(envs.ReadMap("missing.txt"))`

// startLab runs "make lab" on dir until the test ends, and returns the URL that it prints.
func startLab(t *testing.T, dir string) *url.URL {
	ctx := t.Context()
	lab := exec.CommandContext(ctx, "make", "-C", "..", "lab", "LABDIR="+dir, "LABFLAGS=--no-browser --allow-root")
	lab.Env = append(os.Environ(), "JUPYTER_CONFIG_DIR="+t.TempDir(), "JUPYTER_DATA_DIR="+t.TempDir(), "LRM_STORE="+t.TempDir())
	lab.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lab.Cancel = func() error { return syscall.Kill(-lab.Process.Pid, syscall.SIGTERM) }
	log, logClosed := testkit.Must(lab.StderrPipe()), make(chan struct{})
	failOnError(t, lab.Start())
	t.Cleanup(func() {
		<-logClosed
		_ = lab.Wait() // it returns an error, since it was terminated
	})
	defer func() {
		go func() {
			_, _ = io.Copy(io.Discard, log)
			close(logClosed)
		}()
	}()
	output := ""
	urlPattern := regexp.MustCompile(`http://127\.0\.0\.1:\d+/lab\?token=\w{32,}`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := urlPattern.FindString(lines.Text()); found != "" {
			address := testkit.Must(url.Parse(found))
			waitUntilListening(ctx, address.Host) // the server prints its URL before it listens
			return address
		}
		output += lines.Text() + "\n"
	}
	t.Fatalf("make lab printed no URL with a token:\n%s", output)
	return nil
}

func waitUntilListening(ctx context.Context, host string) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if connection, err := net.Dial("tcp", host); err == nil {
			connection.Close()
			return
		}
	}
}

func TestLab_AuthenticationAndOutputs(t *testing.T) {
	dir := t.TempDir()
	writeNotebook(t, filepath.Join(dir, "map.ipynb"), mapCell)
	lab := startLab(t, dir)

	for query, expected := range map[string]int{"": http.StatusForbidden, lab.RawQuery: http.StatusOK} {
		response := testkit.Must(http.Get("http://" + lab.Host + "/api/contents?" + query))
		response.Body.Close()
		if response.StatusCode != expected {
			t.Errorf("with the query %q, the status is %d, expected %d", query, response.StatusCode, expected)
		}
	}
	if runtime.GOOS == "linux" {
		sockets, _ := os.ReadFile("/proc/net/tcp6") // absent without IPv6
		listening := regexp.MustCompile(fmt.Sprintf(`(\w+):%04X 0+:0000 0A`, testkit.Must(strconv.Atoi(lab.Port()))))
		found := listening.FindAllStringSubmatch(string(sockets)+string(testkit.Must(os.ReadFile("/proc/net/tcp"))), -1)
		if len(found) != 1 || !strings.EqualFold(found[0][1], "0100007F") {
			t.Errorf("the server listens on %v, expected only 127.0.0.1", found)
		}
	}

	tab := openBrowser(t)
	lab.Path += "/tree/map.ipynb"
	failOnError(t, chromedp.Do(tab, chromedp.Navigate(lab.String()), chromedp.WaitVisible(chromedp.CSS(".jp-CodeCell .cm-line + .cm-line"))))
	// Until the kernel is connected, key presses have no effect.
	const notStarted = `!/[*\d]/.test(document.querySelector(".jp-InputPrompt").innerText)`
	for testkit.Must(chromedp.Run(tab, chromedp.Evaluate[bool](notStarted))) {
		failOnError(t, chromedp.Do(tab,
			chromedp.Click(chromedp.CSS(".jp-CodeCell .cm-content")),
			chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift)),
			chromedp.Sleep(2*time.Second)))
	}
	width, err := chromedp.Run(tab, chromedp.Poll[int](`document.querySelector(".jp-OutputArea img")?.naturalWidth`, chromedp.WithPollingTimeout(time.Minute)))
	if err != nil || width < 300 {
		t.Errorf("the plot is %d pixels wide: %v", width, err)
	}
	// textContent includes the hidden outputs, and innerText does not.
	const visibleOutputAfterFailure = `[...document.querySelectorAll(".jp-OutputArea")]
		.find(area => area.textContent.split("exit status 1").length > 2)?.innerText`
	output, err := chromedp.Run(tab, chromedp.Poll[string](visibleOutputAfterFailure, chromedp.WithPollingTimeout(time.Minute)))
	if err != nil || !strings.Contains(output, "missing.txt") || strings.Count(output, "exit status 1") != 1 {
		t.Errorf("the failed cell shows %q, expected the error and one exit status: %v", output, err)
	}
}

// playCell trains an agent that needs no network, and plays one of its episodes.
const playCell = `%%
config := cell.Must(train.Default().WithPerfectMachine(envs.Keys))
config.Steps = 300_000
cell.Play(envs.Keys, cell.Train(envs.Keys, tabular.QRM, config).Select().BestEpisode())`

func TestLab_NewNotebook(t *testing.T) {
	t.Parallel() // most of its time is spent waiting for GoNB to connect to gopls
	lab, tab := startLab(t, t.TempDir()), openBrowser(t)
	perform := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		failOnError(t, chromedp.Do(tab, actions...))
	}
	pressWithShift := func(key string) { perform(chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierShift))) }
	insertText := func(text string) {
		testkit.Must(chromedp.Call(tab, input.InsertText, input.InsertTextParams{Text: text}))
	}
	waitForText := func(selector, text string) {
		t.Helper()
		waitUntil(tab, t, fmt.Sprintf(`[...document.querySelectorAll(%q)].some(element => element.innerText.includes(%q))`, selector, text))
	}

	perform(chromedp.Navigate(lab.String()), chromedp.Click(chromedp.CSS(`.jp-LauncherCard[data-category=Notebook][title^="Go (reward machines)"]`)))
	waitForText(".jp-Toolbar-kernelName", "Go (reward machines)")
	waitUntil(tab, t, `document.querySelector(".jp-Notebook-ExecutionIndicator:not([data-status=connecting], [data-status=initializing])")`)
	perform(chromedp.Click(chromedp.CSS(".jp-CodeCell .cm-content")))

	// The cell does not parse, and nothing has been imported or executed.
	insertText("%%\nselection := cell.Load(\"name\").Select()\ncell.Show(plots.Visits(selection.BestEp")
	// GoNB drops a reply that takes gopls over 8 s, which happens beside other tests. A later request is faster.
	const hasCompletion = `document.querySelector(".jp-Completer")?.innerText.includes("BestEpisode")`
	for range 3 {
		perform(chromedp.KeyEvent(kb.Tab))
		if pollUntil(tab, hasCompletion, 40*time.Second) == nil {
			break
		}
	}
	waitUntil(tab, t, hasCompletion)
	const readTimeout = `fetch("/lab/api/settings/@jupyterlab/completer-extension:manager")
		.then(response => response.json()).then(settings => settings.schema.properties.providerTimeout.default)`
	if timeout, err := chromedp.Run(tab, chromedp.Evaluate[int](readTimeout, chromedp.EvalAwaitPromise)); err != nil || timeout < 32_000 {
		t.Errorf("the completion timeout is %d ms, expected GoNB's 24 s to connect and 8 s to reply: %v", timeout, err)
	}
	perform(chromedp.KeyEvent(kb.Enter))
	waitForText(".cm-line", "selection.BestEpisode")
	insertText("(")
	pressWithShift(kb.Tab)
	waitForText(".jp-Tooltip", "selects the complete episode of highest return")

	perform(chromedp.KeyEvent(kb.Escape), chromedp.Click(chromedp.CSS(".jp-CodeCell .cm-line:last-child")), chromedp.KeyEvent(kb.End))
	insertText(")))\nplots.Heatmpa(nil, 0, 1)")
	pressWithShift(kb.Enter)
	waitForText(".jp-OutputArea", "undefined: plots.Heatmpa")

	perform(chromedp.Click(chromedp.CSS(".jp-CodeCell:not(:has(.jp-OutputArea-child)) .cm-content")))
	insertText(playCell)
	pressWithShift(kb.Enter)
	checkPlayer(tab, t)
}
