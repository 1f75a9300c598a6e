#include "tool/roofs/guard.h"

#include "common/base/alloc.h"
#include "tool/result/draft.h"
#include "tool/roofs/file_calls_x86_64.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct guard {
    void (*work)(void *);
    void *context;
    int listener; /* -1 if there is none */
    int news;     /* rung when the listener is known, and when the work is done */
    struct shadow shadow;
};

struct rules {
    VEC(struct sock_filter) list;
};

#define LOAD(field) \
    (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(verdict) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, verdict)

/* Unless the test holds, `count` rules are skipped. */
static void add_test(struct rules *rules, uint16_t test, uint32_t value, uint8_t count)
{
    VEC_PUSH(&rules->list, (struct sock_filter)BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, count));
}

static struct rules make_rules(void)
{
    static const uint32_t opaque[] = {OPAQUE_CALLS};
    struct rules rules = {0};

    VEC_PUSH(&rules.list, LOAD(arch));
    VEC_PUSH(&rules.list,
             (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FILE_CALLS_ARCH, 0, 2));
    VEC_PUSH(&rules.list, LOAD(nr));
    add_test(&rules, BPF_JGE, FIRST_FOREIGN_CALL, 1);
    VEC_PUSH(&rules.list, RETURN(SECCOMP_RET_ERRNO | ENOSYS));
    for (size_t i = 0; i < COUNT_OF(opaque); i++) {
        add_test(&rules, BPF_JEQ, opaque[i], 1);
        VEC_PUSH(&rules.list, RETURN(SECCOMP_RET_ERRNO | ENOSYS));
    }
    for (const struct file_call *call = file_calls; call < file_calls + COUNT_OF(file_calls);
         call++) {
        /* libc's fstat is such a call, and a descriptor already stands for the right file. */
        bool may_name_none = call->options && deed_only_looks(call->deed, 0);

        add_test(&rules, BPF_JEQ, (uint32_t)call->number, may_name_none ? 4 : 1);
        if (may_name_none) {
            VEC_PUSH(&rules.list, LOAD(args[0]));
            VEC_LAST(&rules.list)->k += (uint32_t)(call->options - 1) * sizeof(uint64_t);
            add_test(&rules, BPF_JSET, AT_EMPTY_PATH, 1);
            VEC_PUSH(&rules.list, RETURN(SECCOMP_RET_ALLOW));
        }
        VEC_PUSH(&rules.list, RETURN(SECCOMP_RET_USER_NOTIF));
    }
    VEC_PUSH(&rules.list, RETURN(SECCOMP_RET_ALLOW));
    return rules;
}

/* For this thread and its children. Returns the listener, or -1. */
static int install_filter(void)
{
    /* From Linux 5.19 on, a signal does not interrupt a call that is being decided. */
    const unsigned usual = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    const unsigned choices[] = {usual | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, usual};
    struct rules rules = make_rules();
    struct sock_fprog program = {(unsigned short)rules.list.count, rules.list.items};
    int listener = -1;

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (size_t i = 0; listener < 0 && i < COUNT_OF(choices); i++)
        listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, choices[i], &program);
    VEC_FREE(&rules.list);
    /* A kernel that can hand over a descriptor says that there is no such call to take it. */
    if (listener >= 0 &&
        ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &(struct seccomp_notif_addfd){0}) < 0 &&
        errno != ENOENT) {
        close(listener);
        return -1;
    }
    return listener;
}

static void *work_under_filter(void *argument)
{
    struct guard *guard = argument;

    guard->listener = install_filter();
    eventfd_write(guard->news, 1);
    if (guard->listener >= 0)
        guard->work(guard->context);
    eventfd_write(guard->news, 1);
    return NULL;
}

