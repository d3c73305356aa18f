package neon

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func assembly(t *testing.T) string {
	text, err := os.ReadFile("../../neon_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestWordsAreWhatTheirCommentsSay(t *testing.T) {
	objdump, err := exec.LookPath("aarch64-linux-gnu-objdump")
	if err != nil {
		t.Skip("needs Debian's binutils-aarch64-linux-gnu")
	}
	words := regexp.MustCompile(`WORD \$(\w+) // (.*)`).FindAllStringSubmatch(assembly(t), -1)
	var code []byte
	for _, w := range words {
		word, err := strconv.ParseUint(w[1], 0, 32)
		if err != nil {
			t.Fatal(err)
		}
		code = binary.LittleEndian.AppendUint32(code, uint32(word))
	}
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command(objdump, "-D", "-b", "binary", "-m", "aarch64", "--no-show-raw-insn", path).Output()
	lines := regexp.MustCompile(`(?m)^ *\w+:\t(.*)`).FindAllStringSubmatch(string(listing), -1)
	if err != nil || len(lines) != len(words) || len(words) == 0 {
		t.Fatalf("%d instructions for %d words: %v", len(lines), len(words), err)
	}
	for i, w := range words {
		if got := strings.ReplaceAll(lines[i][1], "\t", " "); got != w[2] {
			t.Errorf("%s is %s, not %s", w[1], got, w[2])
		}
	}
}

// Linux leaves R18 alone, so no run there would show that it was used.
func TestReservedRegistersAreLeftAlone(t *testing.T) {
	if line := regexp.MustCompile(`.*\bR(18|2[7-9]|3\d)\b.*`).FindString(assembly(t)); line != "" {
		t.Error(line)
	}
}
