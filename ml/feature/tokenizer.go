package feature

import (
	"errors"
	"slices"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/language"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/internal/pattern"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/terms"
)

func init() {
	ml.RegisterTransformer[Tokenizer]("Puts text in lower case and splits it at each blank.")
	ml.RegisterTransformer[RegexTokenizer]("Splits text into tokens by a regular expression.")
}

// Tokenizer puts text in lower case and splits it at each blank, so two blanks in a row give an empty token.
// A missing text has no tokens.
type Tokenizer struct {
	InputCol  string `reads:"text" required:"true" doc:"The column of text."`
	OutputCol string `writes:"list" required:"true" doc:"The column of lists of tokens."`
}

// Bind implements [ml.Transformer].
func (t Tokenizer) Bind(schema frame.Schema) ([]frame.Op, error) {
	return RegexTokenizer{InputCol: t.InputCol, OutputCol: t.OutputCol, Pattern: `\s`, MinTokenLength: new(0)}.Bind(schema)
}

// RegexTokenizer splits text into tokens by a regular expression in Java's syntax. A missing text has no tokens.
type RegexTokenizer struct {
	InputCol       string `reads:"text" required:"true" doc:"The column of text."`
	OutputCol      string `writes:"list" required:"true" doc:"The column of lists of tokens."`
	Pattern        string `default:"\\s+" doc:"A regular expression in Java's syntax, without lookaround or backreferences."`
	Gaps           *bool  `default:"true" doc:"The pattern matches what separates tokens; if false, the tokens themselves."`
	MinTokenLength *int   `default:"1" range:"[0,)" doc:"Drop tokens with fewer characters."`
	ToLowercase    *bool  `default:"true" doc:"Put the text in lower case first."`
}

// Validate checks the pattern.
func (t RegexTokenizer) Validate() error {
	if _, err := pattern.Compile(t.Pattern); errors.Is(err, pattern.ErrUnsupported) {
		return ml.BadParam("pattern", "%v, or describe the tokens themselves with gaps: false", err)
	} else if err != nil {
		return ml.BadParam("pattern", "%v", err)
	}
	return nil
}

type tokenizing struct {
	dict   terms.Dictionary
	lower  lowercaser
	text   []byte
	tokens []pattern.Span
}

var tokenizings = sync.Pool{New: func() any { return &tokenizing{lower: newLowercaser(language.Und)} }}

// Bind implements [ml.Transformer].
func (t RegexTokenizer) Bind(schema frame.Schema) ([]frame.Op, error) {
	t, in, err := plainInput(t, schema, t.InputCol)
	if err != nil {
		return nil, err
	}
	compiled, err := pattern.Compile(t.Pattern)
	if err != nil {
		return nil, err
	}
	find, least := compiled.Matches, *t.MinTokenLength
	if *t.Gaps {
		find = compiled.Split
	}
	return textOp(in, frame.Field{Name: t.OutputCol, Type: frame.List}, func(out, in *frame.Column, n int) {
		s := tokenizings.Get().(*tokenizing)
		defer tokenizings.Put(s)
		const usualToken = 5 // bytes, with its gap
		size := 0
		for _, code := range in.Codes[:n] {
			size += len(in.Dict[code])
		}
		out.Codes, out.Starts = mem.Resize(out.Codes, size/usualToken), mem.Resize(out.Starts, n+1)
		out.ResetLists(nil)
		s.dict.Reserve(min(size/usualToken/2, 1<<16-1))
		for i := range n {
			if !in.IsNull(i) {
				text, ascii := s.read(in.Text(i), *t.ToLowercase)
				s.tokens = find(s.tokens, text)
				for _, span := range s.tokens {
					if token := text[span.From:span.To]; len(token) >= least && (ascii || least < 2 || javaLength(token) >= least) {
						out.Codes = append(out.Codes, s.dict.Code(token))
					}
				}
			}
			out.EndList()
		}
		out.Dict = s.dict.Finish()
	}), nil
}

// read returns the text with room after it, and whether it is known to be ASCII.
func (s *tokenizing) read(text string, lower bool) (_ []byte, ascii bool) {
	if lower {
		s.text, ascii = s.lower.of(s.text, text)
	} else {
		s.text = append(s.text[:0], text...)
	}
	s.text = slices.Grow(s.text, terms.Slack)
	return s.text, ascii
}

// javaLength counts UTF-16 units, as Spark does.
func javaLength(text []byte) (n int) {
	for _, r := range string(text) {
		n += utf16.RuneLen(r)
	}
	return n
}
