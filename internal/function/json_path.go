package function

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"stsql/internal/diag"
)

// jsonPath leads to one value inside another.
type jsonPath []jsonStep

type jsonStep struct {
	key string
	// index counts from 0, or from the end if it is negative.
	index   int
	isIndex bool
}

// stepPattern matches .key, ."key", ['key'], [1], [-1] and [#-1].
var stepPattern = regexp.MustCompile(`^(?:\.([^.\["*][^.\[]*)|\."([^"]*)"|\['([^']*)'\]|\[(\d{1,9})\]|\[#?(-\d{1,9})\])`)

// parseJSONPath reads a path that starts with $, or with "lax $" as in Flink. Any other text is a key.
func parseJSONPath(text string) (path jsonPath, err error) {
	rest, isPath := strings.CutPrefix(strings.TrimPrefix(text, "lax "), "$")
	if !isPath {
		return jsonPath{{key: text}}, nil
	}
	for rest != "" {
		match := stepPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, diag.Errorf("cannot read the JSON path %s from %s on", diag.Quote(text), diag.Quote(rest)).
				Hintf(`a path has keys and indexes, as in '$.items[0]."unit price"'; for every element, use UNNEST`)
		}
		index, err := strconv.Atoi(match[4] + match[5])
		path, rest = append(path, jsonStep{match[1] + match[2] + match[3], index, err == nil}), rest[len(match[0]):]
	}
	return path, nil
}

// find returns the value at the path, which may not exist. Of repeated keys the last counts.
func (path jsonPath) find(json []byte) gjson.Result {
	value := gjson.ParseBytes(json)
	for _, step := range path {
		var found gjson.Result
		if step.isIndex && value.IsArray() {
			elements, at := value.Array(), step.index
			if at < 0 {
				at += len(elements)
			}
			if 0 <= at && at < len(elements) {
				found = elements[at]
			}
		} else if !step.isIndex && value.IsObject() {
			value.ForEach(func(key, member gjson.Result) bool {
				if key.Str == step.key {
					found = member
				}
				return true
			})
		}
		value = found
	}
	return value
}
