// Gen copies the loops that are written for unsync.Map to the other faces.
package main

import (
	"log"
	"os"
	"strings"
)

func main() {
	for _, c := range []struct{ loops, face, importPath, typeName string }{
		{"reads", "map", "bbtree", "bbtree.Map"},
		{"reads", "snapshot", "bbtree", "bbtree.Snapshot"},
		{"reads", "packed", "bbtree/packed", "packed.Map"},
		{"ranks", "packed", "bbtree/packed", "packed.Map"},
	} {
		original := c.loops + "_unsync.go"
		source, err := os.ReadFile(original)
		if err != nil {
			log.Fatal(err)
		}
		code := "// Code generated from " + original + " by gen. DO NOT EDIT.\n\n" + strings.NewReplacer(
			"bbtree/unsync", c.importPath, "unsync.Map", c.typeName, "unsync", c.face,
		).Replace(string(source))
		if err := os.WriteFile(c.loops+"_"+c.face+".go", []byte(code), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
