package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// security returns the options for TLS and SASL that the environment gives.
func (t Topic) security() (options []kgo.Opt, _ error) {
	ca, cert, key := os.Getenv("KAFKA_TLS_CA"), os.Getenv("KAFKA_TLS_CERT"), os.Getenv("KAFKA_TLS_KEY")
	if t.TLS {
		config, err := tlsConfig(ca, cert, key)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	} else if ca+cert+key != "" {
		return nil, errors.New("a KAFKA_TLS variable is set, but the address is not for TLS; start it with kafka+tls://")
	}
	user, password, mechanism := os.Getenv("KAFKA_SASL_USERNAME"), os.Getenv("KAFKA_SASL_PASSWORD"), os.Getenv("KAFKA_SASL_MECHANISM")
	if user+password+mechanism == "" {
		return options, nil
	}
	if user == "" || password == "" {
		return nil, errors.New("SASL needs both KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD")
	}
	switch strings.ToUpper(cmp.Or(mechanism, "SCRAM-SHA-512")) {
	case "SCRAM-SHA-512":
		return append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha512Mechanism())), nil
	case "SCRAM-SHA-256":
		return append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha256Mechanism())), nil
	case "PLAIN":
		if !t.TLS {
			return nil, errors.New("SASL PLAIN would send the password as it is; start the address with kafka+tls://, or use SCRAM")
		}
		return append(options, kgo.SASL(plain.Auth{User: user, Pass: password}.AsMechanism())), nil
	}
	return nil, errors.New("KAFKA_SASL_MECHANISM must be SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN")
}

func tlsConfig(ca, cert, key string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		pem, _ := os.ReadFile(ca) // the error would repeat the variable, which may hold a key by mistake
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("KAFKA_TLS_CA must name a readable file of PEM certificates")
		}
	}
	if cert+key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, errors.New("KAFKA_TLS_CERT and KAFKA_TLS_KEY must name readable PEM files of a certificate and its key")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
