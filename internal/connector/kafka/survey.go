package kafka

import (
	"context"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/connector/kafka/client"
	"stsql/internal/diag"
)

// extent is what the brokers say of a partition.
type extent struct {
	leader client.Leader
	// Its records are from earliest up to stable, and those that were asked for from start.
	earliest, start, stable int64
}

// survey finds a topic's ID and the extent of each partition. It starts at the end if latest is set,
// and otherwise at the first record whose time is the instant from or later.
func survey(ctx context.Context, c *client.Client, name string, latest bool, from int64) (client.TopicID, []extent, error) {
	// The partitions of a topic that has just been created or moved need a moment to get their leaders.
	const tries, pause = 8, 150 * time.Millisecond
	for try, began := 1, time.Now(); ; try++ {
		topic, err := c.Topic(ctx, name)
		if err != nil {
			return topic.ID, nil, err
		}
		found, err := surveyTopic(ctx, c, topic, latest, from)
		if !diag.IsPassing(err) || try == tries || try > 1 && time.Since(began) > tries*pause {
			return topic.ID, found, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return topic.ID, nil, ctx.Err()
		}
	}
}

func surveyTopic(ctx context.Context, c *client.Client, topic client.Topic, latest bool, from int64) ([]extent, error) {
	// The time comes last: if no record is that late then, none before the stable offset is.
	places := []int64{client.Earliest, client.Stable}
	if from > 0 && !latest {
		places = append(places, (from-1)/calendar.Millisecond+1)
	}
	offsets := make([][]int64, len(places))
	for i, place := range places {
		found, err := c.Offsets(ctx, place, topic)
		if err != nil {
			return nil, err
		}
		offsets[i] = found[topic.Name]
	}
	extents := make([]extent, len(topic.Leaders))
	for p, leader := range topic.Leaders {
		e := extent{leader: leader, earliest: offsets[0][p], start: offsets[0][p], stable: max(offsets[0][p], offsets[1][p])}
		if latest || from > 0 {
			e.start = e.stable
		}
		if len(offsets) > 2 && offsets[2][p] != client.Unknown {
			e.start = min(offsets[2][p], e.stable)
		}
		extents[p] = e
	}
	return extents, nil
}
