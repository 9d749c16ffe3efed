//go:build goexperiment.simd

package nets

// SIMD reports whether the program was built with GOEXPERIMENT=simd, which GoMLX's Go backend needs to be fast.
const SIMD = true
