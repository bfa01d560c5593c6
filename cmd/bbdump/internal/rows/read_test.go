package rows

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/schema"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func codecsOf(types string) show.Codecs {
	key, value, _ := strings.Cut(types, " to ")
	return show.Codecs{Key: must(schema.ParseKey(key)), Value: must(schema.ParseValue(value))}
}

// read returns the entries of an input as scan prints them, on one line.
func read(types, input string, options Options) (entries, notes string, err error) {
	var out bytes.Buffer
	r := Reader{Options: options, Codecs: codecsOf(types)}
	w := NewWriter(&out, Text, r.Codecs)
	r.Add = func(_ int, key, value []byte) error { return w.Write(key, value) }
	if err = r.Read(strings.NewReader(input)); err == nil {
		err = w.Flush()
	}
	return strings.NewReplacer("\t", "=", "\n", "|").Replace(out.String()), strings.Join(r.Notes, "\n"), err
}

func TestSpellingsOfOneTable(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("key\tvalue\r\nZoë\t1\r\nb\t20\r\n"))
	for name, c := range map[string]struct {
		input, note string
		Options
	}{
		"plain":               {input: "Zoë,1\nb,20\n"},
		"no final newline":    {input: "Zoë,1\nb,20"},
		"mark and CRLF":       {input: "\ufeffkey,value\r\nZoë,1\r\nb,20\r\n"},
		"returns alone":       {input: "Zoë,1\rb,20\r"},
		"UTF-16":              {input: utf16},
		"Windows-1252":        {input: "Zo\xeb,1\nb,20\n", Options: Options{Encoding: charmap.Windows1252}},
		"semicolons":          {input: "Zoë;1\nb;20\n"},
		"declared delimiter":  {input: "sep=:\nZoë:1\nb:20\n"},
		"tabs":                {input: "Zoë\t1\nb\t20\n"},
		"quoted between tabs": {input: "\"Zoë\"\t1\nb\t20\n", note: "--format text keeps them"},
		"all quoted":          {input: `"Zoë","1"` + "\n" + `"b","20"`},
		"trailing delimiters": {input: "Zoë,1,,\nb,20,,\n"},
		"blank rows":          {input: "\nZoë,1\n,\n \n\nb,20\n,\n", note: "skipped 3 blank rows, the first at line 3"},
		"own header":          {input: "First name,Size (bytes)\nZoë,1\nb,20\n", note: "took line 1 for a header"},
		"columns swapped":     {input: "Value,KEY\n1,Zoë\n20,b\n"},
		"spaced numbers":      {input: "Zoë, 1\nb, 20.0 \n"},
		"trimmed":             {input: " Zoë ,1\nb,20\n", Options: Options{Trim: true}},
		"title":               {input: "Sizes, by name, today\nZoë;1\nb;20\n", Options: Options{Skip: 1}},
		"chosen by name":      {input: "n,x,who\n1,,Zoë\n20,y,b\n", Options: Options{Columns: []string{"who", "n"}}},
		"chosen by number":    {input: "1,,Zoë\n20,y,b\n", Options: Options{Columns: []string{"3", "1"}}},
		"JSON Lines":          {input: "\ufeff" + `{"key":"Zoë","value":1}` + "\r\n\r\n" + ` {"value":"20", "key":"b"}`},
		"chosen members":      {input: `{"k":"Zoë","v":1,"x":[]}` + "\n" + `{"k":"b","v":20}`, Options: Options{Columns: []string{"k", "v"}}},
	} {
		entries, notes, err := read("string to int", c.input, c.Options)
		if err != nil || entries != "Zoë=1|b=20|" || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: read %q, with the notes %q and the error %v", name, entries, notes, err)
		}
	}
}

func TestFieldsKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		types, input, want, note string
		Options
	}{
		{"string to float64", "a;1,5\nb;2\n", "a=1.5|b=2|", "", Options{DecimalComma: true}},
		{"string to float64", "a;1.200\n", "a=1.2|", "as a decimal point", Options{}},
		{"int to time", "010,2024-01-31 10:00:00+01:00\n", "10=2024-01-31T10:00:00+01:00|", "", Options{}},
		{"int to string", "1, a\n", "1= a|", "kept the spaces around 1 text field", Options{}},
		{"int to string", "1\t5\" disk\n", `1=5" disk|`, "", Options{}},
		{"int to string", "1\t\"a\"\n", `1="a"|`, "", Options{Format: Text}},
		{"int to string", "1,\"a\nb\"\n2,\n", `1="a\nb"|2=|`, "", Options{}},
		{"string to string", "key,value\n", "key=value|", "", Options{Header: new(false)}},
		{"string to string", "a,b\nc,d\n", "c=d|", "", Options{Header: new(true)}},
		{"string to struct{}", "key\n\"\"\na;b\n", "|a;b|", "", Options{}},
		{"struct{A int} to struct{A bool}", "value.A,key.A\ntrue,1\n", "1=true|", "", Options{}},
	} {
		entries, notes, err := read(c.types, c.input, c.Options)
		if err != nil || entries != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%q: read %q, with the notes %q and the error %v", c.input, entries, notes, err)
		}
	}
}

func TestRefusalsNameTheLineAndCause(t *testing.T) {
	for _, c := range [][3]string{
		{"string to int", "a,1\nb,x\n", `line 2: the value: "x" is not a valid int64`},
		{"string to int", "a,1\n\n\"b\nc\",2\nd,3,4\n", "line 5: it has 3 fields, not 2"},
		{"string to int", "a,1\nb\n", "line 2: it has 1 field, not 2"},
		{"string to int", "a,1\nb,1.000\n", `line 2: the value: "1.000"`},
		{"string to int", "a,1\n\"b,2\nc,3\n", "line 2: extraneous or missing"},
		{"string to int", "a,1\nZo\xeb,2\n", "line 2: \"Zo\\xeb\" is not UTF-8"},
		{"string to int", "a,1\n\ufeffb,2\n", "line 2: it starts with a byte order mark"},
		{"string to int", "a\x00,\x001\x00", "zero bytes"},
		{"string to int", "Sizes\na,1\n", "--skip"},
		{"string to int", "a,1,x\n", "--columns"},
		{"string to int", "a,n/a\nb,2\n", "line 1: the value"},
		{"string to int", "a,NaN\nb,2\n", "line 1: the value"},
		{"string to int", "a,about 7\nb,2\n", "line 1: the value"},
		{"string to int", "a,\nb,2\n", "line 1: the value"},
		{"string to int", "\"a\\tb\"\t1\n", "line 1: the field \"a\\tb\" can be read in two ways"},
		{"string to float64", "a;1\nb;1,5\n", "--decimal-comma"},
		{"string to float64", "a;1,5\n", "--delimiter"},
		{"string to string", "name,city\n", "could be a header or an entry"},
		{"string to string", "key,value\na,b\nkey,value\n", "line 3: it repeats the header"},
		{"string to struct{City string}", "city,name\n", `it has "city" as column 1, not 2`},
		{"string to int", `[{"key":"a","value":1}]`, "one JSON array"},
		{"string to int", `{"key":"a"}`, "line 1: it has no member for the value"},
		{"string to struct{}", `{"value":{}}`, `line 1: it has no member "key"`},
		{"string to int", `{"key":"a","value":1,"key":"b"}`, `two members "key"`},
		{"string to int", `{"key":"a","value":1,"more":2}`, `the member "more"`},
		{"string to int", `{"key":"a","value":1}{"key":"b","value":2}`, "goes on after"},
		{"string to int", "{\"key\":\"a\",\n\"value\":1}", "line 1: the object does not end"},
	} {
		if entries, _, err := read(c[0], c[1], Options{}); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%q: read %q with the error %v, want %s", c[1], entries, err, c[2])
		}
	}
}

func TestStoredJSONIsEscapedForATerminalOnly(t *testing.T) {
	for terminal, want := range map[bool]string{false: "\u009b", true: `\u009b`} {
		var out bytes.Buffer
		w := NewWriter(&out, JSONL, codecsOf("string to json"))
		w.Terminal = terminal
		if err := w.Write([]byte("k"), []byte("\"\u009b\"")); err != nil || w.Flush() != nil || out.String() != `{"key":"k","value":"`+want+"\"}\n" {
			t.Errorf("on a terminal %v: wrote %q: %v", terminal, &out, err)
		}
	}
}
