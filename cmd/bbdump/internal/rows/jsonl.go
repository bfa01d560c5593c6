package rows

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/internal/schema/rawjson"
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
		case key == "":
			return fmt.Errorf("it has no member %q", members[0])
		case value != "":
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

// splitObject returns two members of an object. One that it lacks is empty.
func (r *Reader) splitObject(text []byte, members []string) (key, value rawjson.Value, err error) {
	object, err := rawjson.Parse(text)
	switch {
	case errors.Is(err, rawjson.ErrUnfinished):
		return "", "", errors.New("the object does not end on its line")
	case err != nil:
		return "", "", err
	case !object.IsObject():
		return "", "", errors.New("it is not a JSON object")
	}
	var found [2]rawjson.Value
	for name, member := range object.Members() {
		switch i := slices.Index(members, name); {
		case i >= 0 && found[i] != "":
			return "", "", fmt.Errorf("it has two members %q", name)
		case i >= 0:
			found[i] = member
		case r.Columns == nil:
			return "", "", fmt.Errorf(`it has the member %.40q; use "key" and "value", or name the two with --columns`, name)
		}
	}
	return found[0], found[1], nil
}
