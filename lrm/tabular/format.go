package tabular

import "encoding/gob"

// storedTable is part of saved agents. Gob matches fields by name, so a field may be added, but never renamed or retyped.
type storedTable struct{ Entries []float32 }

func (t *table) Save(to *gob.Encoder) error { return to.Encode(storedTable{Entries: t.entries}) }

func (t *table) Load(from *gob.Decoder) error {
	var stored storedTable
	err := from.Decode(&stored)
	t.entries = stored.Entries
	return err
}
