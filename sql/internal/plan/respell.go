package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/goml/goml/sql/internal/expr"
)

// The parser is for ClickHouse's dialect, so Spark's tokens are respelled for it. Every word that is no keyword of
// Spark's is quoted, which puts the rest of that dialect out of reach.

// mark starts a name that no statement can hold. An operator that the parser lacks is written as one of the same
// precedence on both sides of its marked name: a DIV b becomes a / `div` / b.
const mark = "\x01"

var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|` + "`[^`]+`" +
		`|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*|[\pL_][\pL\pN_]*|<=>|[<>!=]=|<>|\|\||::|[^\s\pZ\x{FEFF}]`)
})

var keywords = strings.Fields(`ALL AND ANTI AS ASC BETWEEN BY CASE CAST CROSS CURRENT DESC DISTINCT ELSE END EXCEPT EXTRACT FOLLOWING FOR FROM FULL
	GROUP HAVING IN INNER INTERSECT INTERVAL JOIN LEFT LIMIT NOT OFFSET ON OR ORDER OUTER OVER PARTITION PRECEDING RANGE RIGHT ROW ROWS
	SELECT SEMI THEN UNBOUNDED USING WHEN WHERE WINDOW WITH BOTH LEADING TRAILING LIKE`)

// phrases gives the spelling of runs of tokens. A name in braces is marked.
var phrases = map[string]string{
	"DIV": "/ {div} /", "||": "+ {||} +", "<=>": "= {<=>} =", "==": "=", "!": "NOT",
	"RLIKE": "LIKE {rlike} LIKE", "NOT RLIKE": "LIKE {not rlike} LIKE", "REGEXP": "LIKE {rlike} LIKE", "NOT REGEXP": "LIKE {not rlike} LIKE",
	"ILIKE": "LIKE {ilike} LIKE", "NOT ILIKE": "LIKE {not ilike} LIKE", "IS NULL": "IS NULL", "IS NOT NULL": "IS NOT NULL",
	"IS DISTINCT FROM": "= {not <=>} =", "IS NOT DISTINCT FROM": "= {<=>} =", "NULL": "{null}", "TRUE": "{true}", "FALSE": "{false}",
	"IS TRUE": "= {<=>} = {true}", "IS NOT TRUE": "= {not <=>} = {true}", "IS FALSE": "= {<=>} = {false}", "IS NOT FALSE": "= {not <=>} = {false}",
	"UNION": "UNION DISTINCT", "UNION DISTINCT": "UNION DISTINCT", "UNION ALL": "UNION ALL", "SELECT ALL": "SELECT",
	"EXCEPT DISTINCT": "EXCEPT", "INTERSECT DISTINCT": "INTERSECT", "MINUS SELECT": "EXCEPT SELECT",
	"NULLS FIRST": ", {nulls first}", "NULLS LAST": ", {nulls last}", "TRY_CAST (": "CAST ( {try} ? 0 :", "EXISTS (": "{exists} :: (",
	"FILTER ( WHERE": ":: {filter} (", "LEFT (": "`left` (", "RIGHT (": "`right` (", "LIMIT ALL": "",
}

// lacking is Spark's syntax that goml does not have, and what to write instead.
var lacking = map[string]string{
	"^": "in Spark it is a bitwise XOR, and a power is pow(a, b)", "&": "use AND", "|": "use OR, or || to join texts", "~": "use NOT",
	";": "give one statement", "WITH RECURSIVE": "a statement must come to an end", "LATERAL VIEW": "reshape the data beforehand",
	"NATURAL JOIN": "name the columns with USING", "NATURAL LEFT": "name the columns with USING", "NATURAL INNER": "name the columns with USING",
	"NATURAL RIGHT": "name the columns with USING", "NATURAL FULL": "name the columns with USING",
	"EXCEPT ALL": "use LEFT ANTI JOIN", "INTERSECT ALL": "use LEFT SEMI JOIN", "WITH ROLLUP": "join the groupings with UNION ALL",
	"WITH CUBE": "join the groupings with UNION ALL", "GROUPING SETS": "join the groupings with UNION ALL", "TABLESAMPLE": "filter on an id, as in id % 10 = 0",
	"IGNORE NULLS": "use first(x, true) in a GROUP BY", "FROM VALUES": "use a source",
}

var (
	marking = strings.NewReplacer("{", "`"+mark, "}", "`")
	plurals = []string{"YEARS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINUTES", "SECONDS"}
)

// A literal is a constant, and the name that Spark gives its column.
type literal struct {
	value *expr.Expr
	name  string
}

// A token is where one stands in the statement, and in its respelling.
type token struct{ from, to, respelled int }

// respell fills in the statement's tokens and literals, and returns the text for the parser.
func (s *Statement) respell() string {
	var words, upper []string
	for _, at := range tokens().FindAllStringIndex(s.text, -1) {
		if word := s.text[at[0]:at[1]]; !strings.HasPrefix(word, "--") && !strings.HasPrefix(word, "/*") {
			words, upper, s.tokens = append(words, word), append(upper, strings.ToUpper(word)), append(s.tokens, token{from: at[0], to: at[1]})
		}
	}
	for len(words) > 0 && words[len(words)-1] == ";" {
		words, upper, s.tokens = words[:len(words)-1], upper[:len(words)-1], s.tokens[:len(words)-1]
	}
	if len(words) == 0 || !slices.Contains([]string{"SELECT", "WITH", "("}, upper[0]) {
		expr.Refuse("a statement must be a query, which starts with SELECT or WITH")
	}
	var out strings.Builder
	for i, depth := 0, 0; i < len(words); {
		spelling, n := s.spell(words, upper, i)
		for ; n > 0; i, n = i+1, n-1 {
			switch s.tokens[i].respelled = out.Len(); upper[i] {
			case "(", "[", "CASE":
				if depth++; depth > maxDepth {
					expr.Refuse("brackets nest over %d deep", maxDepth)
				}
			case ")", "]", "END":
				depth = max(depth-1, 0)
			}
		}
		out.WriteString(spelling + " ")
	}
	return out.String()
}

