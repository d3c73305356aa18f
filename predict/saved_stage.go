package predict

import (
	"fmt"
	"reflect"

	"github.com/fxamacker/cbor/v2"

	"github.com/goml/goml/internal/envelope"
	"github.com/goml/goml/ml"
)

// SQLPackage registers SQLTransformer. It links SQLite, so only the programs that need it import it.
const SQLPackage = "github.com/goml/goml/sql"

// A savedStage is a stage as the model file holds it.
type savedStage struct {
	Name, Type string
	Fields     cbor.RawMessage
	Parts      []savedStage `cbor:",omitempty"` // of an [ml.Composite]
}

func encodeStage(t ml.Transformer) (s savedStage, err error) {
	s.Type = ml.TypeName(t)
	if _, ok := ml.Lookup(s.Type); !ok {
		return s, fmt.Errorf("its type %T is not registered with package ml", t)
	}
	if composite, ok := t.(ml.Composite); ok {
		for _, part := range *composite.Parts() {
			saved, err := encodeStage(part)
			if err != nil {
				return s, err
			}
			s.Parts = append(s.Parts, saved)
		}
	}
	s.Fields, err = envelope.Marshal(t)
	return s, err
}

// decode names its errors for the stage that s is, or is a part of.
func (s savedStage) decode(name string) (ml.Transformer, error) {
	kind, _ := ml.Lookup(s.Type)
	if kind.Role == "" && (s.Type == "SQLTransformer" || s.Type == "SQLReshaper") {
		return nil, fmt.Errorf("stage %s is SQL; add import _ %q to the program", name, SQLPackage)
	} else if kind.Role != ml.RoleModel && kind.Role != ml.RoleTransformer {
		return nil, fmt.Errorf("stage %s has the unknown type %q; use a later release, or import the package that registers it", name, s.Type)
	}
	v := reflect.New(kind.Type)
	if err := envelope.Unmarshal(s.Fields, v.Interface()); err != nil {
		return nil, fmt.Errorf("stage %s: %w", name, err)
	}
	stage := v.Elem().Interface().(ml.Transformer)
	for _, saved := range s.Parts {
		composite, ok := stage.(ml.Composite)
		if !ok || v.Elem().IsZero() {
			return nil, fmt.Errorf("stage %s holds other models, which a %s cannot", name, s.Type)
		}
		part, err := saved.decode(name)
		if err != nil {
			return nil, err
		}
		*composite.Parts() = append(*composite.Parts(), part)
	}
	return stage, nil
}
