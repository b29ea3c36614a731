package kafka

import (
	"cmp"
	"context"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/diag"
)

const (
	// quietFailures is how many failures in a row are not reported: a change of leader causes some.
	quietFailures = 2
	// patience is how long failures may last, unless they are passing and the scan follows.
	patience = 8 * time.Second

	firstBackOff = 50 * time.Millisecond
	lastBackOff  = 2 * time.Second
	// lookInterval is how often new partitions are looked for.
	lookInterval = 5 * time.Second
)

// setBack notes a failure, and takes the partition from its fetcher until its leader has been looked up.
func (s *scan) setBack(p *partition, err error) {
	now := s.clock.Now()
	if p.trouble.count++; p.trouble.count == 1 {
		p.trouble.since = now
	}
	p.trouble.last = err
	p.moveTo(nil)
	isHopeless := p.trouble.count > quietFailures && now.Sub(p.trouble.since) >= patience
	if c := p.cursor; c != nil && c.fetched.Offset < c.end && isHopeless && (!s.request.Follow || !diag.IsPassing(err)) {
		e := diag.From(err)
		e.Message = p.name + ": " + e.Message
		c.err = cmp.Or[error](c.err, e)
	}
	p.notify()
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

// trackLeaders looks at the topic after each failure, with back-off, and otherwise from time to time.
func (s *scan) trackLeaders() {
	for {
		sleep(s.ctx, s.clock, lookInterval, s.stale)
		sleep(s.ctx, s.clock, s.backOff(), nil)
		if s.ctx.Err() != nil {
			return
		}
		s.lookForLeaders()
	}
}

// backOff goes by the partition that has failed least, so that one which stays down does not delay the others.
func (s *scan) backOff() time.Duration {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	least := 0
	for _, p := range s.partitions {
		if p.fetcher == nil && (least == 0 || p.trouble.count < least) {
			least = p.trouble.count
		}
	}
	if least <= 1 {
		return 0
	}
	return min(firstBackOff<<min(least-2, 10), lastBackOff)
}

func (s *scan) lookForLeaders() {
	topic, err := s.client.Topic(s.ctx, s.config.Topic)
	replaced := s.checkTopic(topic.ID)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for number, p := range s.partitions {
		switch {
		case replaced != nil:
			s.setBack(p, replaced) // also if its fetches succeed, as those by name do
		case err == nil && number < len(topic.Leaders) && topic.Leaders[number].Address != "":
			s.assign(p, topic.Leaders[number])
		case p.fetcher == nil:
			s.setBack(p, cmp.Or(err, client.NoLeader(s.config.Topic, p.number)))
		}
	}
	s.work.Broadcast()
	if s.request.Follow && len(topic.Leaders) > s.listed && s.request.Wake != nil {
		s.request.Wake()
	}
}

// sleep returns after d, or before that if ctx ends or there is a signal.
func sleep(ctx context.Context, c clock.Clock, d time.Duration, signal <-chan struct{}) (signalled bool) {
	if d <= 0 {
		return false
	}
	due := make(chan struct{})
	defer c.At(c.Now().Add(d), func() { close(due) })()
	select {
	case <-due:
	case <-ctx.Done():
	case <-signal:
		return true
	}
	return false
}
