/* "blocks N" keeps N blocks of 24 bytes. "limit" sets RLIMIT_AS to 400 MB, allocates small blocks
 * until there is no room, and prints how many MB it got. "maps" holds 5 MB in blocks and 60 MB in a
 * mapping. All then print their peak resident kB, and end by SIGKILL after a third argument. */
#include "../burn.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static void *volatile kept;

int main(int count, char **words)
{
    static char buffer[BUFSIZ];
    struct rusage usage;

    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
    if (strcmp(words[1], "limit") == 0) {
        long bytes = 0;

        setrlimit(RLIMIT_AS, &(struct rlimit){400 << 20, 400 << 20});
        while ((kept = malloc(400)))
            bytes += 400;
        printf("%ld\n", bytes >> 20);
    } else if (strcmp(words[1], "maps") == 0) {
        kept = malloc(5000000);
        memset(mmap(NULL, 60000000, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 60000000);
    } else {
        for (long i = atol(words[2]); i > 0; i--)
            kept = malloc(24);
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    if (count > 3) {
        BURN(300 * MS);
        raise(SIGKILL);
    }
}
