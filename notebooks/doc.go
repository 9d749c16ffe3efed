// Package notebooks holds the course: the .ipynb files in this directory, and the
// tests that use a real kernel and a real browser. Run those with "make test-kernel".
package notebooks
