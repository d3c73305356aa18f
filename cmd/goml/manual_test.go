//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/goml/goml/internal/check"
)

const repository = "../.."

// A page is one Markdown file of the manual.
type page struct {
	path   string // from the repository's root
	prose  string // all but the blocks
	blocks []block
}

// A block is fenced code.
type block struct {
	where          string // path:line of its first line
	language, text string
}

var (
	fence     = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	needs     = regexp.MustCompile(`^(#|//) Needs \S+`)
	savedAs   = regexp.MustCompile(`^# (\S+\.yaml)\b`)
	loopback  = regexp.MustCompile(`127\.0\.0\.1:\d+`)
	durations = regexp.MustCompile(`\b[\d.]+[nµm]?s\b`)
)

func manual() (pages []page) {
	for _, path := range append(check.Must(filepath.Glob(repository+"/docs/*.md")), repository+"/README.md") {
		text := string(check.Must(os.ReadFile(path)))
		p := page{path: strings.TrimPrefix(path, repository+"/"), prose: fence.ReplaceAllString(text, "")}
		for _, m := range fence.FindAllStringSubmatchIndex(text, -1) {
			where := fmt.Sprintf("%s:%d", p.path, strings.Count(text[:m[4]], "\n")+1)
			p.blocks = append(p.blocks, block{where, text[m[2]:m[3]], text[m[4]:m[5]]})
		}
		pages = append(pages, p)
	}
	return pages
}

// TestManual follows each page from the top, in a new folder that has only examples/, with an empty environment.
//
//	sh       runs, and must succeed
//	console  runs each line that starts with "$ ", which must print the lines below it; … stands for any text
//	yaml     is saved under the name in its first comment, and trained; a part of a file amends the page's last whole one
//	go       runs, as the page's Go blocks so far continue; see [snippets]
//	text     is a picture
//
// A block that starts with a comment such as "# Needs a Spark cluster." is only parsed, or compiled.
func TestManual(t *testing.T) {
	pages := slices.DeleteFunc(manual(), func(p page) bool { return p.path == "docs/architecture.md" }) // not for users
	program := snippets(t, pages)
	for _, p := range pages {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			r := reader{T: t, dir: t.TempDir(), addresses: map[string]string{}}
			check.Must(0, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS(repository+"/examples")))
			for _, b := range p.blocks {
				b.text = loopback.ReplaceAllStringFunc(b.text, r.freeAddress)
				r.follow(b)
			}
			if slices.ContainsFunc(p.blocks, block.isGo) {
				r.run(p.path, "exec '"+program+"' "+p.path)
			}
		})
	}
}

// A reader follows one page.
type reader struct {
	*testing.T
	dir       string
	pipeline  map[string]yaml.Node // the last whole one
	addresses map[string]string
}

// freeAddress returns what stands for an address of the page, on which something else may be listening.
func (r *reader) freeAddress(written string) string {
	if r.addresses[written] == "" {
		l := check.Must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		r.addresses[written] = l.Addr().String()
	}
	return r.addresses[written]
}

func (r *reader) follow(b block) {
	switch b.language {
	case "sh":
		if needs.MatchString(b.text) {
			b.text = "set -n\n" + b.text
		}
		r.run(b.where, b.text)
	case "console":
		for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			if got, _ := r.shell(command); !shows(want, got) {
				r.Fatalf("%s: %s printed:\n%s", b.where, command, got)
			}
		}
	case "yaml":
		r.train(b)
	case "go", "text":
	default:
		r.Fatalf("%s: no test takes a block of the language %q", b.where, b.language)
	}
}

func (r *reader) train(b block) {
	var keys map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(b.text), &keys); err != nil {
		r.Fatalf("%s: %v", b.where, err)
	}
	name, text := "pipeline.yaml", []byte(b.text)
	if m := savedAs.FindStringSubmatch(b.text); m != nil {
		name = m[1]
	}
	if keys["data"].Kind != 0 && keys["stages"].Kind != 0 {
		r.pipeline = keys
	} else {
		whole := map[string]yaml.Node{}
		maps.Copy(whole, r.pipeline)
		maps.Copy(whole, keys)
		text = check.Must(yaml.Marshal(whole))
	}
	if err := fitsSchema(r.T, text); err != nil {
		r.Fatalf("%s: %v", b.where, err)
	}
	if !needs.MatchString(b.text) {
		check.Must(0, os.WriteFile(filepath.Join(r.dir, name), text, 0o600))
		r.run(b.where, "goml train "+name+" -o '"+r.TempDir()+"'")
	}
}

func (r *reader) run(where, script string) {
	if printed, err := r.shell(script); err != nil {
		r.Fatalf("%s: %v:\n%s", where, err, printed)
	}
}

// shell runs a script, and returns all that it printed. What it leaves in the background ends with the page.
func (r *reader) shell(script string) (string, error) {
	for _, tool := range []string{"bash", "curl"} {
		if _, err := exec.LookPath(tool); err != nil && strings.Contains("bash "+script, tool+" ") {
			r.Skip("the rest of the page needs " + tool)
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Minute)
	defer cancel()
	log := check.Must(os.Create(filepath.Join(r.TempDir(), "printed")))
	defer log.Close()
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, log, log
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")} // TestMain put goml first on it
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check.Must(0, cmd.Start())
	err := cmd.Wait()
	if syscall.Kill(-cmd.Process.Pid, 0) == nil {
		r.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	}
	return string(check.Must(os.ReadFile(log.Name()))), err
}

// shows reports whether what a page shows is what was printed, apart from times and the width of blanks.
func shows(shown, printed string) bool {
	plain := func(s string) string { return strings.Join(strings.Fields(durations.ReplaceAllString(s, "1s")), " ") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(plain(shown)), "…", ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(plain(printed))
}
