package main
func descent() {}
