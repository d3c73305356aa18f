package predict_test

import (
	"testing"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/predict"
)

func TestAModelWithSQLNamesItsPackage(t *testing.T) {
	_, err := predict.Load("../sql/testdata/v1-sql.goml")
	check.Error(t, err, `import _ "github.com/goml/goml/sql"`)
}
