package client

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"

	"stsql/internal/diag"
)

const (
	// greetingPatience is how long a broker has to accept a connection, and then to answer at all.
	greetingPatience = 2 * time.Second
	// answerPatience is how long it may be silent later.
	answerPatience = 10 * time.Second
)

// conn is a connection to a broker, with one request at a time.
type conn struct {
	socket   net.Conn
	in       *bufio.Reader
	patience time.Duration
	// throttle is how long the broker has said that it will not listen.
	throttle time.Duration
	// newest has the broker's latest version of each request.
	newest map[protocol.ApiKey]int16
	lastID int32
}

// dial connects, agrees on versions and signs in.
func (c *Client) dial(ctx context.Context, address string) (*conn, error) {
	dialer := &net.Dialer{Timeout: greetingPatience}
	dial := dialer.DialContext
	if c.tls != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: c.tls}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	k := &conn{socket: socket, patience: greetingPatience, newest: map[protocol.ApiKey]int16{}}
	k.in = bufio.NewReader(k)
	if err = k.greet(); err == nil && c.sasl != nil {
		err = k.signIn(ctx, c.sasl)
	}
	if err != nil {
		k.close()
		return nil, err
	}
	return k, nil
}

func (k *conn) close() { _ = k.socket.Close() }

// Read renews the deadline, so that a long answer on a slow line is not taken for silence.
func (k *conn) Read(into []byte) (int, error) {
	if err := k.socket.SetReadDeadline(time.Now().Add(k.patience + k.throttle)); err != nil {
		return 0, err
	}
	return k.socket.Read(into)
}

func (k *conn) greet() error {
	answer, err := exchange[*apiversions.Response](k, &apiversions.Request{})
	if err != nil {
		return err
	}
	for _, api := range answer.ApiKeys {
		k.newest[protocol.ApiKey(api.ApiKey)] = api.MaxVersion
	}
	if k.newest[protocol.Fetch] < fetchWithZstd {
		return diag.Errorf("it is older than Kafka 2.1, which is not supported")
	}
	k.patience = answerPatience
	return nil
}

func (k *conn) signIn(ctx context.Context, mechanism sasl.Mechanism) error {
	offer, err := exchange[*saslhandshake.Response](k, &saslhandshake.Request{Mechanism: mechanism.Name()})
	switch {
	case err != nil:
		return err
	case kafkago.Error(offer.ErrorCode) == kafkago.UnsupportedSASLMechanism && len(offer.Mechanisms) > 0:
		return diag.Errorf("it does not take the SASL mechanism %s", mechanism.Name()).Hintf("set sasl_mechanism to one of %s", diag.List(offer.Mechanisms))
	case offer.ErrorCode != 0:
		return diag.Errorf("it does not take SASL on this port").Hintf("leave out sasl_username and sasl_password, or use another port")
	}
	session, message, err := mechanism.Start(ctx)
	for done := false; !done && err == nil; {
		answer, lost := exchange[*saslauthenticate.Response](k, &saslauthenticate.Request{AuthBytes: message})
		switch {
		case isHangUp(lost):
			return diag.Passing(diag.Errorf("it closed the connection when it was given the credentials").Hintf(checkCredentials))
		case lost != nil:
			return lost
		case answer.ErrorCode != 0:
			err = kafkago.Error(answer.ErrorCode)
		default:
			done, message, err = session.Next(ctx, answer.AuthBytes)
		}
	}
	if err != nil {
		return diag.Errorf("it refuses the credentials").Hintf(checkCredentials)
	}
	return nil
}
