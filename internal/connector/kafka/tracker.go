package kafka

import (
	"context"
	"maps"
	"sync"
	"time"

	"stsql/internal/connector/kafka/client"
)

const (
	// commitTries is how often offsets are offered to a group, commitPause apart, if no newer ones come.
	commitTries = 10
	commitPause = time.Second
	// commitLinger is how long the connections are kept for newer ones.
	commitLinger = 30 * time.Second
)

// tracker has the offsets that are to be committed to the group. Only lag monitors read them.
type tracker struct {
	mutex   sync.Mutex
	readers map[string]*saved
	// least has the least offset among the readers, by partition.
	least map[int32]int64
	// sending is held while offsets are committed, so that older ones never overtake. Sent is the last that were.
	sending sync.Mutex
	sent    map[int32]int64
	// changed is nil unless a goroutine is committing.
	changed chan struct{}
}

// Track implements connector.Tracker.
func (s *Source) Track(reader string, text []byte) {
	position, err := parseSaved(text, s.config.Topic)
	if s.config.Group == "" || err != nil {
		return
	}
	t := &s.tracker
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.readers == nil {
		t.readers = map[string]*saved{}
	}
	if delete(t.readers, reader); position != nil {
		t.readers[reader] = position
	}
	least := leastOffsets(t.readers)
	if len(least) == 0 || maps.Equal(least, t.least) {
		return
	}
	if t.least = least; t.changed == nil {
		t.changed = make(chan struct{}, 1)
		go s.commit(t.changed)
		return
	}
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func leastOffsets(readers map[string]*saved) map[int32]int64 {
	least := map[int32]int64{}
	for _, position := range readers {
		for number, p := range position.Partitions {
			if offset, known := least[int32(number)]; !p.Skipped && (!known || p.Next < offset) {
				least[int32(number)] = p.Next
			}
		}
	}
	return least
}

// commit keeps the group up to date until the offsets have stood still for a while.
func (s *Source) commit(changed chan struct{}) {
	ctx, t := context.Background(), &s.tracker
	c, unusable := client.New(s.config)
	if unusable == nil {
		defer c.Close()
	}
	for try := 1; ; try++ {
		if unusable == nil && s.send(ctx, c) != nil && try < commitTries {
			sleep(ctx, s.Clock, commitPause, nil)
			continue
		}
		if try = 0; !sleep(ctx, s.Clock, commitLinger, changed) && t.retire() {
			return
		}
	}
}

func (s *Source) send(ctx context.Context, c *client.Client) error {
	t := &s.tracker
	t.sending.Lock()
	defer t.sending.Unlock()
	t.mutex.Lock()
	offsets := t.least
	t.mutex.Unlock()
	if maps.Equal(offsets, t.sent) {
		return nil
	}
	err := c.Commit(ctx, s.config.Group, s.config.Topic, offsets)
	if err == nil {
		t.sent = offsets
	}
	return err
}

// Flush implements connector.Flusher.
func (s *Source) Flush(ctx context.Context) {
	if s.config.Group == "" {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if c, err := client.New(s.config); err == nil {
			defer c.Close()
			_ = s.send(ctx, c) // only monitors read the offsets
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// retire reports whether the goroutine may end, since nothing has changed at the last moment.
func (t *tracker) retire() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.changed) > 0 {
		return false
	}
	t.changed = nil
	return true
}
