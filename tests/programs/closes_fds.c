/* Closes every descriptor above 2, as a daemon does, then opens files of its own
 * and checks that they get the lowest numbers and hold only what it wrote.
 * A right profile shows before_close and after_close at 50 % each. */
#include "burn.h"
#include <string.h>
#include <unistd.h>

enum { FILES = 32 };

NAMED void before_close(void)
{
    BURN(500 * MS);
}
NAMED void after_close(void)
{
    BURN(500 * MS);
}

int main(void)
{
    static const char text[] = "only this line\n";
    const ssize_t length = sizeof text - 1;
    int files[FILES], in_order = 0, intact = 0;

    before_close();
    closefrom(3);

    for (int i = 0; i < FILES; i++) {
        char name[] = "/tmp/closes_fds.XXXXXX";
        CHECK((files[i] = mkstemp(name)) >= 0);
        CHECK(unlink(name) == 0);
        CHECK(write(files[i], text, length) == length);
        CHECK(lseek(files[i], 0, SEEK_SET) == 0);
        in_order += files[i] == 3 + i;
    }
    after_close();

    /* Reading from the current offset also notices a read by anyone else. */
    for (int i = 0; i < FILES; i++) {
        char found[64];
        intact += read(files[i], found, sizeof found) == length && memcmp(found, text, length) == 0;
    }
    printf("%d files: %d numbered in order, %d intact\n", FILES, in_order, intact);
    return in_order != FILES || intact != FILES;
}
