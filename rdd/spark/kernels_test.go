package spark

import (
	"strings"
	"testing"
)

func TestDriverNarrowsItsKernels(t *testing.T) {
	for _, c := range []struct{ driver, worker, want string }{
		{"plain avx2 avx512", "plain avx2", "avx2"},
		{"plain avx2 avx512", "plain neon", "plain"},
		{"plain neon", "plain avx2 avx512", "plain"},
		{"plain neon", "plain", "plain"},
	} {
		if got := widestShared(strings.Fields(c.driver), strings.Fields(c.worker)); got != c.want {
			t.Errorf("a driver with %s and a worker with %s: got %s, want %s", c.driver, c.worker, got, c.want)
		}
	}
}
