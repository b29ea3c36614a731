package client

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	clientID  = "stsql"
	maxAnswer = 256 << 20
	// headSize is that of an answer's size and its request's number.
	headSize = 4 + 4
)

var (
	errWantsTLS = errors.New("it expects TLS")
	errNotKafka = errors.New("what answers there is not a Kafka broker")

	formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))
)

// send writes the request numbered lastID, and waits for the head of its answer. It returns how many bytes are to come.
func (k *conn) send(request []byte) (size int, err error) {
	if err := k.socket.SetWriteDeadline(time.Now().Add(k.patience)); err != nil {
		return 0, err
	}
	if _, err := k.socket.Write(request); err != nil {
		return 0, err
	}
	head, err := k.in.Peek(headSize)
	const tlsAlert = "\x15\x03"
	if bytes.HasPrefix(head, []byte(tlsAlert)) {
		return 0, errWantsTLS
	} else if err != nil {
		return 0, err
	}
	size = int(binary.BigEndian.Uint32(head))
	if size < 4 || size > maxAnswer || int32(binary.BigEndian.Uint32(head[4:])) != k.lastID {
		return 0, errNotKafka
	}
	return 4 + size, nil
}

// exchange has kafka-go encode a request and decode the answer.
func exchange[Answer protocol.Message](k *conn, request protocol.Message) (answer Answer, err error) {
	key := request.ApiKey()
	version := key.SelectVersion(0, k.newest[key])
	var encoded bytes.Buffer
	k.lastID++
	if err := protocol.WriteRequest(&encoded, version, k.lastID, clientID, request); err != nil {
		return answer, err
	}
	size, err := k.send(encoded.Bytes())
	if err != nil {
		return answer, err
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(k.in, frame); err != nil {
		return answer, err
	}
	_, message, err := protocol.ReadResponse(bytes.NewReader(frame), key, version)
	answer, ok := message.(Answer)
	if err != nil || !ok {
		return answer, errNotKafka
	}
	return answer, nil
}

// asking makes a question of one of kafka-go's requests.
func asking[Answer protocol.Message](request protocol.Message) question[Answer] {
	return func(k *conn) (Answer, error) { return exchange[Answer](k, request) }
}

// open sends one of kmsg's requests, in a version up to most, and returns a reader of the answer's body.
func (k *conn) open(request kmsg.Request, most int16) (*answerReader, error) {
	request.SetVersion(min(most, k.newest[protocol.ApiKey(request.Key())]))
	k.lastID++
	size, err := k.send(formatter.AppendRequest(nil, request, k.lastID))
	if err != nil {
		return nil, err
	}
	r := &answerReader{in: k.in, left: size, isFlexible: request.IsFlexible()}
	r.skip(headSize)
	r.skipTags()
	return r, nil
}
