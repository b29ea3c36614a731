package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// stepSort sorts the rows of each step among themselves. That puts rows which were sent
// to several partitions back in order, with no need of a watermark.
type stepSort struct {
	sort   *sort
	waits  func() bool
	passed int64
}

// NewStepSort returns that operator. As long as waits says that rows of the step are still to come, it emits none.
// So it holds nothing when state is saved.
func NewStepSort(out operator.Emitter, spec Spec, waits func() bool) operator.Operator {
	return &stepSort{sort: NewSort(out, spec).(*sort), waits: waits, passed: operator.Start}
}

func (s *stepSort) Push(b *column.Batch) error { return s.sort.Push(b) }

func (s *stepSort) Advance(watermark int64) error {
	if !s.waits() {
		if err := s.sort.release(operator.End); err != nil {
			return err
		}
		s.passed = watermark
	}
	return s.sort.Next.Advance(s.passed)
}
