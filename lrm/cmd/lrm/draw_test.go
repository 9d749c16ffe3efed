package main

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestDraw_EscapesLabels(t *testing.T) {
	s := newShell(t)
	const label = `<script>&"\钥`
	s.writeFile("special.csv", "label,x,y\n"+label+",0,0\nb,1,2\n")
	s.writeFile("special.json", `{"transitions": [{"from": 0, "label": "<script>&\"\\钥", "to": 1}]}`)
	for _, commandLine := range []string{"draw special.json -", "plot timeline -machine special.json special.csv -"} {
		var text strings.Builder
		decoder := xml.NewDecoder(strings.NewReader(s.mustRun(commandLine)))
		for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
			if err != nil {
				t.Fatal(err)
			}
			if data, ok := token.(xml.CharData); ok {
				text.Write(data)
			}
		}
		if !strings.Contains(text.String(), label) {
			t.Errorf("lrm %s shows %q", commandLine, strings.Fields(text.String()))
		}
	}
}
