package kafka

import (
	"cmp"

	"stsql/internal/connector/kafka/client"
	"stsql/internal/diag"
)

const startAfresh = "to read what is there now, run the query again, or replace the job with CREATE OR REPLACE and WITH (reset = true)"

// goneError is a failure that no further try can mend.
type goneError struct{ error }

// explainRange finds out why a broker has refused an offset.
func (s *scan) explainRange(number int32, offset int64) error {
	id, found, err := survey(s.ctx, s.client, s.config.Topic, false, 0)
	switch err = cmp.Or(s.checkTopic(id), err); {
	case err != nil:
		return err
	case int(number) >= len(found):
		return client.NoLeader(s.config.Topic, number)
	case offset < found[number].earliest:
		earliest := found[number].earliest
		return goneError{diag.Errorf("partition %d of the topic '%s' has lost %s to retention or deletion before they were read: offsets %d to %d",
			number, s.config.Topic, diag.Count(earliest-offset, "record"), offset, earliest-1).
			Hintf("raise the topic's retention.ms or retention.bytes; " + startAfresh)}
	case offset > found[number].stable:
		return goneError{diag.Errorf("partition %d of the topic '%s' ends at offset %d, but has been read up to %d", number, s.config.Topic, found[number].stable, offset).
			Hintf("the topic was created again, or a broker has lost records; " + startAfresh)}
	}
	return diag.Passing(diag.Errorf("the broker refuses offset %d of the topic '%s', which it has", offset, s.config.Topic))
}

// explainTruncation words the loss of records that a scan has read, up to offset.
func (s *scan) explainTruncation(number int32, offset int64, truncated client.TruncatedError) error {
	return goneError{diag.Errorf("partition %d of the topic '%s' has been read up to offset %d, but its leader has lost what was read from offset %d on",
		number, s.config.Topic, offset, truncated.End).
		Hintf("other records take those offsets, as after an unclean leader election, which unclean.leader.election.enable = false prevents; " + startAfresh)}
}

// checkEnd returns an error if a leader has nothing more to give, short of an end that an earlier answer
// has named. The error is passing, since a leader that has just been elected may lag for a while.
func (s *scan) checkEnd(c claim, answer client.Fetched) error {
	if answer.Next != c.from || max(answer.Written, c.from.Offset) >= c.stable {
		return nil
	}
	return diag.Passing(diag.Errorf("the leader's log of the topic '%s' ends at offset %d, but had records up to %d", s.config.Topic, answer.Written, c.stable).
		Hintf("if this lasts, an unclean leader election has lost them; to go on without them, run the query again, or for a job restart stsql"))
}

// checkTopic returns an error if id is known not to be that of the topic which the scan has been reading.
func (s *scan) checkTopic(id client.TopicID) error {
	var unknown client.TopicID
	if id == s.topicID || id == unknown || s.topicID == unknown {
		return nil
	}
	return diag.Errorf("the topic '%s' is not the one that was being read: it has another ID", s.config.Topic).
		Hintf("it was deleted and created again, or these brokers are another cluster; " + startAfresh)
}
