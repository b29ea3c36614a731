package produce

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/connector/kafka/config"
)

// producer runs transactions until one fails. It is never recovered: a new one fences it.
type producer struct {
	client  *kgo.Client
	name    string // the transactional ID and the group
	topic   topic
	timeout time.Duration

	// id and epoch are those of the last transaction.
	id    int64
	epoch int16
	// outdated says that the brokers have moved on to an epoch that the client does not know of.
	outdated bool
}

// newProducer fences the earlier producers of a name, and waits until their last transaction has ended either way.
func newProducer(ctx context.Context, c *config.Config, name string, t topic, timeout time.Duration) (*producer, error) {
	client, err := newClient(c, producerOptions(name, t, timeout)...)
	if err != nil {
		return nil, err
	}
	p := &producer{client: client, name: name, topic: t, timeout: timeout}
	if err := p.identify(ctx); err != nil {
		client.Close()
		return nil, err
	}
	return p, nil
}

func (p *producer) identify(ctx context.Context) error {
	return retry(ctx, func() (err error) {
		if p.id, p.epoch, err = p.client.ProducerID(ctx); err == nil && p.id < 0 {
			return kerr.UnsupportedVersion
		}
		return err
	})
}

// transact commits records together with a number. Those with no key go where unkeyed says.
func (p *producer) transact(ctx context.Context, w *watch, number int64, records iter.Seq2[[]kgo.Record, error], unkeyed int32) error {
	start := time.Now().Round(0) // by the wall, which goes on while the machine sleeps
	if err := p.identify(ctx); err != nil {
		return err
	}
	err := p.addGroup(ctx)
	var sent bool
	if err == nil {
		sent, err = p.send(ctx, w, records, unkeyed)
	}
	if err == nil {
		err = p.addNumber(ctx, number)
	}
	committing := err == nil
	if committing {
		err = p.commit(ctx, sent)
	}
	if err == nil {
		err = p.confirm(ctx, number)
	}
	if err == nil {
		return nil
	}

	err = cmp.Or(context.Cause(ctx), err)
	// The coordinator knows best whether we are fenced, unless our own commit may have moved the epoch on.
	if answer := p.abort(); isFenced(answer) && !committing {
		err = answer
	}
	// Brokers end a transaction that is overdue by fencing its producer. Those of Kafka 4 take its commit
	// for a repeated request, which contradicts their abort.
	if (isFenced(err) || errors.Is(err, kerr.InvalidTxnState)) && time.Since(start) >= p.timeout {
		return errOverdue
	}
	return err
}

// send returns once the brokers have all the records.
func (p *producer) send(ctx context.Context, w *watch, records iter.Seq2[[]kgo.Record, error], unkeyed int32) (sent bool, _ error) {
	answered := w.answered
	for some, err := range records {
		if err == nil && !sent && len(some) > 0 {
			sent, err = true, p.client.BeginTransaction()
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return sent, err
		}
		for i := range some {
			some[i].Partition = unkeyed
			p.client.Produce(ctx, &some[i], answered)
		}
	}
	return sent, cmp.Or(p.client.Flush(ctx), ctx.Err())
}

func (p *producer) commit(ctx context.Context, sent bool) error {
	if !sent {
		// The client ends only a transaction in which it has produced.
		return p.end(ctx, true)
	}
	// Nothing is buffered now. This call waits until the client has stored the partitions of a topic
	// that it has just learned of; before that, it would take the transaction for empty and abort it.
	if err := p.client.AbortBufferedRecords(ctx); err != nil {
		return err
	}
	return p.client.EndTransaction(ctx, kgo.TryCommit)
}

// abort spares readers the wait for the timeout. If it fails, the next producer does the same.
func (p *producer) abort() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return p.end(ctx, false)
}

func (p *producer) end(ctx context.Context, commit bool) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Commit = p.name, p.id, p.epoch, commit
	return retry(ctx, func() error {
		response, err := request.RequestWith(ctx, p.client)
		if err != nil {
			return err
		}
		p.outdated = response.Version >= 5 // from which each transaction has its own epoch
		return kerr.ErrorForCode(response.ErrorCode)
	})
}
