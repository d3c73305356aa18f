package sparkml_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goml/goml/predict"
	"github.com/goml/goml/sparkml"
)

func Example() {
	run, err := sparkml.Load(context.Background(), "../examples/spark-churn", sparkml.Options{})
	if err != nil {
		log.Fatal(err)
	}
	type Customer struct {
		Plan, Contract string
		Tenure, Calls  int
		Charges        float64
	}
	type Risk struct{ Probability []float64 }
	predictor, err := predict.NewPredictor[Customer, Risk](run.Model)
	if err != nil {
		log.Fatal(err)
	}
	var risk Risk
	if err := predictor.Predict(Customer{"premium", "yearly", 31, 0, 69.55}, &risk); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.8f\n", risk.Probability[1])
	// Output: 0.04382418
}
