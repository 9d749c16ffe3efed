package runs

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Keep memoizes compute(ctx, input) in the store. compute should be a declared
// function, not a closure. The result is stored with encoding/gob, which drops
// unexported fields, so Keep refuses a type that has them.
func (s *Store) Keep[In, Out any](ctx context.Context, compute func(context.Context, In) (Out, error), input In) (Out, error) {
	var result Out
	resultType := reflect.TypeFor[Out]()
	if err := checkStorable(resultType, map[reflect.Type]bool{}); err != nil {
		return result, err
	}
	id, err := s.computeID(compute, input)
	if err != nil {
		return result, err
	}
	err = s.loadOrCompute(ctx, id,
		func(_ Entry, r io.Reader) error { return decodeResult(r, &result) },
		func() (err error) {
			result, err = compute(ctx, input)
			if err := cmp.Or(err, ctx.Err()); err != nil { // a cancelled computation may return a partial result
				return err
			}
			entry := Entry{ID: id, Kind: resultType.String(), Description: formatFunction(compute), Done: true}
			return s.writeEntry(entry, func(w io.Writer) error { return gob.NewEncoder(w).Encode(&result) })
		})
	if err != nil {
		return result, err
	}
	return result, s.assignName(id)
}

// checkStorable returns an error if encoding/gob would silently drop part of t.
func checkStorable(t reflect.Type, seen map[reflect.Type]bool) error {
	_, hasGobEncode := reflect.PointerTo(t).MethodByName("GobEncode")
	_, hasMarshalBinary := reflect.PointerTo(t).MethodByName("MarshalBinary")
	if seen[t] || hasGobEncode || hasMarshalBinary {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Map:
		return cmp.Or(checkStorable(t.Key(), seen), checkStorable(t.Elem(), seen))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return checkStorable(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if kind := field.Type.Kind(); !field.IsExported() || kind == reflect.Func || kind == reflect.Chan {
				return fmt.Errorf("a %v cannot be stored, since its field %s would be lost: use exported fields that hold data", t, field.Name)
			}
			if err := checkStorable(field.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

type learnInput struct {
	Learner lrm.Learner
	Problem lrm.Problem
}

// Learn memoizes learner.Learn(ctx, problem) in the store.
func (s *Store) Learn(ctx context.Context, learner lrm.Learner, problem lrm.Problem) (*lrm.Result, error) {
	return s.Keep(ctx, learnMachine, learnInput{learner, problem})
}

func learnMachine(ctx context.Context, input learnInput) (*lrm.Result, error) {
	return input.Learner.Learn(ctx, input.Problem)
}

// loadOrCompute calls load if the entry exists. Then, if the entry is missing,
// unfinished or outdated, it calls compute while it holds the entry's lock.
func (s *Store) loadOrCompute(ctx context.Context, id string, load func(Entry, io.Reader) error, compute func() error) error {
	tryLoad := func() (needsCompute bool, err error) {
		e, err := s.readEntry(id, load)
		isMissing := errors.Is(err, fs.ErrNotExist) && e.Format == 0 // otherwise the error is from load
		return isMissing || errors.Is(err, errOutdatedType) || err == nil && !e.Done, err
	}
	if e, err := s.readEntry(id, nil); err == nil && e.Done { // reading a finished entry needs no lock
		if needsCompute, err := tryLoad(); !needsCompute {
			return err
		}
	}
	lock, err := s.acquireLock(ctx, id)
	if err != nil {
		return err
	}
	defer lock.Close()
	if needsCompute, err := tryLoad(); !needsCompute {
		return err
	}
	return compute()
}

// assignName gives an entry the name of a view from [Store.Named].
func (s *Store) assignName(id string) error {
	if s.name == "" {
		return nil
	}
	return s.Rename(id, s.name)
}
