// Spins in C code, and then in Go code that C calls back, also from a thread of its own.
package main

/*
#include <pthread.h>
extern void called_back(void);
static volatile unsigned long sum;
static __attribute__((noinline)) void grind(void)
{
    for (int i = 0; i < 100000000; i++)
        sum += i;
}
static void relay(void) { called_back(); }
static void *in_thread(void *unused) { called_back(); return unused; }
static void start(void)
{
    pthread_t thread;
    if (pthread_create(&thread, 0, in_thread, 0) == 0)
        pthread_join(thread, 0);
}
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
	C.start()
}

func main() { caller() }
