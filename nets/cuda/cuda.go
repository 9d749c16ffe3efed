// Package cuda runs the networks on an NVIDIA GPU. It needs NVIDIA's driver and
// cuBLAS at run time, and neither cgo nor the CUDA toolkit to build. It adds about
// 60 MB to a program, so no other package of the library imports it.
package cuda

import (
	"fmt"

	cudabackend "github.com/gomlx/compute-cuda"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/lrm-go/rewardmachines/nets"
)

// New returns a backend on the first visible GPU; CUDA_VISIBLE_DEVICES selects another.
// Matrix products use full float32 precision, so that results differ from the CPU's only by rounding.
func New() (nets.Backend, error) {
	backend, err := cudabackend.New("notf32")
	if err != nil {
		return nets.Backend{}, fmt.Errorf("no NVIDIA GPU or driver: %w", err)
	}
	// cuBLAS is loaded by the first matrix product, which would otherwise come after the warm-up.
	square := func(x *graph.Node) *graph.Node { return graph.MatMul(x, x) }
	if _, err := graph.CallOnce(backend, square, [][]float32{{1, 2}, {3, 4}}); err != nil {
		backend.Finalize()
		return nets.Backend{}, fmt.Errorf("the GPU is present, but cuBLAS is missing or does not work: %w", err)
	}
	return nets.Backend{Backend: backend}, nil
}
