package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

func (r *Reader) readJSONLines() error {
	members := []string{"key", "value"}
	switch {
	case r.Header != nil || r.Delimiter != 0 || r.Trim || r.DecimalComma:
		return errors.New("--header, --delimiter, --trim and --decimal-comma do not apply to JSON Lines")
	case len(r.Columns) > len(members):
		return errors.New("for JSON Lines, --columns names two members: the key's and the value's")
	case r.Columns != nil:
		members = r.Columns
	}
	return r.eachLine(func(line int, text []byte) error {
		if len(bytes.TrimSpace(text)) == 0 {
			return nil
		}
		key, value, err := r.splitObject(text, members)
		if err != nil {
			return err
		}
		switch {
		case key == nil:
			return fmt.Errorf("it has no member %q", members[0])
		case value != nil:
			r.value, err = r.Codecs.Value.FromJSON(r.value[:0], value)
		case r.Codecs.Value.Width() != 0:
			return errors.New("it has no member for the value")
		}
		if err != nil {
			return fmt.Errorf("the value: %w", err)
		}
		if r.key, err = r.Codecs.Key.FromJSON(r.key[:0], key); err != nil {
			return fmt.Errorf("the key: %w", err)
		}
		return r.Add(line, r.key, r.value)
	})
}

// splitObject returns two members of an object. Unmarshal would pass over one
// that is repeated, or spelt in another case.
func (r *Reader) splitObject(text []byte, members []string) (key, value json.RawMessage, err error) {
	malformed := func(cause error) error {
		if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
			return errors.New("the object does not end on its line")
		}
		return fmt.Errorf("it is not JSON: %w", cause)
	}
	object := json.NewDecoder(bytes.NewReader(text))
	if start, err := object.Token(); err != nil {
		return nil, nil, malformed(err)
	} else if start != json.Delim('{') {
		return nil, nil, errors.New("it is not a JSON object")
	}
	var found [2]json.RawMessage
	for object.More() {
		var member json.RawMessage
		token, err := object.Token()
		if err == nil {
			err = object.Decode(&member)
		}
		name, _ := token.(string)
		switch i := slices.Index(members, name); {
		case err != nil:
			return nil, nil, malformed(err)
		case i >= 0 && found[i] != nil:
			return nil, nil, fmt.Errorf("it has two members %q", name)
		case i >= 0:
			found[i] = member
		case r.Columns == nil:
			return nil, nil, fmt.Errorf(`it has the member %.40q; use "key" and "value", or name the two with --columns`, name)
		}
	}
	if _, err := object.Token(); err != nil {
		return nil, nil, malformed(err)
	}
	if len(bytes.TrimSpace(text[object.InputOffset():])) > 0 {
		return nil, nil, errors.New("it goes on after its object")
	}
	return found[0], found[1], nil
}
