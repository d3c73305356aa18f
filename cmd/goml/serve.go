package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/goml/goml/serve"
)

const tokenVariable = "GOML_TOKEN"

type serveFlags struct {
	config                      serve.Config
	address, maxBody            string
	tokenFile, certificate, key string
	reload                      time.Duration
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve RUN [--addr HOST:PORT]",
		Short: "Score rows and make recommendations over HTTP, and pick up a replaced model",
		Args:  arguments(1, 1),
	}
	var f serveFlags
	flags := cmd.Flags()
	flags.StringVar(&f.address, "addr", "127.0.0.1:8080", "where to listen; any address but a loopback one needs a token, and port 0 is any free one")
	flags.StringVar(&f.tokenFile, "token-file", "", "a file that holds the token which clients must send (default: $"+tokenVariable+", else none)")
	flags.StringVar(&f.certificate, "tls-cert", "", "a certificate in PEM, to serve HTTPS")
	flags.StringVar(&f.key, "tls-key", "", "the certificate's key")
	flags.StringVar(&f.maxBody, "max-body", humanize.IBytes(serve.DefaultMaxBody), "the largest request")
	flags.IntVar(&f.config.MaxRows, "max-rows", serve.DefaultMaxRows, "the most rows in a request")
	flags.DurationVar(&f.config.Timeout, "timeout", serve.DefaultTimeout, "the time for each of receiving a request, scoring it and sending the answer")
	flags.DurationVar(&f.reload, "reload", time.Second, "how often to look for a replaced model; 0 for never")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		address, secure, err := f.resolve()
		if err != nil {
			return usageError{err}
		}
		f.config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		server, err := serve.Open(args[0], f.config)
		if err != nil {
			return err
		}
		var listener net.Listener
		if listener, err = net.ListenTCP("tcp", address); err != nil {
			return fmt.Errorf("%w; give another --addr", err)
		}
		url := "http://" + listener.Addr().String()
		if secure != nil {
			listener, url = tls.NewListener(listener, secure), "https://"+listener.Addr().String()
		} else if !address.IP.IsLoopback() {
			f.config.Log.Warn("the token and the rows cross the network unencrypted; give --tls-cert and --tls-key, or put a proxy with TLS in front")
		}
		if f.reload > 0 {
			go server.Watch(cmd.Context(), f.reload)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Serving %s (model %s) at %s\n", printable(args[0]), server.ModelID(), url)
		return server.Serve(cmd.Context(), listener)
	}
	return cmd
}

// resolve completes the configuration, and returns where to listen and, for HTTPS, how.
func (f *serveFlags) resolve() (address *net.TCPAddr, secure *tls.Config, err error) {
	size, err := humanize.ParseBytes(f.maxBody)
	switch f.config.MaxBody = int64(min(size, math.MaxInt64)); {
	case err != nil || size == 0:
		return nil, nil, fmt.Errorf("--max-body %s: give a size such as 500kB or 8MiB", f.maxBody)
	case f.config.MaxRows <= 0 || f.config.Timeout <= 0 || f.reload < 0:
		return nil, nil, errors.New("--max-rows and --timeout must be above 0, and --reload cannot be below it")
	case (f.certificate == "") != (f.key == ""):
		return nil, nil, errors.New("give both --tls-cert and --tls-key")
	}
	if f.config.Token, err = f.token(); err != nil {
		return nil, nil, err
	}
	if err := f.config.Validate(); err != nil {
		return nil, nil, err
	}
	if address, err = net.ResolveTCPAddr("tcp", f.address); err != nil {
		return nil, nil, fmt.Errorf("--addr: %w; give HOST:PORT, as in 127.0.0.1:8080", err)
	}
	if err := f.config.CheckAddress(address); err != nil {
		return nil, nil, fmt.Errorf("%w: set %s or give --token-file, or listen on 127.0.0.1:%d", err, tokenVariable, address.Port)
	}
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return nil, nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	return address, secure, nil
}

// token returns the token, if there is one. A blank one is a slip that must not leave the server open.
func (f *serveFlags) token() (string, error) {
	token, given := os.LookupEnv(tokenVariable)
	from := tokenVariable
	if f.tokenFile != "" {
		text, err := os.ReadFile(f.tokenFile)
		if err != nil { // without the name, which may be the token itself
			return "", fmt.Errorf("--token-file: %w; give a file that holds the token", errors.Unwrap(err))
		}
		token, given, from = strings.TrimPrefix(string(text), "\ufeff"), true, "the --token-file"
	}
	if token = strings.TrimSpace(token); given && token == "" {
		return "", fmt.Errorf("%s is empty; make a token with: openssl rand -hex 16", from)
	}
	return token, nil
}
