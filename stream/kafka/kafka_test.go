package kafka

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/stream"
	"github.com/goml/goml/stream/internal/crashtest"
)

func TestMain(m *testing.M) {
	surveyEvery = 20 * time.Millisecond
	crashtest.Main(m, func(address string) stream.Source { return check.Must(Parse(address)) })
}

// A rig is a broker with the topic "rows", and a query on that.
type rig struct {
	stream.Query
	t        *testing.T
	cluster  *kfake.Cluster
	producer *kgo.Client
	address  string
	warnings string
	read     int
}

func newRig(t *testing.T, partitions int32, options ...kfake.Opt) *rig {
	r := &rig{t: t, cluster: check.Must(kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(partitions, "rows"))...))}
	t.Cleanup(r.cluster.Close)
	r.producer, r.address = r.client(), "kafka://"+r.cluster.ListenAddrs()[0]+"/rows"
	r.Query = stream.Query{
		Source: check.Must(Parse(r.address)), Model: crashtest.Run(), Once: true, Interval: 5 * time.Millisecond,
		Output: stream.Output{Folder: filepath.Join(t.TempDir(), "out")},
	}
	return r
}

func (r *rig) client(options ...kgo.Opt) *kgo.Client {
	client := check.Must(kgo.NewClient(append(options, kgo.SeedBrokers(r.cluster.ListenAddrs()...), kgo.DisableClientMetrics(), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))...))
	r.t.Cleanup(client.Close)
	return client
}

func (r *rig) send(client *kgo.Client, partition int32, values ...string) {
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: "rows", Partition: partition, Value: []byte(value)})
	}
	check.Must(0, client.ProduceSync(r.t.Context(), records...).FirstErr())
}

func (r *rig) run(ctx context.Context) error {
	_, err := r.Run(ml.WithObserver(ctx, ml.Observer{Warning: func(message string) { r.warnings += message + "\n" }}))
	return err
}

// expect runs the query, and checks the ids that it adds to the output.
func (r *rig) expect(want string) {
	r.t.Helper()
	if err := r.run(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	all := crashtest.Column(r.t, r.Output.Folder, "id")
	if got := strings.Join(slices.Sorted(slices.Values(all[r.read:])), " "); got != want {
		r.t.Fatalf("got %q, want %q", got, want)
	}
	r.read = len(all)
}

func TestKilledKafkaStreamHasEachRowOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	crashtest.Kill(t, r.address, func(from, to int) {
		var values [3][]string
		for id := from; id < to; id++ {
			values[id%3] = append(values[id%3], crashtest.Row(id))
		}
		for p := range values {
			r.send(r.producer, int32(p), values[p]...)
		}
	})
}

func TestRecordsAsRows(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	r.expect("")
	r.send(r.producer, 0, "{\n \"id\": 1,\n \"x\": 1\n}", "", `{"id":2,"x":1}`+"\n"+`{"id":3,"x":1}`, `{"id":4,"x":"oops"}`, "\x00\xff", `{"id":5}`)
	r.send(r.producer, 1, `{"id":6,"x":1}`)
	check.Error(t, r.run(t.Context()), "rows/0:3:", "oops")
	r.Rejects = t.TempDir()
	r.expect("1 2 3 6")
	if got := fmt.Sprint(crashtest.Column(t, r.Rejects, "line")); got != "[3 4 5]" {
		t.Errorf("the bad offsets are %s", got)
	}

	r = newRig(t, 1)
	r.Rejects = t.TempDir()
	r.send(r.producer, 0, "id,x", "1,1", "\"2,1", "3\",1", "id,x\n4,1\n")
	r.expect("1 3\" 4")
}

func TestOnlyCommittedTransactionsAreRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	writer := r.client(kgo.TransactionalID("writer"))
	for _, c := range []struct {
		id  string
		end kgo.TransactionEndTry
	}{{"1", kgo.TryCommit}, {"", kgo.TryAbort}, {"3", kgo.TryCommit}} {
		check.Must(0, writer.BeginTransaction())
		r.send(writer, 0, "0"[len(c.id):]+c.id+",1")
		r.expect("")
		check.Must(0, writer.EndTransaction(t.Context(), c.end))
		r.expect(c.id)
	}
}

func TestAddedPartitionsAreRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.send(r.producer, 0, "0,1")
	r.Source = check.Must(Parse(r.address + "?startingOffsets=latest"))
	r.expect("")
	r.send(r.producer, 0, "1,1")
	r.until("2", func() {
		check.Must(kadm.NewClient(r.producer).CreatePartitions(t.Context(), 1, "rows"))
		r.send(r.client(), 1, "2,1")
	})
	r.Once, r.Each = true, nil
	check.Must(kadm.NewClient(r.producer).CreatePartitions(t.Context(), 1, "rows"))
	if r.read = 2; fmt.Sprint(crashtest.Column(t, r.Output.Folder, "id")) != "[1 2]" {
		t.Fatal("the running stream missed the new partition")
	}
	r.send(r.client(), 2, "3,1")
	r.expect("3")
}

