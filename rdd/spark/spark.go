// Package spark runs an engine's tasks on an Apache Spark cluster, where nothing need be installed.
//
// [Connect] starts a small Java application with spark-submit, and ships this program to the executors. Spark places
// and retries tasks, and carries broadcasts and shuffles. For each core of an executor, one copy of the program
// computes and caches partitions; its main must begin with [rdd.WorkerMain].
package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/rdd"
	"github.com/goml/goml/rdd/internal/wire"
)

// Config says where and how to run.
type Config struct {
	// Master is as for spark-submit: spark://host:7077, yarn or k8s://….
	Master string
	// Conf holds Spark's settings. Those that look like secrets reach it through a pipe, and are struck from its log.
	Conf map[string]string
	// PropertiesFile is a file of settings that spark-submit reads instead of spark-defaults.conf.
	PropertiesFile string
	// Binary is this program built for the executors' system; "" means the running one.
	Binary string
	// Memory is each worker's budget for cached data, as in [rdd.Config]; 0 means 1 GiB. A worker's heap is held to
	// twice that and 256 MiB, which is added to the executors' memory overhead for each of their cores.
	Memory int64
	// Wait is how long to wait for an executor while there is none; 0 means two minutes.
	Wait time.Duration
	// Log, if set, is given the log of Spark's driver.
	Log io.Writer
}

// A Cluster is a running Spark application, to be set in [rdd.Config]. It runs one job at a time.
type Cluster struct {
	config Config
	shim   *shim
	turn   chan struct{} // holds a token while a job runs
	homes  placement

	mu   sync.Mutex
	held map[int64]bool // the keys of broadcasts and stored chunks
}

var _ rdd.Cluster = (*Cluster)(nil)

// Connect starts an application and waits until its workers answer. The context bounds only that.
//
// So that all compute alike, it narrows this process's vector kernels to a set that every worker has.
// No model may be fitted or used meanwhile.
func Connect(ctx context.Context, config Config) (*Cluster, error) {
	config.Memory, config.Wait = cmp.Or(max(config.Memory, 0), 1<<30), cmp.Or(config.Wait, 2*time.Minute)
	shim, err := submit(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, shim: shim, turn: make(chan struct{}, 1), held: map[int64]bool{}}
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) error {
	for key, value := range c.config.Conf {
		if IsSecret(key, value) {
			c.shim.send(wire.Header{Kind: wire.Setting}, []byte(key+"="+value))
		}
	}
	starting, cancel := context.WithTimeoutCause(ctx, c.config.Wait+time.Minute,
		fmt.Errorf("the cluster at %s did not accept the application in time", c.config.Master))
	defer cancel()
	defer context.AfterFunc(starting, c.shim.hangUp)()
	if _, err := c.shim.call(starting, wire.Header{Kind: wire.Start, Key: 2*c.config.Memory + 256<<20}, nil); err != nil {
		return err
	}
	for greeted := []slot(nil); ; { // more executors may come while the first are greeted
		if err := c.muster(ctx); err != nil || slices.Equal(greeted, c.homes.slots) {
			return err
		}
		greeted = c.homes.slots
		if err := c.greet(ctx, len(greeted)); err != nil {
			return err
		}
	}
}

// greet starts the workers, checks that they are this program, and agrees on the kernels.
func (c *Cluster) greet(ctx context.Context, workers int) error {
	job := &wire.Job{Buckets: 1}
	for p := range workers {
		job.Partitions = append(job.Partitions, p)
	}
	results, err := c.Run(ctx, job)
	if err != nil {
		return err
	}
	source, _, _ := strings.Cut(wire.Identity(), "\n")
	for _, r := range results {
		theirs, sets, _ := strings.Cut(string(r.Outcome), "\n")
		if theirs != source {
			return fmt.Errorf("the worker binary is %s, but the driver is %s; build both from one source", theirs, source)
		}
		if has := strings.Split(sets, " "); !slices.Contains(has, kernel.Active()) {
			if err := kernel.Use(widestShared(kernel.Available(), has)); err != nil {
				return err
			}
		}
	}
	return nil
}

