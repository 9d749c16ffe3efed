// Package canvas holds the drawing primitives that plots and diagram share: colours, shapes and text.
package canvas
