package server

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/engine"
)

// PasswordVariable is the environment variable that has the password.
const PasswordVariable = "STSQL_PASSWORD"

// listen opens the ports that were asked for.
func (s *Server) listen() (err error) {
	c := s.config
	if c.TLSCert != "" || c.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return diag.Errorf("cannot use the certificate: %v", err).Hintf("--tls-cert and --tls-key each name a PEM file")
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	if s.sql, err = s.openPort("--listen", c.SQL); err != nil {
		return err
	}
	s.http, err = s.openPort("--http", c.HTTP)
	return err
}

func (s *Server) openPort(flag, written string) (net.Listener, error) {
	if written == "" {
		return nil, nil
	}
	if s.config.Password == "" {
		return nil, diag.Errorf("%s needs a password", flag).Hintf("put one in %s, or name a file with --password-file", PasswordVariable)
	}
	if !strings.Contains(written, ":") {
		written = "127.0.0.1:" + written
	}
	address, err := net.ResolveTCPAddr("tcp", written)
	if err != nil {
		return nil, diag.Errorf("%s is not an address: %v", flag, err).Hintf("write a port, or a host and a port such as localhost:5432")
	}
	if !address.IP.IsLoopback() && s.tls == nil && !s.config.AllowsPlaintext {
		return nil, diag.Errorf("%s %s can be reached from other machines, so it needs TLS", flag, written).
			Hintf("add --tls-cert and --tls-key; or listen on 127.0.0.1:%d; or, on a network that you trust, add --allow-plaintext", address.Port)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, diag.Errorf("cannot listen on %s: %v", written, errors.Unwrap(err)).Hintf("give %s another port", flag)
	}
	return listener, nil
}

// confinement returns that of the configuration, completed.
func (s *Server) confinement() (*engine.Confinement, error) {
	c := s.config
	if slices.Contains(c.Confinement.Variables, PasswordVariable) {
		return nil, diag.Errorf("--allow-env cannot name %s", PasswordVariable)
	}
	for _, path := range c.Confinement.Paths {
		if _, err := os.Stat(path); err != nil {
			return nil, diag.Errorf("cannot use --allow-path %s: %v", path, errors.Unwrap(err))
		}
	}
	confinement := c.Confinement
	confinement.Private = slices.Concat(c.Confinement.Private, c.Files, []string{c.Data, c.TLSCert, c.TLSKey})
	var err error
	if confinement.Paths, err = absolute(confinement.Paths); err == nil {
		confinement.Private, err = absolute(confinement.Private)
	}
	return &confinement, err
}

// absolute leaves empty paths out.
func absolute(paths []string) (all []string, err error) {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		all = append(all, path)
	}
	return all, nil
}

// notifySupervisor tells systemd, if that is waiting to hear, what the server is doing.
func notifySupervisor(state string) {
	if conn, err := net.Dial("unixgram", os.Getenv("NOTIFY_SOCKET")); err == nil {
		_, _ = conn.Write([]byte(state)) // it then goes by its time-out
		conn.Close()
	}
}
