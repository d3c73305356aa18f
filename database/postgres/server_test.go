//go:build unix

package postgres_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/rdd"
)

func TestMain(m *testing.M) {
	rdd.WorkerMain()
	os.Exit(m.Run())
}

// A server is a PostgreSQL of the test's own, on loopback, which asks for a password.
type server struct {
	url, password string
	conn          *pgconn.PgConn
}

func start(t *testing.T) *server {
	initdb, err := exec.LookPath("initdb")
	if debian := check.Must(filepath.Glob("/usr/lib/postgresql/*/bin/initdb")); len(debian) > 0 {
		initdb = debian[len(debian)-1]
	} else if err != nil {
		t.Skip("PostgreSQL is not installed; on Debian, apt-get install postgresql")
	}
	s, dir := &server{password: rand.Text()}, check.Must(os.MkdirTemp("", "goml-postgres"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	check.Must(0, os.WriteFile(filepath.Join(dir, "password"), []byte(s.password), 0o644))
	var as syscall.SysProcAttr
	if os.Getuid() == 0 { // which PostgreSQL refuses
		nobody := check.Must(user.Lookup("nobody"))
		uid, gid := check.Must(strconv.Atoi(nobody.Uid)), check.Must(strconv.Atoi(nobody.Gid))
		as.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check.Must(0, os.Chown(dir, uid, gid))
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), name), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &as
		return cmd
	}
	if printed, err := command("initdb", "-U", "ana", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	free := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	// The settings after fsync change how values are printed, which must not change what is read.
	postgres := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", "", "-c", "fsync=off",
		"-c", "datestyle=SQL,DMY", "-c", "timezone=UTC-9", "-c", "extra_float_digits=-3")
	check.Must(0, postgres.Start())
	t.Cleanup(func() {
		_ = postgres.Process.Signal(syscall.SIGQUIT)
		_ = postgres.Wait()
	})
	s.url = fmt.Sprintf("postgres://ana@127.0.0.1:%d/postgres", port)
	t.Setenv("PGPASSWORD", s.password)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if s.conn, err = pgconn.Connect(t.Context(), s.url); err == nil {
			t.Cleanup(func() { s.conn.Close(context.Background()) })
			return s
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// sql runs statements, and returns the last one's rows as psql -At would.
func (s *server) sql(statements string) string {
	results := check.Must(s.conn.Exec(context.Background(), statements).ReadAll())
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}
