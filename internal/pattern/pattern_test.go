package pattern

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/goml/goml/internal/check"
)

func texts(text string, spans []Span) (all []string) {
	for _, s := range spans {
		all = append(all, text[s.From:s.To])
	}
	return all
}

type javasAnswer struct {
	Pattern, Text   string
	Invalid         bool
	Matches, Pieces []string
}

// The answers are those of OpenJDK 17.
func TestJavasAnswers(t *testing.T) {
	var answers []javasAnswer
	check.Must(0, json.Unmarshal(check.Must(os.ReadFile("testdata/java.json")), &answers))
	for _, want := range answers {
		p, err := Compile(want.Pattern)
		if (err != nil) != want.Invalid {
			t.Errorf("%s: got the error %v", want.Pattern, err)
		}
		if err != nil {
			continue
		}
		if got := texts(want.Text, p.Matches(nil, []byte(want.Text))); !slices.Equal(got, want.Matches) {
			t.Errorf("%s finds %q, want %q", want.Pattern, got, want.Matches)
		}
		if got := texts(want.Text, p.Split(nil, []byte(want.Text))); !slices.Equal(got, want.Pieces) {
			t.Errorf("%s splits into %q, want %q", want.Pattern, got, want.Pieces)
		}
	}
}

func TestRefusals(t *testing.T) {
	for expression, reason := range map[string]string{
		`(?<=a)b`: "lookbehind", `a(?!b)`: "lookahead", `(a)\1`: "backreferences", `a++`: "possessive", `(?>a)`: "atomic",
		`(?m)^a`: "'m'", `\p{InGreek}`: "InGreek", `\R`: `\R`, `(a*)*`: "can be empty", `(?i)\p{Lu}`: "flag i",
		`[\uD800-\uDFFF]`: "surrogate", `(a{100}){100}`: "5000 parts", `[ab]*a[ab]{30}`: "too intricate",
		strings.Repeat("(", 1e3): "100 deep", strings.Repeat("[", 1e3): "100 deep", "[" + strings.Repeat(`\pL`, 1e6): "bytes",
	} {
		_, err := Compile(expression)
		check.Error(t, err, reason)
	}
}

// Trying each start anew would take minutes here.
func TestLongFailuresAreNotRepeated(t *testing.T) {
	const run = 1 << 18
	for expression, want := range map[string]int{`é*b`: 1, `(éé)+b|c`: 2, `é+b|é`: run + 1} {
		text := strings.Repeat("é", run) + "c" + strings.Repeat("é", 200) + "b"
		spans := check.Must(Compile(expression)).Matches(nil, []byte(text))
		if last := spans[len(spans)-1]; len(spans) != want || last.To-last.From != 401 {
			t.Errorf("%s: %d matches, the last %v", expression, len(spans), last)
		}
	}
}

func TestRunsMatchTheAutomaton(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := check.Must(Compile(rapid.SampledFrom([]string{`\s`, `\W`, `\W+`, `(?U)(\w)+`, `\P{L}`, `[a🙂]+`}).Draw(t, "pattern")))
		var text []byte
		for _, piece := range rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "é", "你", "🙂", "\xe4\xbd", "\x80"})).Draw(t, "pieces") {
			text = append(text, strings.Repeat(piece, rapid.IntRange(1, 70).Draw(t, "times"))...)
		}
		got, fast := p.Matches(nil, text), p.runs != nil
		if p.runs = nil; !fast || !slices.Equal(got, p.Matches(nil, text)) {
			t.Fatalf("got %v, want %v", got, p.Matches(nil, text))
		}
	})
}

// FuzzCompile compares with package regexp, on the syntax that means the same there.
func FuzzCompile(f *testing.F) {
	f.Add(`(a|ab)+?[^c]{1,2}`, "abab c\xff")
	f.Add(`(?iU)[\w&&[^\Qa\E]]\b\p{IsLatin}\x{41}`, "é")
	common := regexp.MustCompile(`^([a-c(|)*+?]|\[\^?[a-c]+\]|\{[1-3],[1-3]\})*$`)
	f.Fuzz(func(t *testing.T, expression, text string) {
		p, err := Compile(expression)
		if err != nil {
			return
		}
		p.Split(nil, []byte(text))
		if re, err := regexp.Compile(expression); err == nil && common.MatchString(expression) && !re.MatchString("") {
			if got, want := texts(text, p.Matches(nil, []byte(text))), re.FindAllString(text, -1); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	text := bytes.Repeat([]byte("it is a truth universally acknowledged, that a single man in possession of a good fortune "), 10)
	p := check.Must(Compile(`\W+`))
	b.SetBytes(int64(len(text)))
	for spans := []Span(nil); b.Loop(); {
		spans = p.Split(spans, text)
	}
}