func TestLostRecordsStopTheStream(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	strict, lenient := r.Source, check.Must(Parse(r.address+"?failOnDataLoss=false"))
	r.send(r.producer, 0, "1,1")
	r.expect("1")
	r.send(r.producer, 0, "2,1", "3,1", "4,1")
	check.Must(0, r.cluster.DeleteRecords("rows", 0, 3))
	check.Error(t, r.run(t.Context()), "offsets 1 to 2", "failOnDataLoss=false")
	r.Source = lenient
	if r.expect("4"); !strings.Contains(r.warnings, "offsets 1 to 2") {
		t.Errorf("the warnings are %q", r.warnings)
	}

	// The topic is made anew while the stream runs.
	r.send(r.producer, 0, "5,1")
	r.Source, r.Once, r.Each = strict, false, func(context.Context, stream.Batch) error {
		check.Must(0, r.cluster.DeleteTopic("rows"))
		check.Must(0, r.cluster.CreateTopic("rows", 1, nil))
		r.send(r.client(), 0, "6,1")
		return nil
	}
	ctx, stop := context.WithCancel(t.Context())
	defer time.AfterFunc(time.Minute, stop).Stop()
	check.Error(t, r.run(ctx), "another topic of this name")
	r.Source, r.Once, r.Each = lenient, true, nil
	r.expect("5 6")

	r.Source, r.Output.Folder = check.Must(Parse(r.address+"2")), t.TempDir()
	check.Error(t, r.run(t.Context()), "topic rows2", "UNKNOWN_TOPIC")
}

// until runs the stream until it has seen the id, and calls first with its first batch.
func (r *rig) until(id string, first func()) (ids []string) {
	ctx, stop := context.WithTimeout(r.t.Context(), time.Minute)
	defer stop()
	r.Once, r.Each = false, func(ctx context.Context, b stream.Batch) error {
		if ids = append(ids, crashtest.Cells(ctx, b.Rows, "id")...); b.Number == 0 {
			first()
		} else if slices.Contains(ids, id) {
			stop()
		}
		return nil
	}
	check.Must(0, r.run(ctx))
	return ids
}

func TestRecordsThatExpireWhileTheStreamRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.Source = check.Must(Parse(r.address + "?failOnDataLoss=false"))
	r.send(r.producer, 0, "0,1")
	ids := r.until("3", func() {
		r.send(r.producer, 0, "1,1")
		time.Sleep(50 * time.Millisecond) // the client fetches that ahead, and then mostly no more
		r.send(r.producer, 0, "2,1", "3,1")
		check.Must(0, r.cluster.DeleteRecords("rows", 0, 3))
	})
	if t.Log(ids); ids[len(ids)-1] != "3" || slices.Contains(ids, "2") == strings.Contains(r.warnings, "to 2 before they were read") {
		t.Errorf("got %v, and the warnings %q", ids, r.warnings)
	}
}

func TestABrokerThatRestarts(t *testing.T) {
	t.Parallel()
	data := kfake.DataDir(t.TempDir())
	r := newRig(t, 1, data)
	port := int(netip.MustParseAddrPort(r.cluster.ListenAddrs()[0]).Port())
	r.send(r.producer, 0, "0,1")
	back := make(chan *kfake.Cluster, 1)
	ids := r.until("1", func() {
		r.cluster.Close()
		time.AfterFunc(200*time.Millisecond, func() {
			again := check.Must(kfake.NewCluster(data, kfake.Ports(port)))
			r.send(r.producer, 0, "1,1")
			back <- again
		})
	})
	if (<-back).Close(); fmt.Sprint(ids) != "[0 1]" {
		t.Errorf("got %v", ids)
	}
}

func TestTLSAndSASL(t *testing.T) {
	server := httptest.NewTLSServer(nil) // for its certificate
	server.Close()
	server.TLS.NextProtos = nil
	ca := filepath.Join(t.TempDir(), "ca.pem")
	check.Must(0, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	const secret = "a test's own password"
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		r := newRig(t, 1, kfake.TLS(server.TLS), kfake.EnableSASL(), kfake.Superuser(mechanism, "me", secret))
		topic := check.Must(Parse(strings.Replace(r.address, "kafka", "kafka+tls", 1)))
		t.Setenv("KAFKA_TLS_CA", "")
		t.Setenv("KAFKA_SASL_MECHANISM", mechanism)
		t.Setenv("KAFKA_SASL_USERNAME", "me")
		t.Setenv("KAFKA_SASL_PASSWORD", secret+"?")
		if mechanism == "PLAIN" {
			check.Error(t, r.run(t.Context()), "would send the password")
		}
		r.Source = topic
		check.Error(t, r.run(t.Context()), "certificate")
		t.Setenv("KAFKA_TLS_CA", ca)
		if err := r.run(t.Context()); err == nil || strings.Contains(err.Error(), secret) {
			t.Fatalf("a wrong password gave %v", err)
		}
		t.Setenv("KAFKA_SASL_PASSWORD", secret)
		r.send(r.client(check.Must(topic.security())...), 0, "1,1")
		r.expect("1")
	}
}

func TestAddresses(t *testing.T) {
	if got := fmt.Sprint(check.Must(Parse("kafka+tls://a:1,b:2/t?startingOffsets=latest&failOnDataLoss=false"))); got != "{[a:1 b:2] t true true true}" {
		t.Errorf("got %s", got)
	}
	for _, address := range []string{"kafka://me:secret@a/t", "kafka://a/t?password=secret", "kafka://secret", "kafka:///secret", "kafkas://a/secret"} {
		if _, err := Parse(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