// widestShared returns the last of our kernel sets that is also theirs. Two architectures share only the first.
func widestShared(ours, theirs []string) string {
	for len(ours) > 1 && !slices.Contains(theirs, ours[len(ours)-1]) {
		ours = ours[:len(ours)-1]
	}
	return ours[len(ours)-1]
}

// muster brings the placement up to date with the executors, and waits while there is none.
func (c *Cluster) muster(ctx context.Context) error {
	for deadline := time.Now().Add(c.config.Wait); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		executors, err := c.shim.call(ctx, wire.Header{Kind: wire.Executors}, nil)
		if err != nil {
			return err
		}
		var slots []slot
		for _, e := range executors {
			for worker := range int(e.Index) {
				slots = append(slots, slot{string(e.Data), worker})
			}
		}
		if len(slots) > 0 {
			c.homes.update(slots)
			return nil
		}
	}
	return fmt.Errorf("the cluster at %s gave no executor in %v; check that it has the cores and the memory free", c.config.Master, c.config.Wait)
}

// Close ends the application, and with it the executors and their workers.
func (c *Cluster) Close() { c.shim.close() }

// Memory returns each worker's budget.
func (c *Cluster) Memory() int64 { return c.config.Memory }

// Holds is for the engine.
func (c *Cluster) Holds(key int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held[key]
}

// Run is for the engine.
func (c *Cluster) Run(ctx context.Context, job *wire.Job) (map[int]*wire.Result, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for _, value := range job.Values {
		if len(value) > 2e9 {
			return nil, errors.New("a broadcast or a parallelized slice is over 2 GB, which Spark cannot carry; read such data from files")
		}
	}
	if err := c.muster(ctx); err != nil {
		return nil, err
	}
	fresh := c.supply(job)
	for home, partitions := range c.homes.deal(job.Partitions) {
		c.shim.send(wire.Header{Kind: wire.Lane, Index: int64(home.worker)}, []byte(home.executor))
		for _, p := range partitions {
			c.shim.send(wire.Header{Kind: wire.Task, Partition: int64(p)}, nil)
		}
	}
	frames, err := c.shim.call(ctx, wire.Header{Kind: wire.Run, Key: job.Key, Bucket: int64(job.Buckets), Index: int64(job.Mode)}, job.Request)
	c.mu.Lock()
	for _, key := range fresh {
		c.held[key] = err == nil
	}
	c.mu.Unlock()
	if err != nil {
		return nil, err
	}
	results := map[int]*wire.Result{}
	for _, f := range frames {
		r := cmp.Or(results[int(f.Partition)], new(wire.Result))
		switch results[int(f.Partition)] = r; f.Kind {
		case wire.Chunk:
			r.Chunks = append(r.Chunks, f.Data)
		case wire.Done:
			r.Outcome = f.Data
		}
	}
	return results, nil
}

// supply has Spark hold what the job needs and drop what is dead. It returns the keys that the job adds.
func (c *Cluster) supply(job *wire.Job) (fresh []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.held {
		if !job.Live[key] {
			c.shim.send(wire.Header{Kind: wire.Drop, Key: key}, nil)
			delete(c.held, key)
		}
	}
	for key, value := range job.Values {
		if !c.held[key] {
			c.shim.send(wire.Header{Kind: wire.Broadcast, Key: key}, value)
			fresh = append(fresh, key)
		}
	}
	for _, key := range slices.AppendSeq(slices.Clone(job.Reads), maps.Keys(job.Values)) {
		c.shim.send(wire.Header{Kind: wire.Use, Key: key}, nil)
	}
	if job.Mode != wire.Collect {
		fresh = append(fresh, job.Key)
	}
	return fresh
}
