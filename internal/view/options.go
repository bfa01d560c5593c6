package view

import (
	"errors"
	"fmt"
	"time"

	"github.com/offheap-go/bbtree/arena"
)

// A Use is something that options are given to. Uses combine as bits.
type Use uint8

// The uses. bbtree.Open is both a StoreFile and a StoreMap.
const (
	MemoryMap Use = 1 << iota
	StoreFile
	StoreMap
	PackedWriter
	PackedMap

	AnyMap = MemoryMap | StoreMap | PackedWriter | PackedMap
)

// A Named is a codec of a type that is not known yet.
type Named interface{ Name() string }

// Settings are what the options said.
type Settings struct {
	Keys, Values Named
	Arena        *arena.Arena
	Limit        int64
	MaxUnsaved   int64
	OnError      func(error)
	ReadOnly     bool
	MustExist    bool
	SyncEvery    time.Duration
	SyncAlways   bool
	Lazy         bool

	use    Use
	caller string
	err    error
}

// Configure applies the options that were given to caller.
func Configure[Option ~func(*Settings)](caller string, use Use, options []Option) (Settings, error) {
	if len(options) == 0 {
		return Settings{}, nil // without the allocation below
	}
	s := &Settings{use: use, caller: caller}
	for _, apply := range options {
		if apply == nil {
			return Settings{}, fmt.Errorf("bbtree: %s was given a nil option", caller)
		}
		apply(s)
	}
	if s.SyncAlways && s.SyncEvery != 0 {
		s.Refuse("SyncEvery", errors.New("SyncAlways contradicts it"))
	}
	if s.ReadOnly && (s.SyncAlways || s.SyncEvery != 0) {
		s.Refuse("ReadOnly", errors.New("there is nothing to sync, yet a Sync option was given"))
	}
	return *s, s.err
}

// For refuses an option unless it is being given to one of its uses.
func (s *Settings) For(option string, uses Use) *Settings {
	if s.use&uses == 0 {
		s.Refuse(option, fmt.Errorf("it does not apply to %s", s.caller))
	}
	return s
}

// Refuse fails Configure, unless cause is nil.
func (s *Settings) Refuse(option string, cause error) {
	if s.err == nil && cause != nil {
		s.err = fmt.Errorf("bbtree: option %s: %w", option, cause)
	}
}
