// Spins in C code, and then in Go code that C calls back.
package main

/*
extern void called_back(void);
static volatile unsigned long sum;
static __attribute__((noinline)) void grind(void)
{
    for (int i = 0; i < 100000000; i++)
        sum += i;
}
static void relay(void) { called_back(); }
*/
import "C"

var sum uint64

//go:noinline
func spin() {
	for i := uint64(0); i < 50000000; i++ {
		sum += i*sum + 1
	}
}

//export called_back
func called_back() { spin() }

//go:noinline
func caller() {
	C.grind()
	C.relay()
}

func main() { caller() }
