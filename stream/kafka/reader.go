package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/stream"
)

// Tests shorten these.
var (
	surveyEvery = 10 * time.Second
	patience    = 15 * time.Second // for an answer, and for records that should be there
)

// A position is what a checkpoint holds.
type position struct {
	TopicID string          `json:"topicId"`
	Next    map[int32]int64 `json:"next"` // by partition
}

type reader struct {
	Topic
	position
	client   *kgo.Client
	admin    *kadm.Client
	consumed map[int32]bool
	fetched  []*kgo.Record // and not yet returned
	once     bool
	ends     map[int32]int64 // at the start

	surveyed, heard time.Time
}

// errLoss is what the stream cannot go on after, unless told to.
var errLoss = errors.New("to go on with the earliest records that are left, add ?failOnDataLoss=false to the address")

func (r *reader) begin(ctx context.Context, saved []byte) error {
	r.Next, r.heard = map[int32]int64{}, time.Now()
	if saved != nil {
		if err := json.Unmarshal(saved, &r.position); err != nil {
			return fmt.Errorf("the checkpoint's position: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := r.client.Ping(ctx); err != nil { // which fails at once, and with the cause
		return fmt.Errorf("%w; check the address, and whether the broker needs TLS or SASL", err)
	}
	ends, err := offsetsOf(r.admin.ListCommittedOffsets(ctx, r.Topic.Topic))
	if err != nil {
		return err
	}
	if r.ends = ends; saved == nil && r.Latest {
		r.Next = maps.Clone(ends)
	}
	return r.survey(ctx)
}

func offsetsOf(listed kadm.ListedOffsets, err error) (map[int32]int64, error) {
	offsets := map[int32]int64{}
	listed.Each(func(o kadm.ListedOffset) { offsets[o.Partition] = o.Offset })
	return offsets, cmp.Or(err, listed.Error())
}

// survey checks the position against what the brokers have, and starts on the partitions that are not being read.
func (r *reader) survey(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r.surveyed = time.Now()
	name := r.Topic.Topic
	topics, err := r.admin.ListTopicsWithInternal(ctx, name)
	if err = cmp.Or(err, topics[name].Err); err != nil {
		return err
	}
	starts, err := offsetsOf(r.admin.ListStartOffsets(ctx, name))
	if err != nil {
		return err
	}
	ends, err := offsetsOf(r.admin.ListEndOffsets(ctx, name))
	if err != nil {
		return err
	}
	lose := func(format string, args ...any) error {
		if !r.AllowDataLoss {
			return fmt.Errorf("%s; %w", fmt.Sprintf(format, args...), errLoss)
		}
		ml.Warn(ctx, "in topic %s, %s", name, fmt.Sprintf(format, args...))
		return nil
	}
	id := topics[name].ID.String()
	if none := (kadm.TopicID{}).String(); r.TopicID != id && r.TopicID != "" && r.TopicID != none {
		if err := lose("the checkpoint belongs to another topic of this name, which was deleted or is in another cluster"); err != nil {
			return err
		}
		r.client.PurgeTopicsFromConsuming(name)
		r.Next, r.consumed, r.fetched = map[int32]int64{}, map[int32]bool{}, nil
	}
	r.TopicID = id
	added, begun := map[int32]kgo.Offset{}, len(r.Next) > 0
	for p, start := range starts {
		next, known := r.Next[p]
		switch {
		case r.consumed[p]:
			continue
		case !known && begun && start > 0:
			err = lose("the new partition %d has lost its offsets up to %d before they were read", p, start-1)
		case known && next < start:
			err = lose("partition %d has lost its offsets %d to %d before they were read", p, next, start-1)
		case known && next > ends[p]:
			err = lose("partition %d ends at offset %d, and the checkpoint is at %d", p, ends[p], next)
		}
		if err != nil {
			return err
		}
		r.Next[p] = min(max(next, start), ends[p])
		added[p] = kgo.NoResetOffset().At(r.Next[p])
	}
	for p := range added {
		r.consumed[p] = true
	}
	r.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{name: added})
	return nil
}

func (r *reader) Read(ctx context.Context, limit int) ([]stream.Piece, error) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, nil
	}
	pieces, size := map[int32]*stream.Piece{}, 0
	var err error
	if time.Since(r.surveyed) > surveyEvery && ctx.Err() == nil {
		if err = r.survey(context.WithoutCancel(ctx)); err != nil && !errors.Is(err, errLoss) && !r.once {
			ml.Warn(ctx, "topic %s cannot be reached, and is tried again: %v", r.Topic.Topic, err)
			err = nil
		}
	}
	for due := false; err == nil && size < limit && (len(r.fetched) > 0 || !due); {
		switch {
		case len(r.fetched) > 0:
			size, r.fetched = size+r.add(pieces, r.fetched[0]), r.fetched[1:]
		case r.once && r.reachedEnds():
			err = io.EOF
		default:
			err = r.poll(ctx)
			due = ctx.Err() != nil
		}
	}
	if r.once && err == nil && size == 0 && time.Since(r.heard) > patience && r.surveyed.After(r.heard) {
		ml.Warn(ctx, "in topic %s, no record came for the last offsets, which were compacted away or await a transaction; the next run tries them again", r.Topic.Topic)
		err = io.EOF
	}
	var all []stream.Piece
	for _, p := range slices.Sorted(maps.Keys(pieces)) {
		all = append(all, *pieces[p])
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a broken connection wraps it
		err = fmt.Errorf("topic %s: %w", r.Topic.Topic, err)
	}
	return all, err
}