// spell returns the spelling of the n tokens from the ith.
func (s *Statement) spell(words, upper []string, i int) (spelling string, n int) {
	const longest = 4
	word, before := words[i], func(n int, word string) bool { return i >= n && upper[i-n] == word }
	isWord := isName(word)
	if isWord && (before(1, ".") || before(1, "AS")) {
		return "`" + word + "`", 1
	}
	for n := min(longest, len(words)-i); n > 0; n-- {
		phrase := strings.Join(upper[i:i+n], " ")
		if remedy, ok := lacking[phrase]; ok {
			expr.Refuse("%s: goml's SQL cannot take %q; %s", s.where(i), phrase, remedy)
		} else if spelling, ok := phrases[phrase]; ok {
			return marking.Replace(spelling), n
		}
	}
	switch {
	case isString(word):
		var text strings.Builder
		for ; i+n < len(words) && isString(words[i+n]); n++ { // texts side by side are one
			text.WriteString(unquote(words[i+n]))
		}
		return s.add(literal{expr.String(text.String()), text.String()}), n
	case (upper[i] == "DATE" || upper[i] == "TIMESTAMP") && i+1 < len(words) && isString(words[i+1]):
		text := unquote(words[i+1])
		return s.add(literal{expr.CastTo(expr.String(text), strings.ToLower(word), nil, false), upper[i] + " '" + text + "'"}), 2
	case strings.Trim(word, "0123456789") == "":
		return word, 1
	case len(word) > 1 && (word[0] == '.' || word[0] >= '0' && word[0] <= '9'):
		if value := number(upper[i]); value != nil {
			return s.add(literal{value, word}), 1
		}
		return "`" + word + "`", 1 // a name, such as 1stFloor
	case isWord && (before(2, "INTERVAL") || before(3, "INTERVAL")) && slices.Contains(plurals, upper[i]):
		return "`" + word[:len(word)-1] + "`", 1
	case isWord && !slices.Contains(keywords, upper[i]):
		return "`" + word + "`", 1
	case len(word) == 1 && strings.ContainsAny(word, "'\"`"):
		expr.Refuse("%s: the quote %s is not closed", s.where(i), word)
	case !isWord && word[0] != '`' && !slices.Contains(symbols, word):
		expr.Refuse("%s: %q is out of place", s.where(i), word)
	}
	return word, 1
}

var symbols = strings.Fields("( ) [ ] , . + - * / % = < > <= >= <> != ::")

func isName(word string) bool {
	first := []rune(word)[0]
	return (first == '_' || unicode.IsLetter(first)) && !isString(word)
}

func isString(word string) bool {
	return len(word) > 1 && strings.ContainsAny(word[len(word)-1:], `'"`)
}

// add returns the spelling of a literal, which is its number in quotes.
func (s *Statement) add(l literal) string {
	s.literals = append(s.literals, l)
	return fmt.Sprintf("'%d'", len(s.literals)-1)
}

// number reads a literal with a point, an exponent or a suffix. It returns nil for anything else.
func number(word string) *expr.Expr {
	digits := strings.TrimRight(word, "LSYFBD")
	suffix := word[len(digits):]
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil && len(suffix) == 1 && strings.ContainsAny(suffix, "LSY") {
		return expr.Integer(n)
	}
	x, err := strconv.ParseFloat(digits, 64)
	_, places, _ := strings.Cut(digits, ".")
	switch {
	case err != nil || strings.ContainsAny(digits, "_X"):
	case suffix == "F":
		return expr.Decimal(float64(float32(x)), 0)
	case suffix == "D" || suffix == "" && strings.Contains(digits, "E"):
		return expr.Decimal(x, 0)
	case suffix == "" || suffix == "BD" && !strings.Contains(digits, "E"):
		return expr.Decimal(x, len(places))
	}
	return nil
}

// unquote follows Spark: a backslash before any other character is dropped, but for % and _, which LIKE needs it for.
func unquote(word string) string {
	if word[0] == 'r' || word[0] == 'R' {
		return word[2 : len(word)-1]
	}
	var text []rune
	for rest := word[1 : len(word)-1]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch rest = rest[size:]; r {
		case rune(word[0]): // which is doubled
			rest = rest[1:]
		case '\\':
			r, size = utf8.DecodeRuneInString(rest)
			if code, err := strconv.ParseUint(rest[1:min(5, len(rest))], 16, 16); r == 'u' && len(rest) >= 5 && err == nil {
				r, size = rune(code), 5
			} else if code, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 7); len(rest) >= 3 && err == nil {
				r, size = rune(code), 3
			} else if at := strings.IndexRune("0bnrtZ", r); at >= 0 {
				r = rune("\x00\b\n\r\t\x1a"[at])
			} else if r == '%' || r == '_' {
				text = append(text, '\\')
			}
			rest = rest[size:]
		}
		if n := len(text) - 1; n >= 0 && utf16.IsSurrogate(text[n]) {
			text, r = text[:n], utf16.DecodeRune(text[n], r)
		}
		text = append(text, r)
	}
	return string(text)
}
