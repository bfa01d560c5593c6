package codec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"
)

// jsonMayNotDecode reports whether encoding/json might encode some value of t
// that it cannot decode. A needless true costs only time.
func jsonMayNotDecode(t reflect.Type) bool { return jsonWalk{}.risky(t) }

// A jsonWalk is the types that have been reached.
type jsonWalk map[reflect.Type]bool

func (w jsonWalk) risky(t reflect.Type) bool {
	if w[t] { // the first visit answers for it
		return false
	}
	w[t] = true
	if hasJSONMethods(t) {
		return !methodsAgree(t)
	}
	switch t.Kind() {
	case reflect.Interface: // even an any may hold a number too large for a float64
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return w.risky(t.Elem())
	case reflect.Map:
		return !isPlainKey(t.Key()) || w.risky(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if w.riskyField(field) {
				return true
			}
		}
	}
	return false
}

func (w jsonWalk) riskyField(field reflect.StructField) bool {
	tag := field.Tag.Get("json")
	switch {
	case tag == "-", !field.IsExported() && !embedsStruct(field):
		return false
	case !field.IsExported() && field.Type.Kind() == reflect.Pointer: // the decoder cannot set it
		return true
	}
	return !hasPlainOptions(tag) || w.risky(field.Type)
}

func embedsStruct(field reflect.StructField) bool {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return field.Anonymous && t.Kind() == reflect.Struct
}

// hasPlainOptions is false for such as "embed", by which a map's key can pass
// for a field of another type.
func hasPlainOptions(tag string) bool {
	_, options, _ := strings.Cut(tag, ",")
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "", "omitempty", "omitzero", "string":
		default:
			return false
		}
	}
	return true
}

func isPlainKey(t reflect.Type) bool {
	isInteger := reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr
	return (isInteger || t.Kind() == reflect.String) && !hasJSONMethods(t)
}

// hasJSONMethods reports whether t takes over its encoding or its decoding.
func hasJSONMethods(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	switch reflect.Zero(p).Interface().(type) {
	case json.Marshaler, json.Unmarshaler, encoding.TextMarshaler, encoding.TextAppender, encoding.TextUnmarshaler:
		return true
	}
	// By name, since GOEXPERIMENT=nojsonv2 takes their interfaces away.
	_, marshals := p.MethodByName("MarshalJSONTo")
	_, unmarshals := p.MethodByName("UnmarshalJSONFrom")
	return marshals || unmarshals
}

// methodsAgree reports whether t's methods are known to read all that they write.
func methodsAgree(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[json.RawMessage](), reflect.TypeFor[json.Number]():
		return true
	}
	return false
}