func (r *reader) reachedEnds() bool {
	for p, end := range r.ends {
		if r.Next[p] < end {
			return false
		}
	}
	return true
}

// poll waits for records. It is called only when all those fetched have been used.
func (r *reader) poll(ctx context.Context) error {
	fetches := r.client.PollFetches(ctx)
	if r.fetched = fetches.Records(); len(r.fetched) > 0 {
		r.heard = time.Now()
	}
	for _, e := range fetches.Errors() {
		_, truncated := errors.AsType[*kgo.ErrDataLoss](e.Err)
		switch {
		case errors.Is(e.Err, context.Canceled), errors.Is(e.Err, context.DeadlineExceeded):
		case truncated && r.AllowDataLoss:
			ml.Warn(ctx, "%v", e.Err)
		case errors.Is(e.Err, kerr.OffsetOutOfRange), errors.Is(e.Err, kerr.UnknownTopicID): // a survey tells what was lost
			r.client.RemoveConsumePartitions(map[string][]int32{e.Topic: {e.Partition}})
			r.fetched = slices.DeleteFunc(r.fetched, func(record *kgo.Record) bool { return record.Partition == e.Partition })
			r.consumed[e.Partition], r.surveyed = false, time.Time{}
		case kerr.IsRetriable(e.Err):
			ml.Warn(ctx, "topic %s cannot be read, and is tried again: %v", e.Topic, e.Err)
		default:
			r.fetched = nil
			return e.Err
		}
	}
	return nil
}

// add puts a record's lines in its partition's piece, and returns their size.
func (r *reader) add(pieces map[int32]*stream.Piece, record *kgo.Record) int {
	if r.once && record.Offset >= r.ends[record.Partition] {
		r.Next[record.Partition] = max(r.Next[record.Partition], r.ends[record.Partition])
		return 0
	}
	r.Next[record.Partition] = record.Offset + 1
	value := bytes.TrimSuffix(record.Value, []byte{'\n'})
	if record.Attrs.IsControl() || len(value) == 0 { // as a tombstone is
		return 0
	}
	p := pieces[record.Partition]
	if p == nil {
		p = &stream.Piece{Name: fmt.Sprintf("%s/%d", record.Topic, record.Partition)}
		pieces[record.Partition] = p
	}
	lines := 1 + bytes.Count(value, []byte{'\n'})
	if lines > 1 && value[0] == '{' && json.Valid(value) { // one object, indented
		value, lines = bytes.ReplaceAll(value, []byte{'\n'}, []byte{' '}), 1
	}
	p.Text = append(append(p.Text, value...), '\n')
	for range lines {
		p.Offsets = append(p.Offsets, record.Offset)
	}
	return len(value) + 1
}

func (r *reader) Position() ([]byte, error) { return json.Marshal(r.position) }

func (r *reader) Close() error {
	r.client.Close()
	return nil
}
