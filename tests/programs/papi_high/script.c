/* Takes each argument as a step, and prints a line for each call. The first letter says which:
 * PAPI's regions + - ? s, its rates F I E S, GPTL's o i f ( ) v q p; w works, b breaks the
 * counters, and t or k runs the remaining steps first in a thread or a child, and then here. */
#include <gptl.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern _Thread_local long work;
extern _Thread_local int is_broken;

static void call_papi(char kind, const char *text)
{
    float real = 0, cpu = 0, rate = 0;
    long long count = 0, core = 0, reference = 0;
    int result =
        kind == '+'   ? PAPI_hl_region_begin(text)
        : kind == '-' ? PAPI_hl_region_end(text)
        : kind == '?' ? PAPI_hl_read(text)
        : kind == 's' ? PAPI_hl_stop()
        : kind == 'F'
            ? PAPI_flops_rate(*text ? PAPI_TOT_CYC : PAPI_FP_OPS, &real, &cpu, &count, &rate)
        : kind == 'I' ? PAPI_ipc(&real, &cpu, &count, *text ? NULL : &rate)
        : kind == 'E' ? PAPI_epc(PAPI_FP_OPS, &real, &cpu, &reference, &core, &count, &rate)
                      : PAPI_rate_stop();

    printf("%d %lld %g %g %lld\n", result, count, rate, cpu, core);
}

static void call_gptl(char kind, const char *text)
{
    long long counts[3] = {0};
    double value = 0;
    int code = PAPI_TOT_CYC;
    int result = kind == 'o'
                     ? (*text && GPTLevent_name_to_code(text, &code) ? -1 : GPTLsetoption(code, 1))
                 : kind == 'i' ? GPTLinitialize()
                 : kind == 'f' ? GPTLfinalize()
                 : kind == '(' ? GPTLstart(text)
                 : kind == ')' ? GPTLstop(text)
                 : kind == 'v' ? GPTLget_eventvalue("a", text, -1, &value)
                 : kind == 'q' ? GPTLquerycounters(text, -1, counts)
                               : GPTLpr(0);

    printf("%d %g %lld %lld %lld\n", result, value, counts[0], counts[1], counts[2]);
}

static void *perform(void *context)
{
    for (char **step = context; *step; step++) {
        pthread_t thread;
        char kind = **step;
        if (kind == 'w') {
            work += atol(*step + 1);
        } else if (kind == 'b') {
            is_broken = !is_broken;
        } else if (kind == 't') {
            pthread_create(&thread, NULL, perform, step + 1);
            pthread_join(thread, NULL);
        } else if (kind == 'k') {
            fflush(stdout);
            if (fork() > 0)
                wait(NULL);
        } else {
            (strchr("+-?sFIES", kind) ? call_papi : call_gptl)(kind, *step + 1);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    perform(argv + 1);
    return 0;
}
