package pgwire

import (
	"cmp"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/diag"
)

// These kinds of error arise only in the protocol.
const (
	otherMistake       diag.Kind = "42000"
	systemFault        diag.Kind = "58000"
	protocolViolation  diag.Kind = "08P01"
	notAuthorised      diag.Kind = "28000"
	wrongPassword      diag.Kind = "28P01"
	tooManyConnections diag.Kind = "53300"
	limitExceeded      diag.Kind = "54000"
	queryCancelled     diag.Kind = "57014"
	adminShutdown      diag.Kind = "57P01"
	unknownStatement   diag.Kind = "26000"
	unknownPortal      diag.Kind = "34000"
	duplicateStatement diag.Kind = "42P05"
	duplicatePortal    diag.Kind = "42P03"
	finishedPortal     diag.Kind = "55000"
	readOnly           diag.Kind = "25006"
	badBinary          diag.Kind = "22P03"
)

var (
	errCancelled = diag.Errorf("the statement was cancelled").OfKind(queryCancelled)
	errTimedOut  = diag.Errorf("the statement has run for longer than statement_timeout").OfKind(queryCancelled)

	errFunctionCall = diag.Errorf("the message FunctionCall is not supported").Hintf("call the function with SELECT").OfKind(diag.Unsupported)
)

func violation(format string, args ...any) *diag.Error {
	return diag.Errorf(format, args...).OfKind(protocolViolation)
}

// report sends an error. Sent is the SQL that the client has sent, if the error is about some.
func (c *conn) report(err error, severity string, sent *diag.Source) {
	e := diag.Masked(err)
	fallback := otherMistake
	if e.Passing {
		fallback = systemFault
	}
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(cmp.Or(e.Kind, fallback)),
		Message: diag.Printable(e.Message), Hint: diag.Printable(e.Hint),
	}
	switch source := e.Pos.Source; {
	case source == nil:
	case source != sent:
		response.Where = diag.Printable(e.Pos.String())
	case diag.Mask(source.Text) == source.Text: // given a position, clients print the line
		response.Position = int32(1 + utf8.RuneCountInString(source.Text[:e.Pos.Offset]))
	}
	c.backend.Send(response)
}

func (c *conn) warn(message string) {
	c.backend.Send(&pgproto3.NoticeResponse{Severity: "WARNING", SeverityUnlocalized: "WARNING", Code: "01000", Message: diag.Printable(diag.Mask(message))})
}
