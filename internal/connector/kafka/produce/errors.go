package produce

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"stsql/internal/diag"
)

var (
	errIncomplete   = errors.New("a broker's answer is incomplete")
	errNotCommitted = errors.New("the transaction was not committed")
	errOverdue      = errors.New("the transaction took longer than the brokers allow")
)

// tooLargeError is a record that the client or a broker has refused for its size.
type tooLargeError struct {
	key   []byte
	bytes int
}

func (e *tooLargeError) Error() string {
	if e.key == nil {
		return fmt.Sprintf("a record of %d bytes is too large", e.bytes)
	}
	return fmt.Sprintf("the record of %d bytes with the key %s is too large", e.bytes, diag.Quote(e.key))
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isFenced(err error) bool { return isAny(err, kerr.ProducerFenced, kerr.InvalidProducerEpoch) }

func isMissing(err error) bool { return isAny(err, kerr.UnknownTopicOrPartition, kerr.UnknownTopicID) }

// isRefusal reports whether a broker has answered with an error that a new producer would get too.
func isRefusal(err error) bool {
	return is[*kerr.Error](err) && !kerr.IsRetriable(err) && !isAny(err,
		kerr.ConcurrentTransactions, kerr.InvalidProducerIDMapping, kerr.UnknownProducerID, kerr.OutOfOrderSequenceNumber,
		kerr.InvalidTxnState, kerr.TransactionAbortable, kerr.TransactionCoordinatorFenced, kerr.OperationNotAttempted,
		kerr.UnknownServerError)
}

// explain turns an error into one for a user, which is passing unless the same would happen again.
func (t *target) explain(ctx context.Context, err error) error {
	if err == nil || is[*diag.Error](err) {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failed := func(format string, args ...any) *diag.Error {
		return diag.Errorf("cannot write to the topic '%s' at %s: %s", t.config.Topic, strings.Join(t.config.Brokers, ","), fmt.Sprintf(format, args...))
	}
	switch {
	case isFenced(err):
		return failed("another writer has taken over the transactional ID %s", t.name).
			Hintf("the same job is running elsewhere, as from a copy of the data folder; keep only one of them")
	case is[*tooLargeError](err):
		return failed("%v", err).Hintf("raise the topic's max.message.bytes, or write less in a row; the limit is taken to be %d bytes", t.topic.batchBytes)
	case errors.Is(err, errOverdue) && t.asked == longestTimeout:
		return failed("%v", err).Hintf("write fewer rows at once, or raise the brokers' transaction.max.timeout.ms if it is under 15 minutes")
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return failed("not authorised for the topic").Hintf("grant the user Write and Read on it; Read is for keeping the progress as an offset")
	case errors.Is(err, kerr.TransactionalIDAuthorizationFailed):
		return failed("not authorised for the transactional ID %s", t.name).Hintf("grant the user Write on transactional IDs with the prefix %s", namePrefix)
	case errors.Is(err, kerr.GroupAuthorizationFailed):
		return failed("not authorised for the group %s", t.name).Hintf("grant the user Read on groups with the prefix %s", namePrefix)
	case isAny(err, kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState):
		return failed("%v", err).Hintf("check the options sasl_mechanism, sasl_username and sasl_password")
	case errors.Is(err, kerr.InvalidRecord):
		return failed("the broker has refused a record as invalid").Hintf("a compacted topic needs a key in every record: set the option key, to columns that are never NULL")
	case isRefusal(err):
		return failed("%v", err)
	case errors.Is(err, context.DeadlineExceeded) && !is[*net.OpError](err):
		return diag.Passing(failed("the brokers have made no progress for %v", t.patience))
	case errors.Is(err, kerr.CoordinatorNotAvailable):
		return diag.Passing(failed("%v", err).Hintf("with fewer than three brokers, transactions need a lower transaction.state.log.replication.factor and offsets.topic.replication.factor"))
	case is[*net.OpError](err):
		return diag.Passing(failed("%v", err).Hintf("check that the broker is running, and the option brokers"))
	}
	return diag.Passing(failed("%v", err))
}
