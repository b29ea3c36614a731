package delay

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A reader is a process that prints records to a pipe.
type reader struct {
	name string
	cmd  *exec.Cmd
	// first and last are closed by those lines, and ended when the pipe is. Lines may be read after last.
	first, last, ended chan struct{}
	lines              []line
}

// A line is parsed only after the trial, so as to take no time from it.
type line struct {
	text    string
	arrived time.Duration
}

// startReader runs a program that should print count lines, and notes when each comes.
func startReader(ctx context.Context, start time.Time, count int, program string, args ...string) (*reader, error) {
	r := &reader{
		name: filepath.Base(program), cmd: exec.CommandContext(ctx, program, args...), lines: make([]line, 0, count),
		first: make(chan struct{}), last: make(chan struct{}), ended: make(chan struct{}),
	}
	r.cmd.Stderr = os.Stderr
	pipe, err := r.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			if r.lines = append(r.lines, line{lines.Text(), time.Since(start)}); len(r.lines) == 1 {
				close(r.first)
			}
			if len(r.lines) == count {
				close(r.last)
				return
			}
		}
		close(r.ended)
	}()
	return r, nil
}

func (r *reader) await(ctx context.Context, event chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-r.ended:
		return fmt.Errorf("%s ended after %d records", r.name, len(r.lines))
	case <-time.After(patience):
		return fmt.Errorf("%s has not printed all that was sent %s ago", r.name, patience)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *reader) stop() {
	_ = r.cmd.Process.Kill() // it may have exited already
	_ = r.cmd.Wait()         // and has been killed otherwise
}

// delaysOf checks that of count records each that passes the filter was printed once, and returns
// their delays but for those of the first skipped.
func delaysOf(lines []line, skipped, count int) (delays []time.Duration, err error) {
	copies := make([]int, count)
	for _, l := range lines {
		var r record
		if err := json.Unmarshal([]byte(l.text), &r); err != nil || r.ID < 0 || r.ID >= count {
			return nil, fmt.Errorf("printed %q, which was not sent", l.text)
		}
		if copies[r.ID]++; r.ID >= skipped && passes(r.ID) {
			delays = append(delays, l.arrived-r.Sent)
		}
	}
	for id, n := range copies {
		if passes(id) && n != 1 {
			return nil, fmt.Errorf("printed record %d %d times", id, n)
		}
	}
	return delays, nil
}
