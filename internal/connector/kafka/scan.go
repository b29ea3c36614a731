package kafka

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
)

// scan is the listing of one request, and all that its splits share.
type scan struct {
	config   *config.Config
	clock    clock.Clock
	request  connector.Request
	client   *client.Client
	decoding *decoding
	// topicID is that of the topic which the offsets belong to.
	topicID client.TopicID
	// The rows that the query's filter may let through.
	partitionRange, offsetRange, timeRange connector.Range

	// ctx ends the goroutines, which running counts.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// stale tells the search for leaders that a partition needs one.
	stale chan struct{}

	// mutex guards what follows, and all that changes in partitions, cursors and fetchers.
	mutex sync.Mutex
	// work is signalled when there may be something new to fetch.
	work       sync.Cond
	partitions []*partition // by number
	listed     int          // how many of them Splits has looked at
	fetchers   map[string]*fetcher
}

var _ connector.Saver = (*scan)(nil)

// List finds the partitions, and the offsets between which each is to be read.
func (s *Source) List(request connector.Request) (connector.Listing, error) {
	request.Zone = cmp.Or(request.Zone, time.UTC)
	declared := s.declared()
	within := func(name string) connector.Range {
		if r, ok := request.Ranges[name]; ok && !declared.stores(name) && !declared.isTable {
			return r
		}
		return connector.Range{Low: math.MinInt64, High: math.MaxInt64}
	}
	sc := &scan{
		config: s.config, clock: s.Clock, request: request, stale: make(chan struct{}, 1), fetchers: map[string]*fetcher{},
		partitionRange: within(partitionField.Name), offsetRange: within(offsetField.Name), timeRange: within(timestampField.Name),
	}
	sc.work.L = &sc.mutex
	saved, err := parseSaved(request.Resume, s.config.Topic)
	if err != nil {
		return nil, err
	}
	if sc.decoding, err = newDecoding(s.config, declared, request); err != nil {
		return nil, err
	}
	if sc.client, err = client.New(s.config); err != nil {
		return nil, err
	}
	sc.ctx, sc.cancel = context.WithCancel(context.Background())
	if err := sc.begin(saved); err != nil {
		sc.Close()
		return nil, err
	}
	sc.running.Go(sc.trackLeaders)
	return sc, nil
}

// begin makes the first partitions.
func (s *scan) begin(saved *saved) error {
	start := s.config.Start
	if saved != nil {
		start = config.Start{} // for the partitions that have been added since
		s.topicID = client.TopicID(saved.TopicID)
	}
	id, found, err := s.survey(start)
	if err != nil {
		return err
	}
	s.topicID = id
	if saved != nil && len(saved.Partitions) > len(found) {
		return diag.Errorf("the topic '%s' has %s, but had %d when it was last read", s.config.Topic, diag.Count(len(found), "partition"), len(saved.Partitions)).
			Hintf("it must have been deleted and created again; " + startAfresh)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.update(found)
	if saved != nil {
		s.restore(saved)
	}
	return nil
}

// survey looks at all partitions. One that is new to the scan would be read from start.
func (s *scan) survey(start config.Start) (client.TopicID, []extent, error) {
	from, _ := start.Instant(s.clock.Now(), s.request.Zone)
	id, found, err := survey(s.ctx, s.client, s.config.Topic, start.Latest, max(from, s.timeRange.Low))
	if err = cmp.Or(s.checkTopic(id), err); err != nil {
		return id, nil, err
	}
	return id, found, nil
}

// update takes note of a survey.
func (s *scan) update(found []extent) {
	for number, e := range found {
		if number == len(s.partitions) {
			s.partitions = append(s.partitions, s.newPartition(int32(number), e))
		}
		p := s.partitions[number]
		p.stable = max(p.stable, e.stable)
		s.assign(p, e.leader)
		p.notify()
	}
	s.work.Broadcast()
}

// Splits implements connector.Listing. A scan that follows also learns where each partition ends now.
func (s *scan) Splits() (splits []connector.Split, more bool, err error) {
	var found []extent
	if s.request.Follow {
		_, found, err = s.survey(config.Start{})
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.update(found); err != nil {
		// None may claim to be at its end until a broker has said so again.
		for _, p := range s.partitions {
			s.setBack(p, err)
		}
	}
	for _, p := range s.partitions[s.listed:] {
		if s.wants(p) {
			splits = append(splits, p)
		}
	}
	s.listed = len(s.partitions)
	return splits, s.request.Follow && int64(s.listed) <= s.partitionRange.High, nil
}

// wants reports whether the query has a use for any row of a partition.
func (s *scan) wants(p *partition) bool {
	return s.partitionRange.Low <= int64(p.number) && int64(p.number) <= s.partitionRange.High
}

// Close implements connector.Listing.
func (s *scan) Close() {
	s.mutex.Lock()
	s.cancel()
	s.work.Broadcast()
	s.mutex.Unlock()
	s.running.Wait()
	if s.client.Close(); s.decoding.schemas != nil {
		s.decoding.schemas.Close()
	}
}
