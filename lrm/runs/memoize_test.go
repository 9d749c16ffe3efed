package runs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var duplicateCallCount atomic.Int64

func duplicateInt(_ context.Context, n int) ([]int, error) {
	duplicateCallCount.Add(1)
	return []int{n, n}, nil
}

func TestKeep_ConcurrentCallersComputeOnce(t *testing.T) {
	s, initialCount := openTestStore(t), duplicateCallCount.Load()
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			if actual, err := s.Keep(t.Context(), duplicateInt, i%2); err != nil || !slices.Equal(actual, []int{i % 2, i % 2}) {
				t.Errorf("got %v, %v", actual, err)
			}
		})
	}
	callers.Wait()
	if callCount := duplicateCallCount.Load() - initialCount; callCount != 2 {
		t.Errorf("two inputs were computed %d times", callCount)
	}
}

func TestKeep_RefusesUnexportedFields(t *testing.T) {
	type result struct{ Exported, unexported int }
	_, err := openTestStore(t).Keep(t.Context(), func(context.Context, int) ([]result, error) { return []result{{1, 2}}, nil }, 0)
	assertErrorContains(t, err, "field unexported")
}

func TestKeep_CancelledResultIsNotStored(t *testing.T) {
	s := openTestStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Keep(ctx, duplicateInt, 1); !errors.Is(err, context.Canceled) || len(testkit.Must(s.List())) > 0 {
		t.Errorf("got %v and the entries %v", err, testkit.Must(s.List()))
	}
}

func TestKeep_RecomputesResultOfOutdatedType(t *testing.T) {
	type formerResult struct{ Kept, Former int }
	type result struct{ Kept, Renamed int }
	s, callCount := openTestStore(t).Named("v1"), 0
	compute := func(context.Context, int) (result, error) { callCount++; return result{1, 2}, nil }
	entry := Entry{ID: testkit.Must(s.computeID(compute, 0)), Done: true}
	testkit.Must(0, s.writeEntry(entry, writeBytes(encodeGob(formerResult{1, 2}))))
	for range 2 {
		if actual := testkit.Must(s.Keep(t.Context(), compute, 0)); actual != (result{1, 2}) || callCount != 1 {
			t.Errorf("got %+v after %d calls", actual, callCount)
		}
	}
}
