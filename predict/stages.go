package predict

// A model file may hold any built-in stage.
import (
	_ "github.com/goml/goml/graph"
	_ "github.com/goml/goml/ml/classification"
	_ "github.com/goml/goml/ml/clustering"
	_ "github.com/goml/goml/ml/feature"
	_ "github.com/goml/goml/ml/fpm"
	_ "github.com/goml/goml/ml/recommendation"
	_ "github.com/goml/goml/ml/regression"
)
