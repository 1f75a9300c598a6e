// Builds and drops trees, and calls C. Meanwhile one goroutine loops with no call in its body, so
// that no garbage collection can begin unless Go's own SIGURG arrives and preempts it.
package main

/*
static unsigned long scramble(unsigned long state, int steps)
{
    while (steps-- > 0)
        state = (state ^ state >> 29) * 6364136223846793005UL + 1;
    return state;
}
*/
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.size() + t.right.size()
}

func main() {
	size, _ := strconv.Atoi(os.Args[1])
	var finished uint32
	go func() {
		for atomic.LoadUint32(&finished) == 0 {
		}
	}()

	nodes, state := 0, C.ulong(1)
	for round := 0; round < 200*size; round++ {
		nodes += grow(14).size()
		state = C.scramble(state, 200000)
		runtime.GC()
	}
	atomic.StoreUint32(&finished, 1)
	fmt.Println(nodes, state)
}
