package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"stsql/internal/diag"
)

// TLS is how connections are encrypted.
type TLS struct {
	Enabled bool
	// CA, Cert and Key are paths of PEM files. With no CA, the system's authorities are trusted.
	CA, Cert, Key string

	refused bool // by tls = false
}

func (t *TLS) settle() error {
	files := t.CA + t.Cert + t.Key
	switch {
	case strings.Contains(files, "-----BEGIN"):
		return diag.Errorf("the options tls_ca, tls_cert and tls_key take the paths of files, not their contents")
	case files != "" && t.refused:
		return diag.Errorf("tls = false contradicts the options tls_ca, tls_cert and tls_key")
	case (t.Cert == "") != (t.Key == ""):
		return diag.Errorf("a client certificate needs both the options tls_cert and tls_key")
	}
	t.Enabled = t.Enabled || files != ""
	return nil
}

// Load reads the files. It returns nil if TLS is not enabled.
func (t TLS) Load() (*tls.Config, error) {
	if !t.Enabled {
		return nil, nil
	}
	loaded := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		text, err := os.ReadFile(t.CA)
		if err != nil {
			return nil, diag.Errorf("cannot read tls_ca: %v", err)
		}
		if loaded.RootCAs = x509.NewCertPool(); !loaded.RootCAs.AppendCertsFromPEM(text) {
			return nil, diag.Errorf("cannot read tls_ca: there is no certificate in '%s'", t.CA).
				Hintf("the file has to be PEM; keytool -exportcert -rfc writes one from a Java trust store")
		}
	}
	if t.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, diag.Errorf("cannot read tls_cert and tls_key: %v", err).Hintf("both have to be PEM files, and the key unencrypted")
		}
		loaded.Certificates = []tls.Certificate{certificate}
	}
	return loaded, nil
}

// The SASL mechanisms.
const (
	Plain       = "PLAIN"
	ScramSHA256 = "SCRAM-SHA-256"
	ScramSHA512 = "SCRAM-SHA-512"
)

// SASL is how a client says who it is. Mechanism is empty if it does not.
type SASL struct {
	Mechanism string
	Username  string
	Password  Secret
}

// Secret is text that prints as a mask. Convert it to a string to use it.
type Secret string

const masked = "***"

func (Secret) String() string { return masked }

// GoString implements fmt.GoStringer.
func (Secret) GoString() string { return masked }

func (s *SASL) settle() error {
	if *s == (SASL{}) {
		return nil
	}
	const known = "the mechanisms are 'PLAIN', 'SCRAM-SHA-256' and 'SCRAM-SHA-512'"
	mechanisms := []string{Plain, ScramSHA256, ScramSHA512}
	switch s.Mechanism = cmp.Or(s.Mechanism, Plain); {
	case slices.Contains([]string{"GSSAPI", "OAUTHBEARER", "AWS_MSK_IAM"}, s.Mechanism):
		return diag.Errorf("the SASL mechanism %s is not supported yet", s.Mechanism).Hintf(known)
	case !slices.Contains(mechanisms, s.Mechanism):
		return diag.Errorf("unknown SASL mechanism %s", diag.Quote(s.Mechanism)).Hintf(known).Suggest(s.Mechanism, mechanisms)
	case s.Username == "" || s.Password == "":
		return diag.Errorf("SASL needs both the options sasl_username and sasl_password").
			Hintf("sasl_password = '${KAFKA_PASSWORD}' reads the password from the environment")
	}
	return nil
}

// Load returns the mechanism for kafka-go, or nil if there is none.
func (s SASL) Load() (sasl.Mechanism, error) {
	algorithm := scram.SHA512
	switch s.Mechanism {
	case "":
		return nil, nil
	case Plain:
		return plain.Mechanism{Username: s.Username, Password: string(s.Password)}, nil
	case ScramSHA256:
		algorithm = scram.SHA256
	}
	mechanism, err := scram.Mechanism(algorithm, s.Username, string(s.Password))
	if err != nil {
		// The library's error quotes the password.
		return nil, diag.Errorf("sasl_username or sasl_password has a character that SCRAM does not allow")
	}
	return mechanism, nil
}
