package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"

	"stsql/internal/diag"
)

const checkCredentials = "check sasl_username, sasl_password and sasl_mechanism"

// ErrOutOfRange is the error of a fetch from an offset that the partition does not have.
var ErrOutOfRange = errors.New("the offset is out of range")

// TruncatedError is the error of a fetch from a position whose epoch ends before it in the leader's log.
type TruncatedError struct {
	// End is the offset from which, at the latest, the log is not the one that was read.
	End int64
}

func (e TruncatedError) Error() string { return fmt.Sprint("the log was truncated at offset ", e.End) }

func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// explain words the error of a connection.
func (c *Client) explain(ctx context.Context, address string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e := diag.From(err)
	failed, _ := errors.AsType[*net.OpError](err)
	if failed != nil {
		e.Message = failed.Err.Error()
	}
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case is[*diag.Error](err):
	case errors.Is(err, errWantsTLS):
		e.Hint = "add tls = true, and tls_ca if its certificate is not from a public authority"
	case errors.Is(err, errNotKafka):
		e.Hint = "check the port in the option brokers"
	case is[*tls.CertificateVerificationError](err):
		e.Hint = "tls_ca names the file of the authority that signed the broker's certificate, which has to be for this host"
	case is[tls.RecordHeaderError](err):
		e.Message, e.Hint = "it does not speak TLS", "leave out the tls options, or use another port"
	case failed != nil && failed.Op == "remote error":
		e.Hint = "it may want a client certificate: check tls_cert and tls_key"
	case isHangUp(err):
		e.Message, e.Passing = "it closed the connection", true
		e.Hint = "if it is running, check whether this port wants TLS (tls = true) or SASL (sasl_username, sasl_password)"
		if c.tls != nil {
			e.Hint = "if it is running, check whether this port speaks TLS, and whether it wants tls_cert and tls_key, or SASL"
		}
	default:
		if timeout != nil && timeout.Timeout() {
			e.Message = "it does not answer"
		}
		e.Message, e.Passing = "cannot reach the Kafka broker at "+address+": "+strings.TrimPrefix(e.Message, "connect: "), true
		if e.Hint = "check that it is running, and the option brokers"; !slices.Contains(c.seeds, address) {
			e.Hint = "check that it is running; the cluster gave this address, from the broker's advertised.listeners"
		}
		return e
	}
	e.Message = "cannot use the Kafka broker at " + address + ": " + e.Message
	return e
}

// refusal words a broker's error code, or returns nil for 0.
func refusal(code int16, topic string) error {
	switch cause := kafkago.Error(code); cause {
	case 0:
		return nil
	case kafkago.OffsetOutOfRange:
		return ErrOutOfRange
	case kafkago.TopicAuthorizationFailed:
		return diag.Errorf("not allowed to read the topic '%s'", topic).Hintf("the user needs the rights Describe and Read on it")
	default:
		e := diag.Errorf("the Kafka broker answers for the topic '%s': %s (error %d)", topic, strings.ToLower(cause.Title()), code)
		e.Passing = cause.Temporary() || cause == kafkago.ReplicaNotAvailable || cause == kafkago.BrokerNotAvailable || cause == kafkago.Unknown
		return e
	}
}

// NoLeader is the error of a partition that no broker serves at present.
func NoLeader(topic string, partition int32) error {
	return diag.Passing(diag.Errorf("partition %d of the topic '%s' has no leader", partition, topic).Hintf("the brokers that hold it may be down"))
}
