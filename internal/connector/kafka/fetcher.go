package kafka

import (
	"cmp"
	"errors"
	"time"

	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/diag"
)

const (
	// scanBytes bounds what a scan has fetched and not handed out, but for one batch of each partition.
	scanBytes = 32 << 20

	longPoll  = 500 * time.Millisecond
	shortPoll = 10 * time.Millisecond
)

// fetchBytes is the most that is fetched for a partition at once, which is done when it has less than that.
func (s *scan) fetchBytes() int { return min(scanBytes/2/len(s.partitions), 2<<20) }

// fetcher fetches for all partitions that one broker leads, in two lanes. One keeps a long poll waiting
// for those that are at their end. That cannot be called back, so the other serves those that have
// a backlog, and those that have reached their end since the poll was sent.
type fetcher struct {
	scan    *scan
	address string
	polling bool
	// turn varies which partition comes first in a request: only that one is sure to get a large batch.
	turn int
}

// claim is a cursor that is part of a request.
type claim struct {
	cursor *cursor
	from   batch.Position
	term   int
	// stable is the end that was known before the request.
	stable int64
}

// holds reports whether the answer is still the one that the cursor needs.
func (c claim) holds() bool {
	p := c.cursor.partition
	return p.cursor == c.cursor && p.term == c.term && c.cursor.fetched == c.from
}

// assign has a partition fetched from a broker.
func (s *scan) assign(p *partition, leader client.Leader) {
	f := s.fetchers[leader.Address]
	if f == nil && s.ctx.Err() == nil {
		f = &fetcher{scan: s, address: leader.Address}
		s.fetchers[leader.Address] = f
		s.running.Go(func() { f.run(shortPoll) })
		s.running.Go(func() { f.run(longPoll) })
	}
	p.leaderEpoch = leader.Epoch
	p.moveTo(f)
}

func (p *partition) moveTo(f *fetcher) {
	if p.fetcher == f {
		return
	}
	if p.fetcher, p.term = f, p.term+1; p.cursor != nil {
		p.cursor.polled = false
	}
}

// run is one lane. It holds the scan's mutex except while it waits.
func (f *fetcher) run(wait time.Duration) {
	s, isLong := f.scan, wait == longPoll
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.ctx.Err() == nil {
		claims := f.claim(isLong)
		if len(claims) == 0 {
			s.work.Wait()
			continue
		}
		request := client.Fetch{Topic: s.config.Topic, TopicID: s.topicID, PartitionBytes: s.fetchBytes(), Wait: wait}
		for _, c := range claims {
			p := c.cursor.partition
			request.From = append(request.From, client.Place{Partition: p.number, Position: c.from, LeaderEpoch: p.leaderEpoch})
		}
		s.mutex.Unlock()
		answers, err := f.fetch(request)
		s.mutex.Lock()
		for _, c := range claims {
			if isLong {
				c.cursor.polled, f.polling = false, false
			}
			if answer, ok := answers[c.cursor.partition.number]; c.holds() && (ok || err != nil) {
				answer.Err = cmp.Or(err, answer.Err, s.checkEnd(c, answer))
				s.deliver(c.cursor, answer)
			}
		}
		s.work.Broadcast()
	}
}

// claim picks the cursors for a lane's next request.
func (f *fetcher) claim(isLong bool) (claims []claim) {
	partitions := f.scan.partitions
	for i := range partitions {
		p := partitions[(f.turn+i)%len(partitions)]
		c := p.cursor
		if p.fetcher != f || c == nil || c.polled || !c.isHungry() {
			continue
		}
		if isLong && c.isAtEnd() || !isLong && (f.polling || !c.isAtEnd()) {
			c.polled = isLong
			claims = append(claims, claim{c, c.fetched, p.term, p.stable})
		}
	}
	if len(claims) > 0 {
		f.polling, f.turn = f.polling || isLong, int(claims[0].cursor.partition.number)+1
	}
	return claims
}

func (f *fetcher) fetch(request client.Fetch) (answers map[int32]client.Fetched, err error) {
	defer diag.Recover(&err)
	answers, err = f.scan.client.Fetch(f.scan.ctx, f.address, request)
	for number, answer := range answers {
		if errors.Is(answer.Err, client.ErrOutOfRange) {
			answer.Err = f.scan.explainRange(number, answer.Next.Offset)
		} else if truncated, ok := errors.AsType[client.TruncatedError](answer.Err); ok {
			answer.Err = f.scan.explainTruncation(number, answer.Next.Offset, truncated)
		}
		answers[number] = answer
	}
	if d := f.scan.decoding; d.schemas != nil {
		d.fetchSchemas(f.scan.ctx, request.From, answers)
	}
	return answers, err
}

// deliver gives a cursor the answer to its request.
func (s *scan) deliver(c *cursor, answer client.Fetched) {
	p := c.partition
	if answer.Err == nil || answer.Next.Offset > c.fetched.Offset {
		// What is wrong after some good batches will be met again.
		p.stable, p.written, p.trouble = max(p.stable, answer.Stable, answer.Next.Offset), answer.Written, trouble{}
		c.add(answer)
	} else if gone, ok := errors.AsType[goneError](answer.Err); ok {
		c.err = gone.error
	} else {
		s.setBack(p, answer.Err)
	}
	p.notify()
}
