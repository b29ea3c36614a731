package kafkatest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"stsql/internal/connector/kafka/config"
)

// The one user of a cluster that asks for SASL.
const (
	Username = "reader"
	Password = "open-sesame"
)

// StartSASL starts a broker that asks for a SASL mechanism. Its Options have the credentials.
func StartSASL(t testing.TB, mechanism string) *Cluster {
	t.Helper()
	c := Start(t, kfake.EnableSASL(), kfake.Superuser(mechanism, Username, Password))
	c.options = map[string]string{"sasl_mechanism": mechanism, "sasl_username": Username, "sasl_password": Password}
	c.clientOptions = []kgo.Opt{kgo.SASL(map[string]sasl.Mechanism{
		config.Plain:       plain.Auth{User: Username, Pass: Password}.AsMechanism(),
		config.ScramSHA256: scram.Auth{User: Username, Pass: Password}.AsSha256Mechanism(),
		config.ScramSHA512: scram.Auth{User: Username, Pass: Password}.AsSha512Mechanism(),
	}[mechanism])}
	return c
}

// StartTLS starts a broker that speaks TLS and asks for a client certificate. Its Options name the files.
func StartTLS(t testing.TB) *Cluster {
	t.Helper()
	files := newCertificate(t)
	both, err := files.Load()
	if err != nil {
		t.Fatal(err)
	}
	both.ClientCAs, both.ClientAuth = both.RootCAs, tls.RequireAndVerifyClientCert
	c := Start(t, kfake.TLS(both))
	c.options = map[string]string{"tls_ca": files.CA, "tls_cert": files.Cert, "tls_key": files.Key}
	c.clientOptions = []kgo.Opt{kgo.DialTLSConfig(both)}
	return c
}

// newCertificate writes a certificate that is its own authority, for servers and clients alike.
func newCertificate(t testing.TB) config.TLS {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"},
	}
	template.Subject.CommonName = "kafkatest"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)
	dir := t.TempDir()
	files := config.TLS{Enabled: true, Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")}
	files.CA = files.Cert
	check(os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	check(os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return files
}
