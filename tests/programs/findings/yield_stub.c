/* Spends its time in the stub of sched_yield, which a real wait meets in few samples. It must not
 * be position independent, so that the function's address is the stub's. */
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static void leave(int signal_number)
{
    (void)signal_number;
    _exit(0);
}

__attribute__((noinline)) static void await_signal(void)
{
    for (;;)
        sched_yield();
}

int main(void)
{
    static const unsigned char jump_through_slot[] = {0xff, 0x25};
    unsigned char *volatile stub = (unsigned char *)sched_yield;
    int32_t distance;

    if (memcmp(stub, jump_through_slot, sizeof jump_through_slot) != 0)
        return 1;
    memcpy(&distance, stub + sizeof jump_through_slot, sizeof distance);
    *(void **)(stub + sizeof jump_through_slot + sizeof distance + distance) = stub;
    signal(SIGVTALRM, leave);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
    await_signal();
}
