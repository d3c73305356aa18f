//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goml/goml/internal/check"
)

// matches returns the pattern's first group, for each of its matches.
func matches(pattern, text string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

const codeSpan = "`([^`]+)`"

// anchors returns those that GitHub gives to the headings.
func anchors(markdown string) []string {
	headings := strings.ToLower(strings.Join(matches(`(?m)^#+ (.*)`, fence.ReplaceAllString(markdown, "")), "\n"))
	return strings.Fields(regexp.MustCompile(`[^\pL\pN\n_-]`).ReplaceAllString(strings.ReplaceAll(headings, " ", "-"), ""))
}

func TestManualLinksResolve(t *testing.T) {
	readme := string(check.Must(os.ReadFile(repository + "/README.md")))
	for _, p := range manual() {
		if p.path != "README.md" && !strings.Contains(readme, "("+p.path+")") {
			t.Errorf("README.md has no link to %s", p.path)
		}
		for _, link := range matches(`\]\(([^):]+)\)`, regexp.MustCompile(codeSpan).ReplaceAllString(p.prose, "")) {
			file, anchor, _ := strings.Cut(link, "#")
			if file == "" {
				file = filepath.Base(p.path)
			}
			file = filepath.Join(repository, filepath.Dir(p.path), file)
			if _, err := os.Stat(file); err != nil || anchor != "" && !slices.Contains(anchors(string(check.Must(os.ReadFile(file)))), anchor) {
				t.Errorf("%s: the link %s leads nowhere", p.path, link)
			}
		}
	}
}

// Commands, flags, examples and Go names exist, also where no test can run them.
func TestManualNamesExist(t *testing.T) {
	const flag = `(?:^|[\s\[])(--[a-z][\w-]*|-[a-z]\b)`
	flags, declared := map[string][]string{}, map[string]string{}
	for _, command := range matches(`(?m)^  (\w+)  `, string(output(t, "--help"))) {
		flags[command] = matches(flag, strings.Join(matches(`(?m)^ +((?:-\w, )?--\S+)`, string(output(t, command, "--help"))), " "))
		flags[""] = append(flags[""], flags[command]...)
	}
	for name, path := range packages() {
		for _, file := range check.Must(filepath.Glob(filepath.Join(repository, strings.TrimPrefix(path, module), "*.go"))) {
			declared[name] += string(check.Must(os.ReadFile(file)))
		}
	}
	for _, p := range manual() {
		expect := func(ok bool, name string) {
			if !ok {
				t.Errorf("%s: there is no %s", p.path, name)
			}
		}
		code := matches(codeSpan, p.prose)
		for _, span := range code {
			for _, m := range regexp.MustCompile(`\b([a-z]\w*)\.([A-Z]\w*)`).FindAllStringSubmatch(span, -1) {
				expect(declared[m[1]] == "" || regexp.MustCompile(`(?m)^(func |type |var |const |\t)`+m[2]+`\b`).MatchString(declared[m[1]]), m[0])
			}
			for _, path := range matches(`\b(examples/[\w./-]*)`, span) {
				_, err := os.Stat(filepath.Join(repository, path))
				expect(err == nil, path)
			}
			if strings.HasPrefix(span, "--") {
				for _, name := range matches(flag, span) {
					expect(slices.Contains(flags[""], name), name)
				}
			}
		}
		for _, b := range p.blocks {
			if b.language == "sh" {
				code = append(code, strings.ReplaceAll(b.text, "\\\n", ""))
			}
		}
		for _, line := range matches(`(?m)(?:^|[&|] )goml ([a-z][^\n&|#]*)`, strings.Join(code, "\n")) {
			command := strings.Fields(line)[0]
			expect(flags[command] != nil, "goml "+command)
			for _, name := range matches(flag, line) {
				expect(slices.Contains(flags[command], name), "goml "+command+" "+name)
			}
		}
	}
}
