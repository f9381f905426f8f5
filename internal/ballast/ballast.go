// Package ballast keeps the collector from running every few megabytes while the heap is
// small, which would cost start-up and a short night a fifth of their time. It imports
// nothing, so that it is initialised before the libraries that allocate as they start.
package ballast

// Weight is never touched, so it takes no memory.
var Weight []byte

func init() { Weight = make([]byte, 96<<20) }
