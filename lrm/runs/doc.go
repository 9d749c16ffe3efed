// Package runs is a persistent cache of finished and interrupted computations.
//
//	store, err := runs.Open(dir)
//	store.Source = "." // the directory of this program's main package
//	run, err := store.Train(ctx, envs.Cookie, nets.DQRM, train.Default(), nil)
//
// An entry's key is a hash of its inputs and of the code that computes it: the
// packages that the inputs' types and functions come from, with all that those
// import, and the declarations of package main that they use. A change to any
// of these gives a new entry. A change to other code, or to a comment, does not.
//
// Some code cannot be identified: a closure, whose captured variables are hidden,
// and a function that uses a mutable variable or reads anything but a [File] in its
// input. Its result is recomputed on every call, unless [Store.Named] sets a cache key.
//
// Entries are written by atomic rename, and have a checksum and a format
// version. Any number of processes can share a store. If two request the same
// entry, one computes it and the other waits.
package runs
