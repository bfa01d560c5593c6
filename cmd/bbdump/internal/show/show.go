// Package show turns numbers, keys and users' text into what a person reads.
package show

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Safe escapes whatever a terminal would act on or hide, as Go does in a string.
func Safe(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if piece := text[:size]; strconv.IsPrint(r) && utf8.ValidString(piece) {
			b.WriteString(piece)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(piece), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// Clip shortens text that would not fit beside others on a line.
func Clip(text string) string { return clip(text, 72) }

// clip takes out the middle, since neighbouring keys differ at their ends.
func clip(text string, most int) string {
	count := utf8.RuneCountInString(text)
	if count <= most {
		return text
	}
	end := len(text)
	for range most - most/3 - 1 {
		_, size := utf8.DecodeLastRuneInString(text[:end])
		end -= size
	}
	return fmt.Sprintf("%.*s…%s", most/3, text, text[end:])
}

// Count writes a number that is not negative, with its thousands set apart.
func Count(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Some writes a count with its noun, such as "1 entry" or "2 entries".
func Some(n int64, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "f"):
		noun = strings.TrimSuffix(noun, "f") + "ves"
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Size writes a number of bytes in a unit that suits it.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1024, "KMGTPE"
	for size >= 1023.95 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", size, units[0])
}

// Percent writes a share of 1.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Ratio is part/whole, or 0 if there is no whole.
func Ratio(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Problem returns an error's message without the library's name, which tells a
// user of bbdump nothing.
func Problem(err error) string { return strings.ReplaceAll(err.Error(), "bbtree: ", "") }
