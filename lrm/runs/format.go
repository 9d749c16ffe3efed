package runs

import (
	"archive/zip"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
)

// This file defines format 1 of a store. Its names are in users' files, so none may change.
//
//	STORE/.locks/ID      locked while a process works on the entry
//	STORE/ID/entry.zip   entry.json, a storedEntry; and result, a checkpoint of package train or a gob
//	STORE/ID/name        optional
//	STORE/ID/failure     optional: the error of the last attempt
//
// A bundle is a zip archive with a member ID/entry.zip for each entry, whose comment is the entry's name.

// FormatVersion is the version of the entries that this release writes.
const FormatVersion = 1

const (
	lockDirectory = ".locks"
	entryFile     = "entry.zip"
	nameFile      = "name"
	failureFile   = "failure"

	headerMember = "entry.json"
	resultMember = "result"

	// runKind is the [Entry.Kind] of a training run.
	runKind = "*train.Run"
)

type storedEntry struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Kind    string    `json:"kind"`
	About   string    `json:"about"`
	Done    bool      `json:"done"`
	Saved   time.Time `json:"saved"`
	Steps   int       `json:"steps,omitzero"`
	Seconds float64   `json:"seconds,omitzero"`
}

func encodeEntry(e Entry) storedEntry {
	return storedEntry{Format: e.Format, ID: e.ID, Kind: e.Kind, About: e.Description, Done: e.Done, Saved: e.Saved, Steps: e.Steps, Seconds: e.Seconds}
}

func (s storedEntry) decode() Entry {
	return Entry{Format: s.Format, ID: s.ID, Kind: s.Kind, Description: s.About, Done: s.Done, Saved: s.Saved, Steps: s.Steps, Seconds: s.Seconds}
}

// addedFields maps library types to the fields that earlier releases did not store, and whose zero values are correct for their results.
var addedFields = map[reflect.Type][]string{
	reflect.TypeFor[lrm.Result]():          {"Diagnosis"},
	reflect.TypeFor[lrm.RuleMachineSpec](): {"ReadsFirstLabel"},
	reflect.TypeFor[lrm.Trace]():           {"Class", "ObservationIDs"},
	reflect.TypeFor[lrm.Transition]():      {"Output", "Terminal"},
	reflect.TypeFor[lrm.TransitionStats](): {"TerminalCount"},
}

// formerFieldNames maps the fields of library types to the names under which earlier
// releases stored them in the results of [Store.Keep]. A result whose type has changed
// in any other way is recomputed, so a missing row costs time but gives no wrong value.
var formerFieldNames = map[reflect.Type]map[string]string{
	reflect.TypeFor[lrm.DefaultObjective](): {"StateLabelPenalty": "SituationPrice", "OutlierPenalty": "EscapePrice"},
	reflect.TypeFor[lrm.HeldOut]():          {"MispredictionCount": "Surprises"},
	reflect.TypeFor[lrm.Map]():              {"Objects": "Things"},
	reflect.TypeFor[lrm.RuleMachineSpec]():  {"TerminateOnNoMatch": "UnmatchedEnds"},
	reflect.TypeFor[lrm.TransitionStats]():  {"VisitCount": "Readings"},
}

// writeEntry replaces an entry, whose lock the caller holds.
func (s *Store) writeEntry(e Entry, writeResult func(io.Writer) error) error {
	e.Format, e.Saved = FormatVersion, time.Now()
	return s.replaceEntryFile(e.ID, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		return cmp.Or(
			writeMember(archive, &zip.FileHeader{Name: headerMember}, func(w io.Writer) error { return json.MarshalWrite(w, encodeEntry(e)) }),
			writeMember(archive, &zip.FileHeader{Name: resultMember}, writeResult),
			archive.Close())
	})
}

// readEntry reads an entry's header, and passes its result to readResult unless
// that is nil. For a missing entry the error is [fs.ErrNotExist].
func (s *Store) readEntry(id string, readResult func(Entry, io.Reader) error) (Entry, error) {
	file, err := os.Open(s.path(id, entryFile))
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Entry{}, err
	}
	var stored storedEntry
	archive, err := zip.NewReader(file, info.Size())
	if err == nil {
		err = readMember(archive, headerMember, func(r io.Reader) error { return json.UnmarshalRead(r, &stored) })
	}
	e := stored.decode()
	if err == nil && e.Format > FormatVersion {
		return e, fmt.Errorf("entry %s has format %d, and this release reads up to %d: upgrade to open it", id, e.Format, FormatVersion)
	}
	if err == nil && readResult != nil {
		// Verify the checksum first, so that corruption is never reported as an error of readResult.
		if err = readMember(archive, resultMember, discardAll); err == nil {
			return e, readMember(archive, resultMember, func(r io.Reader) error { return readResult(e, r) })
		}
	}
	if err != nil {
		// err is not wrapped: a missing member must not match fs.ErrNotExist.
		return e, fmt.Errorf(`entry %s in %s is corrupt (%s): remove it with "lrm runs delete %[1]s", and it will be recomputed`, id, s.Dir, err.Error())
	}
	return e, nil
}

// verifyEntry is readEntry that also verifies the checksum of the result.
func (s *Store) verifyEntry(id string) (Entry, error) {
	return s.readEntry(id, func(Entry, io.Reader) error { return nil })
}

func writeMember(archive *zip.Writer, header *zip.FileHeader, write func(io.Writer) error) error {
	member, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return write(member)
}

func readMember(archive *zip.Reader, name string, read func(io.Reader) error) error {
	member, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer member.Close()
	return read(member)
}

func discardAll(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}
