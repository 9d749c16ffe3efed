package cell

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
)

const (
	kernelPollInterval = 200 * time.Millisecond
	shutdownTimeout    = 5 * time.Second // what GoNB allows an interrupted cell, here to save its checkpoint
)

// Context returns a context that is cancelled when the cell is interrupted or its kernel exits.
func Context() context.Context { return cellContext() }

var cellContext = sync.OnceValue(func() context.Context {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	go func() {
		for kernelPID := os.Getppid(); !gonbui.IsNotebook || os.Getppid() == kernelPID; {
			time.Sleep(kernelPollInterval)
		}
		cancel()
		time.Sleep(shutdownTimeout)
		os.Exit(1)
	}()
	return ctx
})
