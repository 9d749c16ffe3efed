// Gopls is the language server that the notebooks' kernel starts for Tab and Shift+Tab. It is a proxy for the real one.
//
//	gopls -listen 'unix;SOCKET'
//
// It differs from a direct connection in three ways:
//
//   - The kernel sends a cell that does not parse, such as one that ends with
//     "plots.Heatmap(", without any imports. The proxy adds those of the library.
//   - The kernel opens every file of the library, which would make gopls analyse them
//     all before it replies. The proxy drops those messages, and gopls reads the files from disk.
//   - The kernel connects after 12 s, and then allows 8 s for each reply. The proxy
//     initializes gopls at once, so that it loads the library in the meantime.
package main

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/lrm-go/rewardmachines/notebooks/jupyter/internal/autoimport"
)

// connectTimeout ends the proxy if the kernel is killed before it connects.
const connectTimeout = time.Minute

func main() {
	if err := serve(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serve relays one connection. The real gopls exits when its input is closed, so it never outlives the proxy.
func serve(ctx context.Context, arguments []string) error {
	if len(arguments) != 2 || arguments[0] != "-listen" {
		return errors.New("usage: gopls -listen 'unix;SOCKET'")
	}
	root := os.Getenv(autoimport.RootVariable)
	packages, err := autoimport.FindPackages(root)
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", strings.TrimPrefix(arguments[1], "unix;"))
	if err != nil {
		return err
	}
	defer listener.Close()
	timeout := time.AfterFunc(connectTimeout, func() { os.Exit(1) })
	gopls, err := startGopls(filepath.Join(root, ".jupyter", "gopls", "gopls"))
	if err != nil {
		return err
	}
	waitForWorkspace(root)
	capabilities, err := initialize(ctx, gopls)
	if err != nil {
		return err
	}
	connection, err := listener.Accept()
	if err != nil {
		return err
	}
	timeout.Stop()
	kernel := jsonrpc2.NewStream(connection)
	if err := replyToInitialize(ctx, kernel, capabilities); err != nil {
		return err
	}
	errs := make(chan error, 2)
	go func() { errs <- relay(ctx, kernel, gopls, rewriter{packages, uri.File(root) + "/"}.rewrite) }()
	go func() { errs <- relay(ctx, gopls, kernel, nil) }()
	return <-errs
}

// startGopls starts the program at path, and returns a stream over its standard input and output.
func startGopls(path string) (jsonrpc2.Stream, error) {
	gopls := exec.Command(path)
	input, inputErr := gopls.StdinPipe()
	output, outputErr := gopls.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	return jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{output, input}), gopls.Start()
}

// waitForWorkspace returns once the kernel has pointed the go.mod of the working directory at
// the library, which is the last step of its set-up. It gives up before the kernel connects.
func waitForWorkspace(root string) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if text, _ := os.ReadFile("go.mod"); strings.Contains(string(text), root) {
			return
		}
	}
}

// initialize performs the protocol's handshake for the working directory, and returns the result of its call.
func initialize(ctx context.Context, gopls jsonrpc2.Stream) (result jsontext.Value, err error) {
	directory, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	call, callErr := jsonrpc2.NewCall(jsonrpc2.NewStringID("proxy"), "initialize", map[string]any{
		"workspaceFolders": []any{map[string]any{"uri": uri.File(directory), "name": filepath.Base(directory)}},
		// A deep completion has several names, such as LastEpisode().BestEpisode for BestEp.
		"initializationOptions": map[string]any{"deepCompletion": false},
	})
	notification, notificationErr := jsonrpc2.NewNotification("initialized", struct{}{})
	if err := errors.Join(callErr, notificationErr); err != nil {
		return nil, err
	}
	if _, err := gopls.Write(ctx, call); err != nil {
		return nil, err
	}
	response, err := readUntil[*jsonrpc2.Response](ctx, gopls)
	if err != nil {
		return nil, err
	}
	_, err = gopls.Write(ctx, notification)
	return response.Result(), errors.Join(response.Err(), err)
}

// replyToInitialize performs the server's side of the handshake.
func replyToInitialize(ctx context.Context, kernel jsonrpc2.Stream, result jsontext.Value) error {
	call, err := readUntil[*jsonrpc2.Call](ctx, kernel)
	if err != nil {
		return err
	}
	response, err := jsonrpc2.NewResponse(call.ID(), result, nil)
	if err != nil {
		return err
	}
	if _, err := kernel.Write(ctx, response); err != nil {
		return err
	}
	_, err = readUntil[*jsonrpc2.Notification](ctx, kernel)
	return err
}

// readUntil returns the next message of type M, and discards those before it.
func readUntil[M jsonrpc2.Message](ctx context.Context, stream jsonrpc2.Stream) (M, error) {
	for {
		message, _, err := stream.Read(ctx)
		if found, ok := message.(M); ok || err != nil {
			return found, err
		}
	}
}

// relay copies messages from source to target until either fails. Unless rewrite is nil, it applies it to each notification.
func relay(ctx context.Context, source, target jsonrpc2.Stream, rewrite func(*jsonrpc2.Notification) (jsonrpc2.Message, error)) error {
	for {
		message, _, err := source.Read(ctx)
		if notification, ok := message.(*jsonrpc2.Notification); ok && rewrite != nil {
			message, err = rewrite(notification)
		}
		if err == nil && message != nil {
			_, err = target.Write(ctx, message)
		}
		if err != nil {
			return err
		}
	}
}
