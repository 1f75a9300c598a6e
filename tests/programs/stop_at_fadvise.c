/* A preload that stops the process in each posix_fadvise, which sonde calls as it begins to read.
 */
#include <fcntl.h>
#include <signal.h>

int posix_fadvise(int file, off_t offset, off_t size, int advice)
{
    (void)file, (void)offset, (void)size, (void)advice;
    return raise(SIGSTOP);
}
