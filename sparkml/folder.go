package sparkml

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/vfs"
)

const (
	maxNesting  = 32 // of models within models, which a link can make endless
	maxMetadata = 256 << 20
)

// A saved is one folder of a model, and the metadata in it.
type saved struct {
	folder string

	Class, SparkVersion, UID  string
	ParamMap, DefaultParamMap map[string]json.RawMessage
	// Only some classes have these.
	NumFeatures, NumClasses, NumTrees, Rank int
	NumTrainingRecords                      int64
}

func open(folder string) (*saved, error) {
	if _, err := vfs.Stat(folder); err != nil {
		return nil, err
	}
	s := &saved{folder: folder}
	if err := readMetadata(folder, s); err != nil {
		return nil, err
	}
	// Spark 2 hashed words otherwise, and what a later release changes cannot be known.
	if major, _, _ := strings.Cut(s.SparkVersion, "."); major != "3" && major != "4" {
		return nil, fmt.Errorf("%s was saved by Spark %q, and goml reads the models of Spark 3 and 4; load it in one of those and save it again", folder, s.SparkVersion)
	}
	return s, nil
}

func readMetadata(folder string, into any) error {
	files, err := datafile.List(vfs.Join(folder, "metadata"))
	if info, missing := vfs.Stat(folder); missing == nil && (!info.IsDir() || errors.Is(err, fs.ErrNotExist)) {
		return fmt.Errorf("%s is not a model that Spark saved; give the folder that holds metadata/, unpacked if it is in an archive", folder)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := vfs.ReadFile(file)
		if err != nil {
			return err
		}
		plain, err := datafile.Decompress(file, bytes.NewReader(text)) // a cluster may compress all that it writes
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(plain, maxMetadata))
		}
		if err == nil && len(text) == 0 { // Spark writes a file for an empty first partition
			continue
		}
		if err = cmp.Or(err, json.Unmarshal(text, into)); err != nil {
			return fmt.Errorf("%s is cut short, damaged, over 256 MB or compressed by other than gzip or zstd: %w", file, err)
		}
		return nil
	}
	return fmt.Errorf("%s is empty; copy the model again", files[0])
}

// class returns the name of a class of Spark ML without its package, and that of any other class whole.
func (s *saved) class() string {
	if strings.HasPrefix(s.Class, "org.apache.spark.ml.") || strings.HasPrefix(s.Class, "pyspark.ml.") {
		return s.Class[strings.LastIndexByte(s.Class, '.')+1:]
	}
	return s.Class
}

// flatten returns the stages of a model in order, with those of the models that it holds.
func (s *saved) flatten(depth int) (stages []*stage, _ error) {
	var parts []string
	switch s.class() {
	case "CrossValidatorModel", "TrainValidationSplitModel":
		parts = []string{vfs.Join(s.folder, "bestModel")}
	case "PipelineModel":
		var uids []string
		if err := json.Unmarshal(s.ParamMap["stageUids"], &uids); err != nil {
			return nil, fmt.Errorf("%s is damaged: its metadata does not list its stages", s.folder)
		}
		for i, uid := range uids {
			if strings.ContainsAny(uid, `/\`) {
				return nil, fmt.Errorf("%s is damaged: %q is not the name of a stage", s.folder, uid)
			}
			parts = append(parts, vfs.Join(s.folder, "stages", fmt.Sprintf("%0*d_%s", len(strconv.Itoa(len(uids))), i, uid)))
		}
	default:
		return []*stage{{saved: s}}, nil
	}
	if depth == maxNesting {
		return nil, fmt.Errorf("%s: models are nested more than %d deep", s.folder, maxNesting)
	}
	for _, folder := range parts {
		inner, err := flattenPart(folder, depth+1)
		if err != nil {
			return nil, err
		}
		stages = append(stages, inner...)
	}
	return stages, nil
}

// flattenPart returns the stages in a folder that another model names.
func flattenPart(folder string, depth int) ([]*stage, error) {
	if _, err := vfs.Stat(vfs.Join(folder, "metadata")); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the model is incomplete, as %s is missing; copy it again", vfs.Join(folder, "metadata"))
	}
	s, err := open(folder)
	if err != nil {
		return nil, err
	}
	return s.flatten(depth)
}
