package exec

import (
	"time"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// meter stands before one input of an operator and measures it.
type meter struct {
	operator.Operator
	holder operator.Holder // nil if the operator keeps nothing
	// muted drops rows. It is set while a new operator is brought up to a saved watermark.
	muted bool

	rows int64
	// elapsed includes the time of the operators that follow.
	elapsed   time.Duration
	watermark int64

	// The rest is used only if the job diagnoses.
	diagnoses bool
	peak      stats.Size
	keys      []int
	sample    stats.KeySample
	zone      *time.Location
}

func (j *Job) newMeter(op operator.Operator) *meter {
	m := &meter{Operator: op, watermark: operator.Start, diagnoses: j.Diagnoses, zone: j.Zone}
	m.holder, _ = op.(operator.Holder)
	return m
}

func (m *meter) Push(b *column.Batch) error {
	if m.muted {
		return nil
	}
	if m.rows += int64(b.Rows); m.diagnoses && len(m.keys) > 0 {
		m.sample.Add(b, m.keys, m.zone)
	}
	began := time.Now()
	err := m.Operator.Push(b)
	m.elapsed += time.Since(began)
	return err
}

func (m *meter) Advance(watermark int64) error {
	if m.diagnoses && m.holder != nil {
		size := m.holder.Size()
		m.peak = stats.Size{Rows: max(m.peak.Rows, size.Rows), Bytes: max(m.peak.Bytes, size.Bytes)}
	}
	began := time.Now()
	err := m.Operator.Advance(watermark)
	m.watermark, m.elapsed = watermark, m.elapsed+time.Since(began)
	return err
}
