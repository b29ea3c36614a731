package kafka

import (
	"cmp"
	"encoding/base64"
	"encoding/json"

	"stsql/internal/connector"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/diag"
)

// savedVersion 1 has no topic ID and no epochs.
const savedVersion = 2

// saved is how far a scan has come. It is a stored format.
type saved struct {
	Version int     `json:"version"`
	Topic   string  `json:"topic"`
	TopicID savedID `json:"topic_id,omitzero"`
	// Partitions is by number. Those that it lacks have been added since.
	Partitions []savedPartition `json:"partitions"`
}

type savedPartition struct {
	Origin int64 `json:"origin"`
	Next   int64 `json:"next"`
	// Epoch is that of the batch before Next, if one has been read.
	Epoch *int32 `json:"epoch,omitempty"`
	// End is set if the scan does not follow.
	End *int64 `json:"end,omitempty"`
	// Skipped says that the query reads nothing of the partition.
	Skipped bool `json:"skipped,omitempty"`
}

// savedID is a topic's ID, spelled as Kafka's tools show it.
type savedID client.TopicID

func (id savedID) MarshalText() ([]byte, error) {
	return base64.RawURLEncoding.AppendEncode(nil, id[:]), nil
}

func (id *savedID) UnmarshalText(text []byte) error {
	decoded, err := base64.RawURLEncoding.AppendDecode(nil, text)
	copy(id[:], decoded)
	return err
}

// parseSaved returns nil for nil.
func parseSaved(text []byte, topic string) (*saved, error) {
	if text == nil {
		return nil, nil
	}
	var s saved
	switch err := json.Unmarshal(text, &s); {
	case s.Version > savedVersion:
		return nil, diag.Errorf("the offsets of the topic '%s' are stored in version %d, and this stsql reads up to version %d", topic, s.Version, savedVersion).
			Hintf("use a newer stsql")
	case err != nil || s.Version < 1 || s.Topic == "":
		return nil, diag.Errorf("the stored position is not that of a Kafka topic").Hintf(startAfresh)
	case s.Topic != topic:
		return nil, diag.Errorf("the stored offsets are those of the topic '%s', not '%s'", s.Topic, topic).Hintf(startAfresh)
	}
	return &s, nil
}

// SavedOffsets returns, by partition, where a scan of a topic has begun and where it would go on.
func SavedOffsets(listing []byte, topic string) (origins, next []int64, err error) {
	s, err := parseSaved(listing, topic)
	if s == nil {
		return nil, nil, cmp.Or[error](err, diag.Errorf("no offsets of the topic '%s' are stored", topic))
	}
	for _, p := range s.Partitions {
		origins, next = append(origins, p.Origin), append(next, p.Next)
	}
	return origins, next, nil
}

// restore puts the partitions where they were saved.
func (s *scan) restore(from *saved) {
	for number, was := range from.Partitions {
		p := s.partitions[number]
		next := batch.Position{Offset: was.Next, Epoch: batch.NoEpoch}
		if was.Epoch != nil {
			next.Epoch = *was.Epoch
		}
		p.origin, p.first, p.saved = was.Origin, next, next
		if was.End != nil && !s.request.Follow {
			p.end = *was.End
		}
	}
	if !s.request.Follow && len(from.Partitions) > 0 && from.Partitions[0].End != nil {
		s.partitions = s.partitions[:len(from.Partitions)]
	}
}

// Save implements connector.Saver.
func (s *scan) Save(places []connector.Place) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, place := range places {
		if place.Status == nil {
			continue
		}
		if next, ok := place.Status.Bookmark.(batch.Position); ok {
			place.Split.(*partition).saved = next
		}
	}
	all := saved{Version: savedVersion, Topic: s.config.Topic, TopicID: savedID(s.topicID)}
	for _, p := range s.partitions {
		one := savedPartition{Origin: p.origin, Next: p.saved.Offset, Skipped: !s.wants(p)}
		if p.saved.Epoch != batch.NoEpoch {
			one.Epoch = &p.saved.Epoch
		}
		if !s.request.Follow {
			one.End = &p.end
		}
		all.Partitions = append(all.Partitions, one)
	}
	return json.Marshal(all)
}
