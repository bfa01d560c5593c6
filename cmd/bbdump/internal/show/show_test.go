package show

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWords(t *testing.T) {
	visits := CodecsNamed("key struct{User string; N uint16}", "no such codec")
	for _, c := range [][2]string{
		{Safe("é \x1b[2J\xff\u202e\n\"\\"), `é \x1b[2J\xff\u202e\n"\`},
		{clip("aébcdefghijké", 9), "aéb…hijké"},
		{Count(1_002_003), "1,002,003"},
		{Some(1, "entry") + ", " + Some(2, "entry"), "1 entry, 2 entries"},
		{Size(1023) + ", " + Size(1<<20-1) + ", " + Size(1<<63-1), "1023 B, 1.0 MiB, 8.0 EiB"},
		{Brief(visits.Key, []byte("a,b\x00\x01\x00")), `"a,b",256`},
		{Brief(visits.Value, []byte("\xab")), "ab"},
		{Key{[]byte("al\x00\x01"), visits.Key}.String(), "~al,256"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestMeterShowsLongWorkAndClearsItsLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		m := NewMeter(&terminal, time.Second)
		m.Begin("quick", 0)
		m.Begin("slow", 8)
		m.Add(2)
		time.Sleep(1500 * time.Millisecond)
		m.End()
		m.End()
		if want := "\rslow, 1 s: 25%\r              \r"; terminal.String() != want {
			t.Errorf("drew %q, want %q", &terminal, want)
		}
	})
}
