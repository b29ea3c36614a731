// Package remote lets stsql's shell run its statements in a server, with all that it shows of a local session.
//
// The shell logs in as any PostgreSQL client does. From then on both sides send frames: a byte for the kind, and then JSON,
// a batch of column.AppendBatch, or plain bytes. The server answers each request with any number of frames and then done.
package remote

import (
	"encoding/json"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/order"
	"stsql/internal/server/pgwire"
)

// version changes whenever the frames do. Both sides must have the same.
const version = 1

// What the shell sends.
const (
	helloFrame   = 'h' // greeting
	runFrame     = 'r' // request
	objectsFrame = 'o' // nothing; the server's has []engine.Object
	stopFrame    = 's' // nothing
	// These are no requests, and get no answer.
	cancelFrame = 'c' // nothing
	inputFrame  = 'i' // input
)

// What the server sends.
const (
	beginFrame    = 'R' // heading
	rowsFrame     = 'B' // a batch
	pauseFrame    = 'F' // nothing
	endFrame      = 'E' // nothing
	textFrame     = 'T' // a string
	warningFrame  = 'W' // a string
	progressFrame = 'P' // *engine.Progress
	wantFrame     = 'I' // nothing: more of standard input is wanted
	doneFrame     = 'D' // *failure
)

type greeting struct {
	Version  int
	Settings map[string]string
	HasStdin bool
}

// request has its SQL as bytes, since JSON would change text that is not UTF-8.
type request struct {
	SQL []byte
	Dir string
}

// input is the answer to wantFrame. With no Data it is the last.
type input struct {
	Data    []byte
	Failure string
}

// heading is an engine.Result.
type heading struct {
	Fields               []column.Field
	Zone                 string
	Continuous, Updating bool
	Order                []order.Key
}

// failure is a diag.Error. Offset is its place in the request's SQL, or -1.
type failure struct {
	Message, Hint string
	Kind          diag.Kind
	Offset        int
}

func send(link pgwire.Link, kind byte, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return link.Send(append([]byte{kind}, encoded...))
}

type frame []byte

func (f frame) kind() byte {
	if len(f) == 0 {
		return 0
	}
	return f[0]
}

func (f frame) decode(into any) error { return json.Unmarshal(f[1:], into) }
