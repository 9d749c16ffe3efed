package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/lrm-go/rewardmachines/lrm/runs"
)

var runsCommand = command{
	name:     "runs",
	operands: "ACTION [ARGUMENT...]",
	description: `List, name, delete and share the results that notebooks and sweeps have stored.

  list                     list every entry, oldest first
  name ENTRY NAME          name an entry
  delete ENTRY...          delete entries
  export FILE [ENTRY...]   write entries to one file (default: all finished entries)
  import FILE              add the entries of an exported file

An ENTRY is a name, or a prefix of an ID.`,
	examples: []string{
		"lrm runs list",
		"lrm runs name 3fa9 cookie-baseline",
		"lrm runs export course.lrmruns",
		"lrm runs import course.lrmruns",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		openStore := defineStoreFlag(flags)
		asJSON := flags.Bool("json", false, "print the list as JSON")
		return func(ctx context.Context, c console, operands []string) error {
			store, err := openStore(c)
			if err != nil {
				return err
			}
			switch action, args := operands[0], operands[1:]; {
			case action == "list" && len(args) == 0:
				return listEntries(c, store, *asJSON)
			case action == "name" && len(args) == 2:
				return store.Rename(args[0], args[1])
			case action == "delete" && len(args) > 0:
				entries, err := findEntries(store, args)
				for _, entry := range entries {
					err = cmp.Or(err, store.Delete(entry.ID))
				}
				return err
			case action == "export" && len(args) > 0:
				return exportEntries(c, store, args[0], args[1:])
			case action == "import" && len(args) == 1:
				addedCount, err := store.Import(ctx, args[0])
				fmt.Fprintf(c.stderr, "entries added to %s: %d\n", store.Dir, addedCount)
				return err
			}
			return usageErrorf("give one of: list, name ENTRY NAME, delete ENTRY..., export FILE [ENTRY...], import FILE")
		}
	},
}

// defineStoreFlag declares -store, and returns a function that opens that store.
func defineStoreFlag(flags *flag.FlagSet) (openStore func(console) (*runs.Store, error)) {
	directory := flags.String("store", "", "the store's `directory` (default: $LRM_STORE, or lrm/runs in the user's cache directory)")
	return func(c console) (*runs.Store, error) {
		store, err := runs.Open(*directory)
		if err == nil {
			store.Notify = func(message string) { fmt.Fprintln(c.stderr, message) }
		}
		return store, err
	}
}

// listStoreFiles returns the files of the store's entries, which no output may overwrite.
func listStoreFiles(store *runs.Store) (files []fileArg, err error) {
	entries, err := store.List()
	for _, entry := range entries {
		directory := filepath.Join(store.Dir, entry.ID)
		children, _ := os.ReadDir(directory) // another process may have deleted the entry
		for _, child := range children {
			files = append(files, fileArg{"-store", filepath.Join(directory, child.Name())})
		}
	}
	return files, err
}

// findEntries returns the entries with these names or ID prefixes, or an error
// if any is missing. If namesOrIDs is empty, it returns all finished entries.
func findEntries(store *runs.Store, namesOrIDs []string) (entries []runs.Entry, err error) {
	if len(namesOrIDs) == 0 {
		entries, err = store.List()
		return slices.DeleteFunc(entries, func(entry runs.Entry) bool { return !entry.Done }), err
	}
	for _, nameOrID := range namesOrIDs {
		entry, err := store.Find(nameOrID)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func exportEntries(c console, store *runs.Store, path string, namesOrIDs []string) error {
	entries, findErr := findEntries(store, namesOrIDs)
	storeFiles, listErr := listStoreFiles(store)
	if err := cmp.Or(findErr, listErr, c.checkFiles(storeFiles, []fileArg{{"FILE", path}})); err != nil {
		return err
	}
	if err := store.Export(path, entries); err != nil {
		return err
	}
	fmt.Fprintf(c.stderr, "entries written to %s: %d\n", path, len(entries))
	return nil
}

func listEntries(c console, store *runs.Store, asJSON bool) error {
	entries, err := store.List()
	if err != nil {
		return err
	}
	if asJSON {
		return c.printJSON(entries)
	}
	fmt.Fprintf(c.stderr, "entries in %s: %d\n", store.Dir, len(entries))
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tNAME\tSAVED\tSIZE\tFORMAT\tSTATE\tDESCRIPTION")
	for _, e := range entries {
		state := "unfinished"
		if e.Problem != "" {
			state = "unreadable"
		} else if e.Done {
			state = "done"
		}
		fmt.Fprintf(table, "%.10s\t%s\t%s\t%d kB\t%d\t%s\t%s\n", e.ID, cmp.Or(e.Name, "-"),
			e.Saved.Local().Format("2006-01-02 15:04"), (e.Bytes+999)/1000, e.Format, state, cmp.Or(e.Problem, e.Description))
	}
	return table.Flush()
}
