// Package client asks Kafka brokers what a reader needs to know, with kafka-go's protocol package.
// Its errors are for users, and marked as passing where another try may help.
//
// It keeps its own connections. Those of kafka-go decode every fetched record into objects, deliver
// aborted ones, and answer for the metadata from a cache. Metadata and Fetch are spelled by kmsg,
// since kafka-go lacks the versions that have topic IDs.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go/sasl"

	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
)

// Client is the connections to one cluster. It is safe for concurrent use.
type Client struct {
	seeds []string
	tls   *tls.Config
	sasl  sasl.Mechanism

	mutex sync.Mutex
	idle  map[string][]*conn // by address; nil once the client is closed
	// guide is the broker that has last answered for the cluster, and brokers are those that it named.
	guide   string
	brokers []string
}

// New reads the files that c names, and connects to nothing yet.
func New(c *config.Config) (_ *Client, err error) {
	client := &Client{seeds: c.Brokers, idle: map[string][]*conn{}}
	if client.tls, err = c.TLS.Load(); err != nil {
		return nil, err
	}
	if client.sasl, err = c.SASL.Load(); err != nil {
		return nil, err
	}
	return client, nil
}

// Close ends the connections. One that is in use ends with its request.
func (c *Client) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, conns := range c.idle {
		for _, k := range conns {
			k.close()
		}
	}
	c.idle = nil
}

func (c *Client) take(address string) *conn {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	conns := c.idle[address]
	if len(conns) == 0 {
		return nil
	}
	c.idle[address] = conns[:len(conns)-1]
	return conns[len(conns)-1]
}

func (c *Client) giveBack(address string, k *conn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.idle == nil {
		k.close()
	} else {
		c.idle[address] = append(c.idle[address], k)
	}
}

// with calls talk with a connection to a broker, and again if an old one turns out to have been closed.
func (c *Client) with(ctx context.Context, address string, talk func(*conn) error) (err error) {
	for {
		k := c.take(address)
		isOld := k != nil
		if !isOld {
			if k, err = c.dial(ctx, address); err != nil {
				return c.explain(ctx, address, err)
			}
		}
		keep := context.AfterFunc(ctx, k.close)
		if err = talk(k); keep() && err == nil {
			c.giveBack(address, k)
			return nil
		}
		if k.close(); !isOld || !isHangUp(err) || ctx.Err() != nil {
			return c.explain(ctx, address, err)
		}
	}
}

// question is a request and the reading of its answer.
type question[Answer any] func(*conn) (Answer, error)

// ask puts a question to one broker.
func ask[Answer any](ctx context.Context, c *Client, address string, q question[Answer]) (answer Answer, err error) {
	err = c.with(ctx, address, func(k *conn) (err error) {
		answer, err = q(k)
		return err
	})
	return answer, err
}

// askAny puts a question to the broker that answered last, or else to all at once, so that those which are down cost no time.
func askAny[Answer any](ctx context.Context, c *Client, q question[Answer]) (answer Answer, err error) {
	c.mutex.Lock()
	guide, addresses := c.guide, slices.Concat(c.seeds, c.brokers)
	c.mutex.Unlock()
	if guide != "" {
		if answer, err = ask(ctx, c, guide, q); err == nil {
			return answer, nil
		}
	}
	slices.Sort(addresses)
	addresses = slices.DeleteFunc(slices.Compact(addresses), func(address string) bool { return address == guide })

	type result struct {
		address string
		answer  Answer
		err     error
	}
	results := make(chan result, len(addresses))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, address := range addresses {
		go func() {
			answer, err := ask(ctx, c, address, q)
			results <- result{address, answer, err}
		}()
	}
	for range addresses {
		r := <-results
		if r.err == nil {
			c.mutex.Lock()
			c.guide = r.address
			c.mutex.Unlock()
			return r.answer, nil
		}
		// A refusal tells more than a broker that is down.
		if err = cmp.Or(err, r.err); !diag.IsPassing(r.err) {
			err = r.err
		}
	}
	return answer, err
}
