package main

import (
	"encoding/json/v2"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/lrm-go/rewardmachines/notebooks/jupyter/internal/autoimport"
)

// A rewriter edits the notifications about files.
type rewriter struct {
	packages      autoimport.Packages
	libraryPrefix uri.URI
}

// documentParams are the parameters of the notifications that open, change and close a file.
type documentParams struct {
	TextDocument struct {
		URI        uri.URI `json:"uri"`
		LanguageID string  `json:"languageId,omitempty"`
		Version    int     `json:"version"`
		Text       string  `json:"text,omitempty"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Text string `json:"text"` // of the whole file
	} `json:"contentChanges,omitempty"`
}

// rewrite returns the message to send in place of notification, or nil to drop it.
func (r rewriter) rewrite(notification *jsonrpc2.Notification) (jsonrpc2.Message, error) {
	if !strings.HasPrefix(notification.Method(), "textDocument/did") {
		return notification, nil
	}
	var params documentParams
	if err := json.Unmarshal(notification.Params(), &params); err != nil {
		return nil, err
	}
	switch document := &params.TextDocument; {
	case strings.HasPrefix(string(document.URI), string(r.libraryPrefix)):
		return nil, nil
	case strings.HasSuffix(string(document.URI), "/main.go"):
		document.Text = r.packages.AddImports(document.Text)
		for i, change := range params.ContentChanges {
			params.ContentChanges[i].Text = r.packages.AddImports(change.Text)
		}
		return jsonrpc2.NewNotification(notification.Method(), params)
	}
	return notification, nil
}
