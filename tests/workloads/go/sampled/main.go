// Takes a sample of itself below a fault in a function without a frame. It prints the names that
// Go's runtime gives the stack, then the registers pc, sp and lr, and then the stack's bytes.
package main

import (
	"runtime"
	"unsafe"
)

var stack [1536]byte
var nothing *int

// The registers at its own first instruction.
func here() (pc, sp, lr uintptr)

//go:noinline
func sample() {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	names := "main.here"
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		names = frame.Function + ";" + names
	}
	pc, sp, lr := here()
	for i := range stack {
		stack[i] = *(*byte)(unsafe.Pointer(sp + uintptr(i)))
	}
	println(names, pc, sp, lr)
	for _, b := range stack[:] {
		print("0123456789abcdef"[b>>4:][:1], "0123456789abcdef"[b&15:][:1])
	}
}

//go:noinline
func load() int { return *nothing }

func inlined() int { return load() + 1 }

func main() {
	defer func() {
		recover()
		sample()
	}()
	inlined()
}
