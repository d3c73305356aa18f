package sparkml_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/sparkml"
)

func loadError(t testing.TB, folder string) error {
	_, err := sparkml.Load(quiet(t), folder, sparkml.Options{})
	return err
}

func TestWhatIsNotSupportedIsNamed(t *testing.T) {
	for _, version := range []string{"spark-3.5", "spark-4.1"} {
		for name, want := range map[string]string{
			"refused-python":      "the stage __main__.Mine is not supported",
			"refused-pattern":     "pattern",
			"refused-unfitted":    "an unfitted Pipeline",
			"refused-interaction": "an Interaction of what Bucketizer gives",
		} {
			check.Error(t, loadError(t, filepath.Join(fixtures, version, name, "model")), want)
		}
	}
	check.Error(t, loadError(t, fixture("lone")), "not a model that Spark saved")
	check.Error(t, loadError(t, fixture("input.csv")), "not a model that Spark saved")
}

// copyOf returns a copy of a model that a test may change, and its files.
func copyOf(t testing.TB, name string) (folder string, files []string) {
	folder = t.TempDir()
	check.Must(0, os.CopyFS(folder, os.DirFS(fixture(name, "model"))))
	check.Must(0, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if strings.HasPrefix(entry.Name(), "part-") {
			files = append(files, path)
		}
		return err
	}))
	return folder, files
}

func TestEditedMetadataIsRefusedByName(t *testing.T) {
	folder, _ := copyOf(t, "lone")
	path := check.Must(filepath.Glob(filepath.Join(folder, "metadata", "part-*")))[0]
	text := check.Must(os.ReadFile(path))
	for _, c := range [][3]string{
		{`"paramMap":{`, `"paramMap":{"clampTo":3,`, `the parameter "clampTo" of LinearRegressionModel is not supported`},
		{`"featuresCol":"vec"`, `"featuresCol":7`, "featuresCol: 7 is not valid"},
		{`"4.1.2"`, `"2.4.8"`, `Spark "2.4.8"`},
		{`org.apache.spark.ml.`, `com.example.`, "com.example.regression.LinearRegressionModel is not supported"},
		{`LinearRegressionModel"`, `LinearRegression"`, "an unfitted LinearRegression"},
		{`LinearRegressionModel"`, `AFTSurvivalRegressionModel"`, ""}, // it has the same fields
		{`"paramMap":{`, `"paramMap":{"epsilon":0.5,`, ""},            // only training would mind
	} {
		check.Must(0, os.WriteFile(path, bytes.Replace(text, []byte(c[0]), []byte(c[1]), 1), 0o600))
		if err := loadError(t, folder); c[2] != "" {
			check.Error(t, err, c[2])
		} else if err != nil {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func TestEveryLostOrCutFileIsNoticed(t *testing.T) {
	for _, name := range []string{"gaps", "halves", "one-vs-rest", "als"} {
		folder, files := copyOf(t, name)
		for _, path := range files {
			whole, unused := check.Must(os.ReadFile(path)), strings.Contains(path, "classifier")
			for _, size := range []int{-1, 0, len(whole) / 2} {
				switch {
				case size >= 0:
					check.Must(0, os.WriteFile(path, whole[:size], 0o600))
				case strings.Contains(path, "itemFactors"): // the archive has no checksums for them
					continue
				default:
					check.Must(0, os.Remove(path))
				}
				if err := loadError(t, folder); err == nil != unused || err != nil && strings.Contains(err.Error(), "runtime error") {
					t.Errorf("%s with %d bytes: got %v", path, size, err)
				}
			}
			check.Must(0, os.WriteFile(path, whole, 0o600))
		}
	}
}

func TestAnMLflowFolderWithCompressedMetadata(t *testing.T) {
	inner, files := copyOf(t, "lone")
	var packed bytes.Buffer
	zip, metadata := gzip.NewWriter(&packed), files[len(files)-1]
	check.Must(zip.Write(check.Must(os.ReadFile(metadata))))
	check.Must(0, errors.Join(zip.Close(), os.WriteFile(metadata+".gz", packed.Bytes(), 0o600), os.Remove(metadata)))
	folder := t.TempDir()
	check.Must(0, errors.Join(os.Rename(inner, filepath.Join(folder, "sparkml")), os.WriteFile(filepath.Join(folder, "MLmodel"), nil, 0o600)))
	compare(t, "lone", scored(t, imported(t, folder, sparkml.Options{}), fixture("input.jsonl")), expected(fixture("lone")))
}

// FuzzLoad changes one byte of one file. The model may still load, but no index may go astray.
func FuzzLoad(f *testing.F) {
	type file struct{ folder, path string }
	var all []file
	for _, name := range []string{"gaps", "halves", "formula-numbers", "als", "topics", "baskets"} {
		folder, files := copyOf(f, name)
		for _, path := range files {
			f.Add(uint8(len(all)), uint16(200), byte('7'))
			all = append(all, file{folder, path})
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, b byte) {
		target := all[int(which)%len(all)]
		whole := check.Must(os.ReadFile(target.path))
		changed := bytes.Clone(whole)
		changed[int(at)%len(whole)] = b
		check.Must(0, os.WriteFile(target.path, changed, 0o600))
		err := loadError(t, target.folder)
		check.Must(0, os.WriteFile(target.path, whole, 0o600))
		if err != nil && strings.Contains(err.Error(), "do not fit together (") {
			t.Fatal(err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		check.Must(0, loadError(b, fixture("trees", "model")))
	}
}
