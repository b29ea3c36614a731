package external

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"time"

	"stsql/internal/diag"
)

const (
	// DialTimeout is how long a server may take to accept a connection.
	DialTimeout = 5 * time.Second
	// Patience is how long it may take to make any progress after that.
	Patience = 30 * time.Second
)

// Remedies that all servers have in common.
const (
	CheckLogin = "check the user and the password in the option url"
	CheckValue = "change the remote table so that it takes the row; or change the query, and replace a job WITH (reset = true)"
)

// Explain turns the error of an attempt under ctx into one for users. Refusal knows a driver's own
// errors, and returns nil for others, which are taken for faults of the connection.
func (s Server) Explain(ctx context.Context, err error, refusal func(error) *diag.Error) error {
	if err == nil || errors.As(err, new(*diag.Error)) {
		return err
	}
	if cause := context.Cause(ctx); errors.Is(cause, errSilent) || errors.Is(cause, context.DeadlineExceeded) {
		err = errSilent
	} else if cause != nil {
		return ctx.Err()
	}
	explained := refusal(err)
	if explained == nil && errors.As(err, new(*tls.CertificateVerificationError)) {
		explained = diag.Errorf("%v", err).Hintf("the server's certificate must name its host, and come from an authority that is trusted")
	}
	if explained != nil {
		explained.Message = s.Describe() + ": " + diag.Printable(explained.Message)
		return explained
	}
	if operation := new(*net.OpError); errors.As(err, operation) {
		err = (*operation).Err // without the addresses again
	}
	reason := diag.Printable(strings.Join(strings.Fields(err.Error()), " "))
	return diag.Passing(diag.Errorf("cannot reach %s: %s", s.Describe(), reason).Hintf("check that the server is running, and the option url"))
}

var errSilent = errors.New("it does not answer in time")

// Watchdog ends a context when a server makes no progress, however long the whole work takes.
type Watchdog struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

// Watch returns a context that ends unless the watchdog is fed within every span of Patience.
func Watch(ctx context.Context) (context.Context, Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, Watchdog{time.AfterFunc(Patience, func() { cancel(errSilent) }), cancel}
}

// Feed notes progress.
func (w Watchdog) Feed() { w.timer.Reset(Patience) }

// Pause stops the time until the next Feed.
func (w Watchdog) Pause() { w.timer.Stop() }

// Stop ends the context.
func (w Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}
