package plan

import "github.com/offheap-go/bbtree/internal/schema/syntax"

// An Origin is what the library knows about a codec of its own making. The
// types of package codec embed one. A user's codec cannot: embedding the Codec
// interface does not pass the unexported method on.
type Origin struct {
	Plan      *Plan  // of codec.Key and codec.Value
	Under     *Plan  // of the type that codec.KeyBy maps keys to
	Stored    string // the name in files
	Unordered bool
}

func (o *Origin) origin() *Origin { return o }

func originOf(c interface{ Name() string }) Origin {
	if own, ok := c.(interface{ origin() *Origin }); ok {
		return *own.origin()
	}
	return Origin{}
}

// Of returns the plan behind a codec made by codec.Key or codec.Value, else nil.
func Of(c interface{ Name() string }) *Plan { return originOf(c).Plan }

// Under returns the plan whose bytes a codec made by codec.KeyBy writes, else
// nil. Such a codec is also a Leader.
func Under(c interface{ Name() string }) *Plan { return originOf(c).Under }

// Unordered reports whether c is codec.JSON or codec.Binary, which maps refuse
// as key codecs.
func Unordered(c interface{ Name() string }) bool { return originOf(c).Unordered }

// StoredName returns the name that files keep for c. Unlike c.Name, it cannot
// be the same for a user's codec and for one of the library's.
func StoredName(c interface{ Name() string }) string {
	if stored := originOf(c).Stored; stored != "" {
		return stored
	}
	return syntax.Name{Family: syntax.User, Label: c.Name()}.String()
}

// A Leader is a key codec that can do what Plan.AppendLeading does.
type Leader[K any] interface {
	AppendLeading(dst []byte, k K, fields int, lastAsPrefix bool) ([]byte, error)
}
