package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/internal/vfs"
)

var declarable = []frame.Type{frame.Text, frame.Int, frame.Float, frame.Bool, frame.List, frame.Vector}

// Validate returns every fault of the source that can be found without touching a file, joined.
// A path with no extension passes, as it may be a folder whose files tell the format.
func (s Source) Validate() error {
	if err := s.checkQuery(); err != nil {
		return err
	}
	if err := vfs.Check(s.Path); err != nil { // alone, as other faults would repeat the path
		return &param.Error{Name: "path", Reason: err.Error()}
	}
	faults := param.Split(param.Resolve(reflect.ValueOf(&s).Elem()))
	for _, err := range param.Split(param.Resolve(reflect.ValueOf(&s.Options).Elem())) {
		if e, ok := errors.AsType[*param.Error](err); ok {
			e.Name = "options." + e.Name
		}
		faults = append(faults, err)
	}
	check := func(bad bool, name, format string, args ...any) {
		if bad {
			faults = append(faults, &param.Error{Name: name, Reason: fmt.Sprintf(format, args...)})
		}
	}

	check(s.Path+s.Dataset+s.Url == "", "path", "is required, unless dataset names a bundled data set or url a database")
	check(s.Path != "" && s.Dataset != "", "dataset", "cannot stand beside path; keep one")
	extension := datafile.Extension(s.Path)
	name := s.formatName()
	check(s.Dataset != "" && s.Format != "" && s.Format != "csv", "format", "a bundled data set is csv; leave format out")
	check(name == "" && extension != "" && !strings.ContainsAny(extension, "*?["), "format", "%s (or, for a folder, end the path with /)", unknownFormat(s.Path))
	faults = append(faults, s.misplaced(name)...)

	if s.Rejects != "" {
		err := cmp.Or(vfs.Check(s.Rejects), CheckOutput(s.Rejects))
		check(err != nil, "rejects", "%v", err)
		check(s.Options.Mode == "failFast", "rejects", "cannot stand beside the mode failFast, which skips no row; keep one")
	}
	for _, f := range s.declared() {
		check(!slices.Contains(declarable, f.Type), "types", "%s: unknown type %q; choose text, int, float, bool, list or vector", f.Name, f.Type)
	}

	o := s.csvOptions()
	isLine := func(text string) bool { return utf8.ValidString(text) && !strings.ContainsAny(text, "\r\n") }
	goodQuote := len(o.Quote) <= 1 && isLine(o.Quote) && !strings.ContainsAny(o.Quote, " \t,")
	check(!goodQuote, "options.quote", "must be one ASCII character other than a blank or comma, or '' for none, not %q", o.Quote)
	check(!isLine(o.Sep), "options.sep", "must be text with no line break, not %q", o.Sep)
	check(goodQuote && strings.ContainsAny(o.Sep, o.Quote), "options.sep", "cannot hold the quote character")
	check(utf8.RuneCountInString(o.Comment) > 1 || !isLine(o.Comment), "options.comment", "must be one character, not %q", o.Comment)
	check(o.Comment != "" && (o.Comment == o.Quote || o.Comment == o.Sep), "options.comment", "must differ from the separator and the quote character")
	check(len(o.Thousands) > 1 || strings.Trim(o.Thousands, ",. '_") != "", "options.thousands", "must be a comma, point, space, apostrophe or underscore, not %q", o.Thousands)
	_, err := textfile.Encoding(s.Options.Encoding)
	check(err != nil, "options.encoding", "unknown encoding %q; use a name such as utf-8, utf-16le, windows-1252 or shift_jis", s.Options.Encoding)
	seen := map[string]bool{}
	for _, column := range s.Columns {
		check(column == "", "columns", "a column's name cannot be empty")
		check(column != "" && seen[column], "columns", "names %q twice", column)
		seen[column] = true
	}
	return errors.Join(faults...)
}

// misplaced returns a fault for each option that is set and does not apply to the named format, if that is known.
func (s Source) misplaced(name string) (faults []error) {
	f := formatNamed(name)
	check := func(set bool, path, option string) {
		if set && s.Url != "" {
			faults = append(faults, &param.Error{Name: path + option, Reason: "does not apply to a database; leave it out"})
		} else if set && f.name != "" && !slices.Contains(f.options, option) {
			faults = append(faults, &param.Error{Name: path + option, Reason: fmt.Sprintf("does not apply to %s files; leave it out", f.name)})
		}
	}
	options := reflect.ValueOf(s.Options)
	for _, p := range param.Of(options.Type()) {
		check(!options.Field(p.Index).IsZero() && p.Name != "mode", "options.", p.Name)
	}
	check(len(s.Columns) > 0, "", "columns")
	return faults
}
