/* The signal witness of relay.h, started with the signals blocked. It is a program of its own since
 * pidof, killall and start-stop-daemon also find a process by its executable. */
#include "tool/launch/witness/question.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void)
{
    struct question question;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(1);
    while (recv(0, &question, sizeof question, 0) == sizeof question) {
        struct timespec patience = {question.patience_ms / 1000,
                                    question.patience_ms % 1000 * 1000000L};
        sigset_t set;

        sigemptyset(&set);
        sigaddset(&set, question.number);
        bool seen = sigtimedwait(&set, NULL, &patience) > 0;
        send(0, &seen, sizeof seen, 0);
    }
    return 0;
}
