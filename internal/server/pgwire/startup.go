package pgwire

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/diag"
)

// A packet that opens a connection has its length, and then one of these codes or a version of the protocol.
const (
	cancelCode = 1234<<16 | 5678
	tlsCode    = 1234<<16 | 5679
	gssCode    = 1234<<16 | 5680

	maxStartupBytes = 10_000
	// tlsHandshake is the first byte of TLS. No packet is long enough to start with it.
	tlsHandshake = 0x16
	// alpnName is what the protocol is called in TLS.
	alpnName = "postgresql"
)

var errOtherProtocol = errors.New("the client speaks another protocol")

// startUp answers what a client sends before it logs in. It returns the start-up parameters, or nil after a cancel request.
func (c *conn) startUp() (map[string]string, error) {
	for isFirst := true; ; isFirst = false {
		length := make([]byte, 4)
		if _, err := io.ReadFull(c.wire, length); err != nil {
			return nil, err
		}
		if isFirst && length[0] == tlsHandshake && c.server.TLS != nil {
			if err := c.encryptDirectly(length); err != nil {
				return nil, err
			}
			continue
		}
		packet, err := c.readPacket(binary.BigEndian.Uint32(length))
		if err != nil {
			return nil, err
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == cancelCode:
			var request pgproto3.CancelRequest
			if err = request.Decode(packet); err == nil {
				c.server.cancel(request.ProcessID, request.SecretKey)
			}
			return nil, err
		case code == tlsCode && c.lacksTLS():
			if _, err = c.wire.Write([]byte{'S'}); err == nil {
				_, err = c.encrypt(c.wire.Conn)
			}
		case code == tlsCode || code == gssCode:
			_, err = c.wire.Write([]byte{'N'})
		case c.lacksTLS():
			err = diag.Errorf("this server takes only TLS").Hintf("connect with sslmode=verify-full").OfKind(notAuthorised)
		default:
			return c.negotiate(packet)
		}
		if err != nil {
			return nil, err
		}
	}
}

// readPacket returns what follows a packet's length. It reads no further, so nothing sent in the clear can pass for encrypted.
func (c *conn) readPacket(length uint32) ([]byte, error) {
	if length < 8 || length > maxStartupBytes {
		return nil, errOtherProtocol
	}
	packet := make([]byte, length-4)
	_, err := io.ReadFull(c.wire, packet)
	return packet, err
}

// negotiate reads a start-up message, and tells the client if it gets less than it has asked for: an older version, or no extensions.
func (c *conn) negotiate(packet []byte) (map[string]string, error) {
	asked := binary.BigEndian.Uint32(packet)
	if major, minor := asked>>16, asked&0xffff; major != 3 {
		return nil, diag.Errorf("version %d.%d of the protocol is not supported", major, minor).Hintf("use 3.0 or 3.2").OfKind(diag.Unsupported)
	}
	version := uint32(pgproto3.ProtocolVersion30)
	if asked >= pgproto3.ProtocolVersion32 {
		version = pgproto3.ProtocolVersion32
	}
	binary.BigEndian.PutUint32(packet, version) // the library decodes only those two
	var startup pgproto3.StartupMessage
	if err := startup.Decode(packet); err != nil {
		return nil, violation("cannot read the start-up message: %v", err)
	}
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(startup.Parameters)) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(startup.Parameters, name)
		}
	}
	if version != asked || extensions != nil { // despite the field's name, PostgreSQL sends the major version too
		c.backend.Send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: version, UnrecognizedOptions: extensions})
	}
	return startup.Parameters, nil
}

// lacksTLS reports whether the server demands TLS, and the client has yet to start it.
func (c *conn) lacksTLS() bool {
	_, isEncrypted := c.wire.Conn.(*tls.Conn)
	return c.server.TLS != nil && !isEncrypted
}

func (c *conn) encrypt(raw net.Conn) (tls.ConnectionState, error) {
	config := c.server.TLS.Clone()
	config.NextProtos = []string{alpnName}
	encrypted := tls.Server(raw, config)
	c.wire.Conn = encrypted
	err := encrypted.Handshake()
	return encrypted.ConnectionState(), err
}

// encryptDirectly is for a client that starts TLS without asking, and of which some bytes have been read.
func (c *conn) encryptDirectly(read []byte) error {
	state, err := c.encrypt(rewound{c.wire.Conn, io.MultiReader(bytes.NewReader(read), c.wire.Conn)})
	if err == nil && state.NegotiatedProtocol != alpnName {
		return violation("a client that starts with TLS must ask for %s by ALPN", alpnName).Hintf("connect with sslnegotiation=postgres")
	}
	return err
}

// rewound is a connection that is read from its start again.
type rewound struct {
	net.Conn
	all io.Reader
}

func (r rewound) Read(into []byte) (int, error) { return r.all.Read(into) }
