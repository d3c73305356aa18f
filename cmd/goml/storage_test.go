//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/internal/s3test"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/rdd"
)

func TestS3(t *testing.T) {
	s3test.Start(t)
	testStorage(t, "s3a://"+s3test.Bucket+"/a b#1%")
}

func TestHDFS(t *testing.T) {
	jars := os.Getenv("GOML_TEST_HADOOP_JARS")
	if jars == "" {
		t.Skip("this needs Hadoop's servers: set GOML_TEST_HADOOP_JARS to their folder, and JAVA_HOME")
	}
	dir, ports := t.TempDir(), s3test.FreePorts(1)
	namenode := "127.0.0.1:" + ports[0]
	t.Setenv("HADOOP_CONF_DIR", dir)
	for _, pages := range []string{"hdfs", "datanode", "static"} { // the servers need the folders, which the jars lack
		check.Must(0, os.MkdirAll(filepath.Join(dir, "webapps", pages), 0o700))
	}
	server := func(class string, more ...string) *exec.Cmd {
		args := []string{"-XX:TieredStopAtLevel=1", "-Xmx256m", "-cp", dir + ":" + jars + "/*", "org.apache.hadoop.hdfs.server." + class}
		for _, setting := range []string{
			"fs.defaultFS=hdfs://" + namenode, "hadoop.tmp.dir=" + dir, "dfs.replication=1", "dfs.blocksize=1048576",
			"dfs.namenode.http-address=127.0.0.1:0", "dfs.webhdfs.enabled=false", "dfs.datanode.hostname=localhost",
			"dfs.datanode.address=127.0.0.1:0", "dfs.datanode.http.address=127.0.0.1:0", "dfs.datanode.ipc.address=127.0.0.1:0",
		} {
			args = append(args, "-D", setting)
		}
		cmd := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("JAVA_HOME"), "bin", "java"), append(args, more...)...)
		cmd.Stderr, cmd.SysProcAttr = t.Output(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		return cmd
	}
	start := func(class string, ready func() error) {
		cmd := server(class)
		check.Must(0, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		for deadline := time.Now().Add(2 * time.Minute); ready() != nil; time.Sleep(300 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal(ready())
			}
		}
	}
	check.Must(0, server("namenode.NameNode", "-format").Run())
	start("namenode.NameNode", func() error {
		conn, err := net.Dial("tcp", namenode)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	start("datanode.DataNode", func() error { return put("hdfs://"+namenode+"/ready", "yes") })
	testStorage(t, "hdfs://"+namenode+"/a b#1%")
}

func put(url, text string) error {
	return vfs.Put(url, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func names(dir string) string {
	var all []string
	for _, e := range check.Must(vfs.ReadDir(dir)) {
		all = append(all, e.Name())
	}
	return strings.Join(all, " ")
}

// testStorage does the same in a remote folder and in a local one, and compares.
func testStorage(t *testing.T, remote string) {
	local := t.TempDir()
	var rows, packed bytes.Buffer
	for i := range 90_000 { // several ranges, and blocks of HDFS
		fmt.Fprintf(&rows, "%d,%d.5,%d\n", i*7%1000, i%313, i*7%1000/500)
	}
	table := "x,z,label\n" + rows.String()
	zip := gzip.NewWriter(&packed)
	check.Must(zip.Write([]byte(table)))
	check.Must(0, zip.Close())
	for name, text := range map[string]string{
		"data/a.csv": table, "data/b.csv.gz": packed.String(), "data/_SUCCESS": "",
		"hive/z=1/a.csv": "x\n5\n", "hive/z=2.5/a.csv": "x\n700\n", "days/1/a.csv": table[:10] + "900,1,1\n3,4,0\n", "days/2/a.csv": table[:10] + "1,2,0\n",
		"a.libsvm": "1 1:2 3:4\n0 2:1\n", "a.jsonl": `{"x": 1, "z": 2}` + "\n", "links.edges": "a b\nb c\n",
		"p.yaml":     "data: data\ntest: data/a.csv\nstages: [{type: VectorAssembler, inputCols: [x, z], outputCol: features}, {type: LogisticRegression, name: lr, regParam: 0.1}]",
		"svm.yaml":   "data: a.libsvm\nstages: [{type: KMeans}]",
		"graph.yaml": "data: links.edges\nstages: [{type: PageRank}]",
	} {
		check.Must(0, put(remote+"/"+name, text))
		check.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(local, name)), 0o700))
		check.Must(0, os.WriteFile(filepath.Join(local, name), []byte(text), 0o600))
	}
	both := func(line string, files ...string) {
		t.Helper()
		var results [2][]byte
		for i, root := range []string{local, remote} {
			args := strings.Fields(line)
			for j := range args {
				args[j] = strings.Replace(args[j], "@", root+"/", 1)
			}
			if results[i] = output(t, args...); files != nil {
				results[i] = nil
			}
			for _, file := range files {
				results[i] = append(results[i], check.Must(vfs.ReadFile(root+"/"+file))...)
			}
		}
		if len(results[0]) == 0 || !bytes.Equal(results[0], results[1]) {
			t.Errorf("%s gives another result in %s", line, remote)
		}
	}
	check.Must(0, fs.WalkDir(os.DirFS("../../examples"), "spark-churn", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return put(remote+"/"+name, string(check.Must(os.ReadFile("../../examples/"+name))))
	}))
	check.Must(0, os.CopyFS(local+"/spark-churn", os.DirFS("../../examples/spark-churn")))
	both("import @spark-churn -o @imported", "imported/model.goml")
	both("train @graph.yaml -o @run", "run/model.goml", "run/result.parquet")
	both("train @svm.yaml -o @run/", "run/model.goml")
	both("train @p.yaml -o @run", "run/model.goml")
	if got := names(remote + "/run"); !strings.HasSuffix(got, "model.goml report.html run.json") {
		t.Errorf("the run has %s", got)
	}
	both("predict @run @days/*/a.c?v")
	both("predict @run @hive")
	both("predict @run/model.goml @a.jsonl")
	both("predict @run @data/a.csv -o @scores.parquet --select x,z,label", "scores.parquet")
	both("evaluate @run @scores.parquet --json")
	output(t, "plot", remote+"/run", "-o", remote+"/pages/plot.html")
	check.Must(0, check.Must(predict.Load(remote+"/run")).Save(remote+"/copy.goml"))
	check.Must(predict.Load(remote + "/copy.goml"))

	check.Must(0, put(remote+"/bad.csv", table+"1,oops,0\n"))
	before := check.Must(vfs.ReadFile(remote + "/scores.parquet"))
	for want, args := range map[string][]string{
		remote + "/bad.csv:90002": {"predict", remote + "/run", remote + "/bad.csv", "-o", remote + "/scores.parquet"},
		"would replace the input": {"predict", remote + "/run", remote + "/data", "-o", remote + "/data/a.csv"},
		`did you mean "a.jsonl"`:  {"predict", remote + "/run", remote + "/a.jsonk"},
		"folders within a folder": {"predict", remote + "/run", remote + "/days"},
		"no data file is there":   {"predict", remote + "/run", remote + "/absent/*.csv"},
		"it is a file":            {"train", remote + "/svm.yaml", "-o", remote + "/scores.parquet"},
	} {
		var stderr bytes.Buffer
		if run(t.Context(), args, io.Discard, &stderr) == 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("got %s, want %s", &stderr, want)
		}
	}
	if !bytes.Equal(check.Must(vfs.ReadFile(remote+"/scores.parquet")), before) {
		t.Error("a failure changed a file")
	}

	ctx, want := t.Context(), check.Must(rdd.TextFile(local+"/data", 5).Collect(t.Context()))
	lines := check.Must(rdd.TextFile(remote+"/data", 5).Checkpoint(ctx, remote+"/saved"))
	check.Must(0, lines.SaveAsTextFile(ctx, remote+"/text"))
	if !slices.Equal(check.Must(rdd.TextFile(remote+"/text").Collect(ctx)), want) {
		t.Error("the lines changed on their way")
	}
	if err := lines.Save(ctx, remote+"/text"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	check.Error(t, rdd.Parallelize([]string{"a", "b\nc"}, 2).SaveAsTextFile(ctx, remote+"/broken"), "line break")
	if _, err := vfs.Stat(remote + "/broken"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failure left a folder: %v", err)
	}
}
