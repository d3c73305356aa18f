package pipeline

import (
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// textOrComment finds SQL's comments, and the quotes in which -- starts none.
var textOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|` + "`[^`]*`" + `|/\*.*?\*/|--[^\n]*`)
})

// checkComments notes a comment in SQL that is longer than any line of the file has it. YAML joins a value's lines
// unless it starts with |, and the comment would then hide the clauses below it.
func (d *decoder) checkComments(n *yaml.Node, what string) {
	value := d.follow(n)
	if _, overridden := d.sets[n]; overridden || d.text == "" || value.Style&yaml.LiteralStyle != 0 {
		return
	}
	var file string
	unescaped := strings.NewReplacer("'", "", `"`, "", `\`, "")
	for _, found := range textOrComment().FindAllString(value.Value, -1) {
		if !strings.HasPrefix(found, "--") {
			continue
		} else if file == "" {
			file = unescaped.Replace(d.text)
		}
		_, rest, written := strings.Cut(file, unescaped.Replace(found))
		if file = rest; !written {
			d.fault(n, "%s: YAML joins these lines, so a -- comment hides those after it; write them under | to keep them apart", what)
			return
		}
	}
}
