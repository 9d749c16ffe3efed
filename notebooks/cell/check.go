package cell

import (
	"fmt"
	"os"
)

// hideRepeatedExitStatus is an invisible output with a style sheet. A cell fails
// only if it exits with a nonzero status, which GoNB reports twice: on stderr,
// and then as an error output. The rule hides that error output in this cell.
const hideRepeatedExitStatus = `<style class="lrm-check-failed">
.jp-OutputArea-child:has(.lrm-check-failed),
.jp-OutputArea-child:has(.lrm-check-failed) ~ :has([data-mime-type$=stderr]) + :has([data-mime-type$=stderr]) { display: none }
</style>`

// Check prints err and ends the cell, unless err is nil.
func Check(err error) {
	if err != nil {
		showHTML(hideRepeatedExitStatus)
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// Must returns value after calling [Check] on err.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
