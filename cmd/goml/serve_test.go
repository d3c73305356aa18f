package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goml/goml/internal/check"
)

func TestServePicksUpANewRun(t *testing.T) {
	dir, token := t.TempDir(), strings.Repeat("ab", 16)
	check.Must(0, os.WriteFile(filepath.Join(dir, "token"), []byte(token+"\r\n"), 0o600))
	output(t, "train", "../../examples/penguins.yaml", "-o", dir)
	ctx, stop := context.WithCancel(t.Context())
	r, w := io.Pipe()
	status := make(chan int)
	go func() {
		defer w.Close()
		status <- run(ctx, []string{"serve", dir, "--addr", "127.0.0.1:0", "--reload", "5ms", "--token-file", filepath.Join(dir, "token")}, w, io.Discard)
	}()
	_, url, _ := strings.Cut(strings.TrimSpace(check.Must(bufio.NewReader(r).ReadString('\n'))), " at ")
	score := func() string {
		const row = `{"island": "Biscoe", "sex": "male", "bill_length_mm": 47, "bill_depth_mm": 15, "flipper_length_mm": 215, "body_mass_g": null}`
		request := check.Must(http.NewRequest(http.MethodPost, url+"/predict", strings.NewReader(row)))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
		answer := check.Must(http.DefaultClient.Do(request))
		defer answer.Body.Close()
		body := string(check.Must(io.ReadAll(answer.Body)))
		if !strings.Contains(body, `"prediction":"Gentoo"`) {
			t.Fatalf("got %s", body)
		}
		return body
	}
	first := score()
	output(t, "train", "../../examples/penguins.yaml", "-o", dir, "--set", "lr.regParam=0.1")
	for deadline := time.Now().Add(time.Minute); score() == first; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the new model is not served")
		}
	}
	if stop(); <-status != 0 {
		t.Error("a shutdown is a failure")
	}
}
