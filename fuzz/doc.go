// Package fuzz holds the native fuzz targets. Their seeded runs are part of the
// ordinary tests; to search further, name one:
//
//	go test ./fuzz -run '^$' -fuzz '^FuzzFixedLayout$' -fuzztime 5m
//
// The command in fuzz/soak runs one shared map under load for minutes.
package fuzz
