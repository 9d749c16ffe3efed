package tensorutil

import (
	"os"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/support/envutil"
)

// ResolveBackend returns backend, or GoMLX's Go backend if that is nil.
func ResolveBackend(backend compute.Backend) (compute.Backend, error) {
	if backend == nil {
		return goBackend()
	}
	return backend, nil
}

// goBackend runs each call on its caller's core. The networks are too small to
// gain from a second core, and the order of summation then never varies. The last
// two options save a copy of every weight, and keep each update in the CPU cache.
var goBackend = sync.OnceValues(func() (compute.Backend, error) {
	// By default the backend pins every call to the first core, where concurrent
	// runs would queue. Only this environment variable turns that off.
	if _, isSet := os.LookupEnv(envutil.GoBackendPinWorkers); !isSet {
		if err := os.Setenv(envutil.GoBackendPinWorkers, "false"); err != nil {
			return nil, err
		}
		defer func() { _ = os.Unsetenv(envutil.GoBackendPinWorkers) }()
	}
	return gobackend.New("no_probe,ops_sequential,intra_call_parallelism=1,activation_arena=false,creation_order")
})
