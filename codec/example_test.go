package codec_test

import (
	"bytes"
	"fmt"
	"log"
	"net/url"
	"strings"

	"github.com/offheap-go/bbtree/codec"
)

func ExampleKey() {
	type score struct {
		Points int `bbtree:"desc"`
		Player string
	}
	c, err := codec.Key[score]()
	if err != nil {
		log.Fatal(err)
	}
	high, _ := c.Append(nil, score{90, "red"})
	low, _ := c.Append(nil, score{15, "blue"})
	fmt.Println(c.Name())
	fmt.Println("the high score comes first:", bytes.Compare(high, low) < 0)
	// Output:
	// key struct{Points int64 desc; Player string}
	// the high score comes first: true
}

func ExampleValue() {
	type page struct {
		Title string
		Links map[string]int
	}
	_, err := codec.Value[page]()
	fmt.Println(err)
	// Output:
	// bbtree: wrong type: value type codec_test.page: field Links: map[string]int has no default encoding; skip the field with the tag `bbtree:"-"`, or pass codec.JSON, codec.Binary or a Codec of your own to WithValues
}

func ExampleKeyBy() {
	folded, err := codec.KeyBy("folded", strings.ToLower, func(s string) string { return s })
	if err != nil {
		log.Fatal(err)
	}
	a, _ := folded.Append(nil, "README")
	b, _ := folded.Append(nil, "ReadMe")
	key, _ := folded.Decode(a)
	fmt.Println(bytes.Equal(a, b), key)
	// Output: true readme
}

func ExampleJSON() {
	encoded, err := codec.JSON[map[string]int]().Append(nil, map[string]int{"b": 2, "a": 1})
	fmt.Println(string(encoded), err)
	// Output: {"a":1,"b":2} <nil>
}

func ExampleBinary() {
	u, err := codec.Binary[*url.URL]().Decode([]byte("https://example.com/docs"))
	fmt.Println(u.Host, err)
	// Output: example.com <nil>
}
