// The program of the manual's recipe for Go: main calls render, which calls checksum.
package main

import "os"

//go:noinline
func checksum(count int) int {
	total := 0
	for i := 0; i < count; i++ {
		total = (total*31 + i) % 65521
	}
	return total
}

func render() int {
	return checksum(100000) + 1
}

func main() {
	sum := 0
	for i := 0; i < 1000; i++ {
		sum += render()
	}
	if sum == 0 {
		os.Exit(1)
	}
}
