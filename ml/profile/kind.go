package profile

import (
	"fmt"
	"regexp"

	"github.com/goml/goml/frame"
)

// A Kind is what a column is to a model.
type Kind string

// The kinds. Their names are part of the model file.
const (
	Number   Kind = "number" // booleans too
	Category Kind = "category"
	Date     Kind = "date"
	Text     Kind = "text" // free text, or a list of words
	Vector   Kind = "vector"
	ID       Kind = "id"      // it tells rows apart, and nothing more
	Useless  Kind = "useless" // empty, constant or unreadable
)

// idName matches customerID, order_id, zip and the index that a data frame is saved with, but not "paid".
var idName = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|guid|zip|zip.?code|post(al)?.?code)$|^(|unnamed: 0|index|row|row.?(no|num|number|names?)|(customer|user|item|order)id)$)|[a-z0-9](Id|ID)$`)

// namedAsID reports whether the column's name says that its numbers are no quantities.
func (c *Column) namedAsID() bool { return idName.MatchString(c.Name) }

// Kind returns what the column most likely is, and why if it is an id or useless.
func (c *Column) Kind() (kind Kind, why string) {
	const nearlyAll, freeText, few = 0.95, 3, 20
	present := float64(c.Rows - c.Missing)
	distinct := float64(c.Values.Len())
	mostlyUnique := c.Values.Partial || distinct > few && distinct > present/2
	mostly := func(s Spread) bool {
		return s.Count >= nearlyAll*present || s.Count > 0 && len(c.strays) <= placeholders && distinct > few && s.Count >= max(c.Numbers.Count, c.Times.Count)
	}
	switch {
	case c.Type == frame.Opaque:
		return Useless, c.Note
	case present == 0:
		return Useless, "it has no values"
	case c.Type == frame.Vector:
		return Vector, ""
	case c.Type == frame.List:
		return Text, ""
	case distinct == 1 && !c.Values.Partial && c.Missing == 0:
		return Useless, "it has one value"
	case c.Type != frame.Text && (c.Numbers.Fractions || c.Type == frame.Bool):
		return Number, ""
	case c.Type == frame.Int && c.Times.Count == present && !c.namedAsID():
		return Date, ""
	case c.Type != frame.Text && c.namedAsID() && !mostlyUnique:
		return Category, ""
	case c.namedAsID() && mostlyUnique && (c.Type != frame.Text || !c.Values.Partial):
		return ID, "it is named as an id, and has many values"
	case c.Type != frame.Text && !c.falls && present > few && c.Numbers.Min <= few && c.Numbers.Min >= 0 && c.Numbers.Max < 2*present:
		return ID, "it numbers the rows"
	case c.Type != frame.Text:
		return Number, ""
	case mostly(c.Times):
		return Date, ""
	case mostly(c.Numbers) && c.codes == 0 && !c.namedAsID() && float64(c.plain) < present && (distinct > few || c.Numbers.Count == present):
		// Plain numbers alone are text only if the user has said so.
		return Number, ""
	case float64(c.words) >= freeText*present && (mostlyUnique || distinct > 1000) && c.repeatsWords():
		return Text, ""
	case c.repeated() < (1-nearlyAll)*present && mostlyUnique:
		return ID, "nearly every row has its own value"
	}
	return Category, ""
}

// NumberType returns the type of a text column's cells if all are plain numbers that it holds exactly, and else "".
// Ids and codes such as 007 are no numbers.
func (c *Column) NumberType() frame.Type {
	switch present := c.Rows - c.Missing; {
	case c.Type != frame.Text || present == 0 || c.plain < present || c.Numbers.Count < float64(present) || c.namedAsID():
		return ""
	case max(c.Numbers.Max, -c.Numbers.Min) >= 1<<53:
		return ""
	case c.Numbers.Fractions:
		return frame.Float
	}
	return frame.Int
}

// repeated returns the cells whose value is not alone.
func (c *Column) repeated() (cells float64) {
	for _, n := range c.Values.of {
		if n > 1 {
			cells += float64(n)
		}
	}
	return cells
}

// repeatsWords tells prose from ids that have several parts, as a UUID does: some word is in one cell of fifty.
func (c *Column) repeatsWords() bool { return len(c.Words.Sorted(max(c.Rows/50, 3))) > 0 }

// Strays describes the cells of a text column that do not read as its kind, and is empty if there are none.
func (c *Column) Strays(kind Kind) string {
	n := c.Rows - c.Missing - int64(map[Kind]float64{Number: c.Numbers.Count, Date: c.Times.Count}[kind])
	if c.Type != frame.Text || kind != Number && kind != Date || n == 0 {
		return ""
	}
	text := fmt.Sprintf("cells that are no %s count as missing: %d", kind, n)
	if len(c.strays) > 0 {
		text += fmt.Sprintf(", such as %q", c.strays[0])
	}
	return text
}