/* Reads the caller's memory, or writes it. Returns how much, or -1. */
static ssize_t transfer(const struct seccomp_notif *call, uint64_t address, void *data, size_t size,
                        bool writes)
{
    char *name = alloc_format("/proc/%u/mem", call->pid);
    int memory = open(name, (writes ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    ssize_t done = memory < 0 ? -1
                   : writes   ? pwrite(memory, data, size, (off_t)address)
                              : pread(memory, data, size, (off_t)address);

    if (memory >= 0)
        close(memory);
    free(name);
    return done;
}

/* Counted from 1, as in file_calls; 0 for none. */
static uint64_t argument_of(const struct seccomp_notif *call, int number)
{
    return number ? call->data.args[number - 1] : 0;
}

/* Frees `path`. What does not resolve does not exist, and is left as it is. */
static char *resolve(char *path, bool follows_last)
{
    char *real = follows_last ? realpath(path, NULL) : NULL;

    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    char *folder = alloc_format("%.*s", path_folder_length(path), path);
    char *real_folder = real ? NULL : realpath(folder, NULL);
    if (real_folder)
        real = alloc_format("%s/%s", real_folder[1] ? real_folder : "", basename(path));
    free(real_folder);
    free(folder);
    if (real)
        free(path);
    return real ? real : path;
}

/* Here the names of a process's own descriptors would lead to sonde's. */
static char *as_caller_means(const struct seccomp_notif *call, const char *path)
{
    static const char *const aliases[][2] = {{"/proc/self/", ""},     {"/proc/thread-self/", ""},
                                             {"/dev/fd/", "fd/"},     {"/dev/stdin", "fd/0"},
                                             {"/dev/stdout", "fd/1"}, {"/dev/stderr", "fd/2"}};

    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strncmp(path, aliases[i][0], strlen(aliases[i][0])) == 0)
            return alloc_format("/proc/%u/%s%s", call->pid, aliases[i][1],
                                path + strlen(aliases[i][0]));
    return alloc_string(path);
}

/* The file that two arguments name, for the caller to free; NULL if they cannot be read. */
static char *named_file(const struct seccomp_notif *call, struct file_argument name,
                        bool follows_last, bool may_be_descriptor)
{
    int descriptor = name.folder ? (int)argument_of(call, name.folder) : AT_FDCWD;
    uint64_t address = argument_of(call, name.path);
    char given[PATH_MAX] = "";
    ssize_t size = address ? transfer(call, address, given, sizeof given, false) : 1;

    if (size <= 0 || !memchr(given, '\0', (size_t)size))
        return NULL;
    if (!*given && !may_be_descriptor)
        return alloc_string("");
    if (strncmp(given, "/proc/", strlen("/proc/")) == 0 &&
        isdigit((unsigned char)given[strlen("/proc/")]))
        return alloc_string(given);
    if (!*given && descriptor != AT_FDCWD)
        return resolve(alloc_format("/proc/%u/fd/%d", call->pid, descriptor), true);
    return resolve(*given == '/' ? as_caller_means(call, given)
                   : descriptor == AT_FDCWD
                       ? alloc_format("/proc/%u/cwd/%s", call->pid, given)
                       : alloc_format("/proc/%u/fd/%d/%s", call->pid, descriptor, given),
                   follows_last);
}

/* Closes `file`. Returns an error, or 0. */
static int answer_stat(const struct seccomp_notif *call, const struct file_call *kind, int file)
{
    union {
        struct stat plain;
        struct statx extended;
    } status;
    size_t size = kind->deed == DEED_STAT ? sizeof status.plain : sizeof status.extended;
    int failed = kind->deed == DEED_STAT
                     ? fstat(file, &status.plain)
                     : statx(file, "", AT_EMPTY_PATH, STATX_ALL, &status.extended);

    close(file);
    return failed || transfer(call, argument_of(call, kind->value), &status, size, true) < 0
               ? EFAULT
               : 0;
}

static struct shadow_answer decide(struct guard *guard, const struct seccomp_notif *call,
                                   int *flags)
{
    const struct file_call *kind = file_calls;

    while (kind->number != call->data.nr)
        kind++;
    *flags = kind->deed == DEED_OPEN && !kind->flags ? O_WRONLY | O_CREAT | O_TRUNC
                                                     : (int)argument_of(call, kind->flags);
    bool only_looks = deed_only_looks(kind->deed, *flags);
    struct shadow_answer answer = {only_looks, only_looks ? 0 : EPERM, -1};

    /* Only sonde's own threads can be sent a signal so. */
    if ((only_looks && !guard->shadow.differs) || tgkill(getpid(), (pid_t)call->pid, 0) == 0)
        return (struct shadow_answer){true, 0, -1};
    uint64_t options = argument_of(call, kind->options);
    bool follows = kind->follows && !(options & AT_SYMLINK_NOFOLLOW) && !(*flags & O_NOFOLLOW);
    char *subject = named_file(call, kind->subject, follows, kind->deed == DEED_ALTER);
    char *source = kind->source.path ? named_file(call, kind->source, options & AT_SYMLINK_FOLLOW,
                                                  options & AT_EMPTY_PATH)
                                     : NULL;

    if (subject && (source || !kind->source.path))
        answer = shadow_decide(&guard->shadow,
                               &(struct file_change){kind->deed, subject, source, *flags,
                                                     (off_t)argument_of(call, kind->value)});
    if (answer.file >= 0 && kind->deed != DEED_OPEN)
        answer = (struct shadow_answer){false, answer_stat(call, kind, answer.file), -1};
    free(subject);
    free(source);
    return answer;
}

static void answer_call(struct guard *guard)
{
    struct seccomp_notif call = {0};
    int flags = 0;

    if (ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    struct shadow_answer answer = decide(guard, &call, &flags);
    struct seccomp_notif_resp response = {.id = call.id,
                                          .error = -answer.error,
                                          .flags = answer.is_real ? SECCOMP_USER_NOTIF_FLAG_CONTINUE
                                                                  : 0};
    if (answer.file >= 0) {
        struct seccomp_notif_addfd gift = {.id = call.id,
                                           .srcfd = (uint32_t)answer.file,
                                           .newfd_flags = (uint32_t)flags & O_CLOEXEC};

        response.val = ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
        response.error = response.val < 0 ? -errno : 0;
        close(answer.file);
    }
    ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void serve(struct guard *guard)
{
    eventfd_t rung;

    eventfd_read(guard->news, &rung);
    struct pollfd watched[] = {{guard->listener, POLLIN, 0}, {guard->news, POLLIN, 0}};
    while (!watched[1].revents)
        if (poll(watched, COUNT_OF(watched), -1) > 0 && (watched[0].revents & POLLIN))
            answer_call(guard);
}

/* An inherited descriptor, and where it is kept meanwhile. */
struct swap {
    int number, original;
};

struct swaps {
    VEC(struct swap) list;
};

/* Files that the shell opened for writing, as by 3>>log, have no name to guard. */
static struct swaps mute_inherited_files(void)
{
    DIR *listing = opendir("/proc/self/fd");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct swaps swaps = {0};
    struct stat status;

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int number = (int)strtol(entry->d_name, NULL, 10);

        if (number <= STDERR_FILENO || fcntl(number, F_GETFD) != 0 ||
            (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY || fstat(number, &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        VEC_PUSH(&swaps.list, (struct swap){number, fcntl(number, F_DUPFD_CLOEXEC, 0)});
        dup2(nothing, number);
    }
    if (listing)
        closedir(listing);
    close(nothing);
    return swaps;
}

bool guard_run(void (*work)(void *), void *context)
{
    struct guard guard = {.work = work,
                          .context = context,
                          .listener = -1,
                          .news = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE)};
    struct swaps swaps = mute_inherited_files();
    sigset_t all, mask;
    pthread_t worker;

    /* Signals are for the worker to take. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    if (guard.news >= 0 && pthread_create(&worker, NULL, work_under_filter, &guard) == 0) {
        serve(&guard);
        /* What the run left running can change no file from here on. The worker's own calls fail
         * too, and do not wait for an answer: libc may open a file as it ends a thread. */
        if (guard.listener >= 0)
            close(guard.listener);
        pthread_join(worker, NULL);
    }
    close(guard.news);
    shadow_end(&guard.shadow);
    VEC_EACH(swap, &swaps.list) {
        dup2(swap->original, swap->number);
        close(swap->original);
    }
    VEC_FREE(&swaps.list);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return guard.listener >= 0;
}
