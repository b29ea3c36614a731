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
	// muted is true while operators are being given their saved state. Nothing passes then.
	muted *bool
	// journal, if set, records the rows of this input, whose number is port.
	journal *journal
	port    int
	frame   []byte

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
	m := &meter{Operator: op, muted: &j.replaying, watermark: operator.Start, diagnoses: j.Diagnoses, zone: j.Zone}
	m.holder, _ = op.(operator.Holder)
	return m
}

func (m *meter) Push(b *column.Batch) error {
	if *m.muted {
		return nil
	}
	if m.journal != nil {
		if err := m.journal.record(m.port, b, &m.frame); err != nil {
			return err
		}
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
	if *m.muted {
		return nil
	}
	watermark = max(watermark, m.watermark) // a query that has been replaced may have a longer lag
	if m.diagnoses && m.holder != nil {
		m.peak = m.peak.Max(m.holder.Size())
	}
	began := time.Now()
	err := m.Operator.Advance(watermark)
	m.watermark, m.elapsed = watermark, m.elapsed+time.Since(began)
	return err
}
