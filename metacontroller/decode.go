package metacontroller

import (
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Looking for names that repeat costs time, and Metacontroller's maps have none.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Decode reads a request, or an object in one. That is most of a sync's work, and takes encoding/json
// several times as long.
func Decode(encoded []byte, into any) error { return jsonv2.Unmarshal(encoded, into, lenient) }
