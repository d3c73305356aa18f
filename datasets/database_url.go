package datasets

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// fromEnvironment begins a URL that is kept in a variable, as in env:DATABASE_URL. Only such a one may hold a password.
const fromEnvironment = "env:"

// databaseName returns the name of the package that reaches a URL, if there is one.
func databaseName(url string) string {
	switch {
	case strings.HasPrefix(url, "postgres://"), strings.HasPrefix(url, "postgresql://"):
		return "postgres"
	case strings.HasPrefix(url, "sqlite:"):
		return "sqlite"
	}
	return ""
}

// IsDatabase reports whether a text is the URL of a database, and so no path.
func IsDatabase(url string) bool {
	return databaseName(url) != "" || strings.HasPrefix(url, fromEnvironment)
}

// SQLitePath returns the file of a URL such as sqlite:shop.db or sqlite:///data/shop.db.
func SQLitePath(url string) (path string, ok bool) {
	path, ok = strings.CutPrefix(url, "sqlite:")
	return strings.TrimPrefix(path, "//"), ok
}

var (
	// A password may have any character, unescaped too. The name of a parameter may be escaped.
	passwordInURL = regexp.MustCompile(`(?is)postgres(ql)?(\+\w+)?://(.*:.*@|.*[?&][^=&]*(password|%)[^=&]*=)`)
	variableName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// Where it is unclear which @ ends the password, a part of it would pass for the host or the database in messages.
	unescapedPassword = regexp.MustCompile(`(?s)^postgres(ql)?://[^:@]*:[^@]*[/?#@].*@`)

	errPassword = errors.New("a database's URL cannot hold a password, as it is printed and recorded; " +
		"set PGPASSWORD, use ~/.pgpass, or keep the whole URL in a variable and give env:DATABASE_URL")
	errNoDatabase = errors.New("give postgres://user@host:5432/database, sqlite:FILE, or env:NAME for a variable that holds one of these")
)

// CheckPassword refuses a text with a database's URL that holds a password, without repeating it. Call it before an
// argument such as data.url=postgres://… goes into a message.
func CheckPassword(text string) error {
	if passwordInURL.MatchString(text) {
		return errPassword
	}
	return nil
}

// checkURL refuses what is not a database's URL that is safe to print.
func checkURL(url string) error {
	if err := CheckPassword(url); err != nil {
		return err
	}
	name, indirect := strings.CutPrefix(url, fromEnvironment)
	if path, _ := SQLitePath(url); !IsDatabase(url) || path == "" || indirect && !variableName.MatchString(name) {
		return errNoDatabase
	}
	return nil
}

// expandURL returns the URL that a checked one stands for.
func expandURL(given string) (string, error) {
	name, indirect := strings.CutPrefix(given, fromEnvironment)
	if !indirect {
		return given, nil
	}
	switch url := strings.TrimSpace(os.Getenv(name)); {
	case url == "":
		return "", fmt.Errorf("the variable %s is not set", name)
	case databaseName(url) == "":
		return "", fmt.Errorf("the variable %s must hold a URL, such as postgres://user@host/name or sqlite:FILE", name)
	case unescapedPassword.MatchString(url):
		return "", fmt.Errorf("in the variable %s, write a password's @ as %%40, / as %%2F, ? as %%3F and # as %%23", name)
	default:
		return url, nil
	}
}
