// main.spin gets 0.1 s of CPU time under main.direct, and under 50 frames of main.descend in a
// goroutine. C's spin_in_c gets as much under main.throughC.
package main

/*
#include <time.h>
static long cpu_ms(void) { return clock() / (CLOCKS_PER_SEC / 1000); }
static void spin_in_c(void) { for (volatile int i = 0; i < 2000000; i++) {} }
*/
import "C"

var sink uint64

func forAWhile(work func()) {
	for end := C.cpu_ms() + 100; C.cpu_ms() < end; {
		work()
	}
}

//go:noinline
func spin() {
	for i := uint64(0); i < 2000000; i++ {
		sink = sink*3 + i
	}
}

//go:noinline
func direct() { forAWhile(spin) }

//go:noinline
func descend(frames int) {
	if frames == 0 {
		forAWhile(spin)
	} else {
		descend(frames - 1)
	}
}

//go:noinline
func throughC() { forAWhile(func() { C.spin_in_c() }) }

func main() {
	done := make(chan bool)
	direct()
	go func() {
		descend(50)
		done <- true
	}()
	<-done
	throughC()
}
