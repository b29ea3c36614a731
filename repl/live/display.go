// Package live shows a running statement: its status, and an updating result as a table redrawn in place.
package live

import (
	"sync"
	"time"

	"stsql/internal/engine"
	"stsql/repl/screen"
)

const frameInterval = 100 * time.Millisecond

// Display keeps a screen's live area up to date until it is stopped. It is safe for concurrent use.
type Display struct {
	screen   *screen.Screen
	progress func() (engine.Progress, bool)

	mu      sync.Mutex
	status  status
	table   *Table
	timer   *time.Timer
	stopped bool
}

// Start begins to show a statement, which stays unseen if it ends soon. With no screen it shows nothing.
func Start(s *screen.Screen, progress func() (engine.Progress, bool)) *Display {
	d := &Display{screen: s, progress: progress, status: newStatus(time.Now()), stopped: s == nil}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stopped {
		d.timer = time.AfterFunc(frameInterval, d.draw)
	}
	return d
}

// Describe tells of the statement's result. The table, if not nil, is shown above the status.
func (d *Display) Describe(result engine.Result, table *Table) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.zone, d.status.continuous, d.table = result.Zone, result.Continuous, table
}

// SawRows notes that the query is not quiet.
func (d *Display) SawRows() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.lastOutput = time.Now()
}

// Stop clears the live area for good.
func (d *Display) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stopped {
		d.stopped = true
		d.timer.Stop()
		d.screen.Clear()
	}
}

func (d *Display) draw() {
	progress, known := d.progress()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopped {
		return
	}
	now := time.Now()
	width, height := d.screen.Size()
	var lines []string
	if known {
		lines = d.status.lines(d.screen, now, progress, width)
	}
	if d.table != nil {
		lines = append(d.table.frame(width, height-1-len(lines)), lines...)
	}
	d.screen.Show(lines)
	// A huge table or a slow terminal gets fewer frames, so that the query keeps most of the time.
	d.timer.Reset(max(frameInterval, 4*time.Since(now)))
}
