package main

import (
	"encoding/json"
	"io"
	"os"
)

func report(cfg *config, all *results, out io.Writer) error {
	if cfg.json != "" {
		data, _ := json.Marshal(all)
		return os.WriteFile(cfg.json, data, 0o666)
	}
	return nil
}
