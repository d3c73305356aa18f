// Package kafka is the stream source of a Kafka topic.
//
// It joins no consumer group: the offsets are in the stream's checkpoint, where they are committed with the output.
// It reads only committed transactions, and takes up partitions that are added.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/goml/goml/stream"
)

// A Topic is a source whose records' values are rows: JSON objects, or lines of CSV with no header, LIBSVM or text.
//
// Secrets come from the environment: KAFKA_SASL_USERNAME, KAFKA_SASL_PASSWORD and KAFKA_SASL_MECHANISM, and the
// files KAFKA_TLS_CA, KAFKA_TLS_CERT and KAFKA_TLS_KEY.
type Topic struct {
	Brokers []string // each host:port
	Topic   string
	TLS     bool
	// Latest makes a new stream start after the records that are there, not with the earliest.
	Latest bool
	// AllowDataLoss goes on with a warning, where the stream would stop, if records were deleted before it read them.
	AllowDataLoss bool
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Parse reads kafka://HOST:PORT,…/TOPIC, or kafka+tls://…, with Spark's options startingOffsets=earliest|latest and
// failOnDataLoss=true|false as its query. No error repeats the text.
func Parse(address string) (t Topic, _ error) {
	scheme, rest, _ := strings.Cut(address, "://")
	if strings.Contains(rest, "@") {
		return t, errors.New("a Kafka address must hold no user or password; set KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD")
	}
	rest, query, _ := strings.Cut(rest, "?")
	brokers, topic, _ := strings.Cut(rest, "/")
	options, err := url.ParseQuery(query)
	if err != nil || scheme != "kafka" && scheme != "kafka+tls" || brokers == "" || !topicName.MatchString(topic) {
		return t, errors.New("write a Kafka topic as kafka://HOST:PORT/TOPIC or kafka+tls://HOST:PORT/TOPIC")
	}
	t = Topic{Brokers: strings.Split(brokers, ","), Topic: topic, TLS: scheme == "kafka+tls"}
	for name := range options {
		value := options.Get(name)
		fail, notBool := strconv.ParseBool(value)
		switch {
		case name == "startingOffsets" && (value == "earliest" || value == "latest"):
			t.Latest = value == "latest"
		case name == "failOnDataLoss" && notBool == nil:
			t.AllowDataLoss = !fail
		default:
			return t, errors.New("a Kafka address takes only startingOffsets=earliest|latest and failOnDataLoss=true|false")
		}
	}
	return t, nil
}

// Name implements [stream.Source]. It leaves out the brokers, which may change; the position holds the topic's id.
func (t Topic) Name() (string, error) { return "the Kafka topic " + t.Topic, nil }

// Open implements [stream.Source].
func (t Topic) Open(ctx context.Context, start stream.Start) (stream.Reader, error) {
	if len(t.Brokers) == 0 || t.Topic == "" {
		return nil, errors.New("a Kafka source needs brokers and a topic")
	}
	options, err := t.security()
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(t.Brokers...), kgo.ClientID("goml"), kgo.DisableClientMetrics(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that the position reaches the end of a partition that ends with a transaction
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxBytes(16<<20), kgo.FetchMaxPartitionBytes(4<<20), kgo.FetchMaxWait(500*time.Millisecond), kgo.MetadataMinAge(time.Second),
	)...)
	if err != nil {
		return nil, err
	}
	r := &reader{Topic: t, client: client, admin: kadm.NewClient(client), once: start.Once, consumed: map[int32]bool{}}
	if err := r.begin(ctx, start.Position); err != nil {
		client.Close()
		return nil, fmt.Errorf("topic %s at %s: %w", t.Topic, strings.Join(t.Brokers, ","), err)
	}
	return r, nil
}
