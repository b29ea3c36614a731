package oracle

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"stsql/internal/clock"
	"stsql/internal/engine"
	"stsql/internal/vfs"
	"stsql/parser/ast"
)

// machine is an engine on a simulated disk.
type machine struct {
	*engine.Session
	settings settings
	disk     *vfs.Mem
	now      clock.Clock
	random   *rand.Rand
	// sets has the statements that a new process must be given again.
	sets []ast.Statement
}

func (m *machine) execute(ctx context.Context, statement ast.Statement) (*output, error) {
	out := &output{}
	return out, m.Execute(ctx, statement, out)
}

func (m *machine) query(ctx context.Context, sql string) ([][]string, error) {
	statements, err := parse(sql)
	if err != nil {
		return nil, err
	}
	out, err := m.execute(ctx, statements[0])
	return out.rows, err
}

// throughFaults makes a statement happen once, whatever befalls the disk meanwhile.
func (m *machine) throughFaults(ctx context.Context, statement ast.Statement) (*output, error) {
	if _, isSet := statement.(*ast.Set); isSet {
		m.sets = append(m.sets, statement)
	}
	if m.settings.faults == 0 || m.random.IntN(4) > 0 {
		return m.execute(ctx, statement)
	}
	if m.random.IntN(3) == 0 {
		return m.withFailedWrite(ctx, statement)
	}
	before, canTell := m.effect(ctx, statement)
	if disk := m.disk; canTell {
		m.failAt(func() error { disk.Crash(nil); return vfs.ErrCrashed })
	}
	out, failure := m.execute(ctx, statement)
	if failure != nil && !canTell {
		return nil, failure
	}
	if err := m.cutPower(ctx); err != nil {
		return nil, err
	}
	// A statement that has returned is never repeated, so the answers show if it is lost.
	if after, _ := m.effect(ctx, statement); failure != nil && after == before {
		return m.execute(ctx, statement)
	}
	return out, nil
}

// failAt has one of the disk's next few operations fail.
func (m *machine) failAt(fault func() error) {
	var left atomic.Int64
	left.Store(1 + m.random.Int64N(12))
	m.disk.Inject(func(vfs.Op) error {
		if left.Add(-1) == 0 {
			return fault()
		}
		return nil
	})
}

func (m *machine) withFailedWrite(ctx context.Context, statement ast.Statement) (*output, error) {
	m.failAt(func() error { return syscall.ENOSPC })
	out, err := m.execute(ctx, statement)
	if m.disk.Inject(nil); err != nil && strings.Contains(err.Error(), syscall.ENOSPC.Error()) { // so it has had no effect
		out, err = m.execute(ctx, statement)
	}
	return out, errors.Join(err, m.settle(ctx))
}

// effect returns a text that differs once a statement has happened, if there is one.
func (m *machine) effect(ctx context.Context, statement ast.Statement) (text string, canTell bool) {
	switch s := statement.(type) {
	case interface{ Head() *ast.Creation }:
		return fmt.Sprint(len(m.Objects())), true
	case *ast.Insert:
		if target := m.Definition(s.Target.Text); target != nil && len(target.PrimaryKey) == 0 {
			rows, err := m.query(ctx, "SELECT COUNT(*) FROM "+s.Target.Text)
			return fmt.Sprint(rows, err), true
		}
	}
	return "", false
}

// cutPower forgets some of what has not been synced, and starts again at another parallelism.
func (m *machine) cutPower(ctx context.Context) error {
	m.disk = m.disk.Crash(m.random)
	m.Close()
	m.settings.parallelism, m.now = 1+m.random.IntN(5), clock.NewManual(m.now.Now())
	session, err := m.settings.open(m.disk, m.now)
	if err != nil {
		return fmt.Errorf("after a power cut: %w", err)
	}
	m.Session = session
	for _, set := range m.sets {
		if _, err := m.execute(ctx, set); err != nil {
			return err
		}
	}
	return m.settle(ctx)
}

// settle waits until the jobs have got over a fault.
func (m *machine) settle(ctx context.Context) error {
	jobs, err := m.query(ctx, "SELECT name FROM sys.jobs WHERE state IN ('running', 'retrying')")
	for _, name := range slices.Concat(jobs...) {
		if _, err := m.query(ctx, "WAIT FOR JOB "+name); err != nil {
			return err
		}
	}
	return err
}
