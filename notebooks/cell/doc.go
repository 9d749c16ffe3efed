// Package cell connects the library to a notebook's cells: it displays plots and
// tables, ends the cell on an error, and caches long computations in the store.
//
// Each cell runs as a new process, so declarations persist between cells and
// values do not. Declare a function for each result, and call it where it is needed:
//
//	func run() *train.Run { return cell.Train(envs.Cookie, nets.DQRM, train.Default()) }
//
// The first call trains, with a live learning curve. Later calls read the store.
package cell
