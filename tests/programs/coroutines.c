/* Switches between coroutines on 16 KiB guarded stacks, and jumps with longjmp.
 * A right profile shows 0.3 s each in coroutine_work (under coroutine_body) and
 * jump_work (under main); the rest is the cost of switching and jumping. */
#include "burn.h"
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { COROUTINES = 4, ROUNDS = 150, STACK = 16 * 1024 };
enum { IDLE_TURNS = 500 / HASTE, JUMPS = 20000 / HASTE };

static ucontext_t scheduler, coroutines[COROUTINES];
static jmp_buf landing;
static long switches, jumps;

NAMED void coroutine_work(void)
{
    BURN(500 * US);
}
NAMED void jump_work(void)
{
    BURN(2 * MS);
}

NAMED void coroutine_body(int index)
{
    for (;;) {
        coroutine_work();
        for (int turn = 0; turn < IDLE_TURNS; turn++)
            swapcontext(&coroutines[index], &scheduler);
    }
}

NAMED void jump_back(void)
{
    longjmp(landing, 1);
}

NAMED void jump_once(void)
{
    if (setjmp(landing) == 0)
        jump_back();
    jumps++;
}

NAMED void create(int index)
{
    long page = sysconf(_SC_PAGESIZE);
    char *area = mmap(NULL, STACK + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t *context = &coroutines[index];

    CHECK(area != MAP_FAILED && mprotect(area + page, STACK, PROT_READ | PROT_WRITE) == 0);
    CHECK(getcontext(context) == 0);
    context->uc_stack = (stack_t){.ss_sp = area + page, .ss_size = STACK};
    makecontext(context, (void (*)(void))coroutine_body, 1, index);
}

NAMED void resume(int index)
{
    CHECK(swapcontext(&scheduler, &coroutines[index]) == 0);
    switches++;
}

int main(void)
{
    for (int i = 0; i < COROUTINES; i++)
        create(i);
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < IDLE_TURNS * COROUTINES; turn++)
            resume(turn % COROUTINES);
        jump_work();
        for (int i = 0; i < JUMPS; i++)
            jump_once();
    }
    printf("%ld switches, %ld jumps\n", switches, jumps);
    return 0;
}
