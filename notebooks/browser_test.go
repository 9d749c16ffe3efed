//go:build kernel && unix

package notebooks

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// openBrowser returns a tab of Chrome or Chromium, which can reach only 127.0.0.1. If the test fails, it logs the page's text.
func openBrowser(t *testing.T) (tab context.Context) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1300, 1100), chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	browser, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(func() {
		if text, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText")); t.Failed() {
			t.Logf("the page text is: %.3000q, %v", text, err)
		}
		closeTab()
		closeBrowser()
		cancel()
	})
	return tab
}

// pollUntil returns an error unless a JavaScript expression becomes true within timeout.
func pollUntil(tab context.Context, condition string, timeout time.Duration) error {
	_, err := chromedp.Run(tab, chromedp.Poll[bool]("!!("+condition+")", chromedp.WithPollingInterval(100*time.Millisecond), chromedp.WithPollingTimeout(timeout)))
	return err
}

// waitUntil ends the test unless a JavaScript expression becomes true.
func waitUntil(tab context.Context, t *testing.T, condition string) {
	t.Helper()
	if err := pollUntil(tab, condition, 2*time.Minute); err != nil {
		t.Fatalf("waiting for %s: %v", condition, err)
	}
}

const playerRoot = `document.querySelector(".lrm-player")?.shadowRoot`

// A playerState is what the player shows.
type playerState struct {
	Step      int    `json:"step"`
	State     string `json:"state"`
	Highlight string `json:"highlight"` // the name and the position of the diagram's highlighted state
	Agent     string `json:"agent"`
	Values    string `json:"values"`
}

const readPlayerState = `(root => {
	const agent = root.querySelector("#agent"), highlight = root.querySelector("#highlight");
	return {
		step: Number(root.querySelector("#step").textContent),
		state: root.querySelector("#state").textContent,
		highlight: highlight.textContent.trim() + " " + highlight.getAttribute("transform"),
		agent: agent.getAttribute("cx") + "," + agent.getAttribute("cy"),
		values: root.querySelector("tbody").innerText,
	};
})(` + playerRoot + `)`

// checkPlayer moves the slider of the page's player, whose episode must change its machine state by
// the middle. It uses the mouse and the keyboard, and checks that each part of the player follows.
func checkPlayer(tab context.Context, t *testing.T) {
	t.Helper()
	waitUntil(tab, t, playerRoot)
	readState := func(actions ...chromedp.Action[chromedp.Void]) playerState {
		failOnError(t, chromedp.Do(tab, actions...))
		state := testkit.Must(chromedp.Run(tab, chromedp.Evaluate[playerState](readPlayerState)))
		if !strings.HasPrefix(state.Highlight, state.State+" translate(") {
			t.Errorf("the player shows %+v, expected its state to be highlighted", state)
		}
		return state
	}
	slider := chromedp.JSPath(fmt.Sprintf(`%s.querySelector("input")`, playerRoot))
	first, middle := readState(), readState(chromedp.Click(slider))
	if first.Step != 0 || middle.Step < 2 || middle.State == first.State || middle.Agent == first.Agent || middle.Values == first.Values {
		t.Errorf("the player shows %+v at first and %+v in the middle, expected every field to differ", first, middle)
	}
	if next := readState(chromedp.KeyEvent(kb.ArrowRight)); next.Step != middle.Step+1 {
		t.Errorf("the right arrow key moved from step %d to step %d", middle.Step, next.Step)
	}
}
