// Prints the stack that Go's runtime sees in spin, root first, and then spins there.
// With the argument "all", prints instead what the runtime says of addresses all over the program.
package main

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
)

var sum uint64

func describe(pcs []uintptr) (names, lines []string) {
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		names = append([]string{frame.Function}, names...)
		lines = append([]string{fmt.Sprintf("%s:%d", frame.File, frame.Line)}, lines...)
	}
	return names, lines
}

//go:noinline
func spin() {
	pcs := make([]uintptr, 32)
	names, lines := describe(pcs[:runtime.Callers(2, pcs)])
	fmt.Printf("%s;main.spin\n%s\n", strings.Join(names, ";"), strings.Join(lines, ";"))
	for i := uint64(0); i < 100000000; i++ {
		sum += i*sum + 1
	}
}

type job struct{ done chan bool }

func inner() { spin() }

//go:noinline
func generic[T any](value T) T {
	inner()
	return value
}

func (j *job) step() { generic(j) }

var current = job{make(chan bool)}

func work() {
	current.step()
	current.done <- true
}

// The innermost function and its line, at every 53rd address up to this function.
func describeAll() {
	end := reflect.ValueOf(describeAll).Pointer()
	for pc := end; runtime.FuncForPC(pc) != nil; pc -= 53 {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
		if frame.Function != "" && frame.Line > 0 && frame.PC == pc {
			fmt.Printf("0x%x\t%s\t%s:%d\n", pc, frame.Function, frame.File, frame.Line)
		}
	}
}

func main() {
	if len(os.Args) > 1 {
		describeAll()
		return
	}
	go work()
	<-current.done
}
