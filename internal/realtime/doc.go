// Package realtime sleeps by the system's clock, even inside a synctest bubble.
//
// A bubble's clock stands still while one of its goroutines waits for a mutex. So
// time.Sleep never returns there, if the sleeper holds a lock that another wants.
package realtime
