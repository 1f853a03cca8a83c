// Spends processor time on one kind of stack, which its argument names. It writes Go's own profile
// to cpu.pprof, and in main.spin it prints the callers that the runtime gives.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

var sum int

func microseconds() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1000
}

//go:noinline
func repeat(work func()) {
	for start := microseconds(); microseconds()-start < 500000; {
		for i := 0; i < 100; i++ {
			work()
		}
	}
}

//go:noinline
func printCallers() {
	var pcs [512]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	frame, more := frames.Next()
	names := frame.Function
	for more {
		frame, more = frames.Next()
		names = frame.Function + ";" + names
	}
	println(names)
}

//go:noinline
func spin() {
	printCallers()
	for i := 0; i < 100000000; i++ {
		sum += i*sum + 1
	}
}

// Go puts this slice on the stack, and no copy is as large.
//
//go:noinline
func large() {
	bytes := make([]byte, 1<<16)
	bytes[sum&0xffff] = 1
	spin()
	sum += int(bytes[sum&0xffff])
}

//go:noinline
func descend(depth int, last func()) {
	var bytes [2048]byte
	bytes[depth] = 1
	if depth > 1 {
		descend(depth-1, last)
	} else {
		last()
	}
	sum += int(bytes[sum&2047])
}

//go:noinline
func grow() {
	done := make(chan bool)
	go descend(40, func() { close(done) })
	<-done
}

var statistics runtime.MemStats

//go:noinline
func system() { runtime.ReadMemStats(&statistics) }

//go:noinline
func signal() { syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGWINCH) }

func main() {
	file, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(file)
	switch os.Args[1] {
	case "large":
		large()
	case "recursive":
		descend(60, spin)
	case "deep":
		descend(300, spin)
	case "grow":
		repeat(grow)
	case "system":
		repeat(system)
	case "yield":
		repeat(runtime.Gosched)
	case "signal":
		runtime.LockOSThread()
		repeat(signal)
	}
	pprof.StopCPUProfile()
}
