#include "common/base/executable.h"

#include "common/base/syscall.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, MOST_INTERPRETERS = 4 };

static bool gains_privilege(const char *path, const struct stat *status)
{
    bool gains = ((status->st_mode & S_ISUID) && status->st_uid != SYSCALL(getuid)) ||
                 ((status->st_mode & S_ISGID) && status->st_gid != SYSCALL(getgid)) ||
                 (SYSCALL(getuid) != 0 && SYSCALL(getxattr, path, "security.capability") > 0);

    return gains && SYSCALL(prctl, PR_GET_NO_NEW_PRIVS) != 1;
}

static enum executable_kind kind_of_elf(long file, const char *path, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return EXECUTABLE_FOREIGN;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = {0};
        char loader[HEAD_BYTES] = {0};

        SYSCALL(pread64, file, &segment, sizeof segment, header->e_phoff + i * sizeof segment);
        if (segment.p_type != PT_INTERP)
            continue;
        SYSCALL(pread64, file, loader, sizeof loader - 1, segment.p_offset);
        return strstr(loader, "ld-musl") ? EXECUTABLE_FOREIGN : EXECUTABLE_ORDINARY;
    }
    /* The loader itself has no interpreter, and can be run as a program. */
    return strstr(path, "ld-linux") ? EXECUTABLE_ORDINARY : EXECUTABLE_STATIC;
}

/* For a script, puts its interpreter in `next`; otherwise empties it. */
static enum executable_kind inspect(const char *path, char next[HEAD_BYTES])
{
    union {
        Elf64_Ehdr elf;
        char text[HEAD_BYTES];
    } head = {.text = {0}};
    enum executable_kind kind = EXECUTABLE_ORDINARY;
    struct stat status = {0};

    bool regular = SYSCALL(newfstatat, AT_FDCWD, path, &status) == 0 && S_ISREG(status.st_mode);
    long file = regular ? SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        SYSCALL(read, file, head.text, sizeof head.text - 1);
        if (memcmp(head.text, ELFMAG, SELFMAG) == 0)
            kind = kind_of_elf(file, path, &head.elf);
        SYSCALL(close, file);
    }
    size_t length = 0;
    if (head.text[0] == '#' && head.text[1] == '!') {
        const char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
        length = strcspn(interpreter, " \t\n");
        memcpy(next, interpreter, length);
    } else if (regular && gains_privilege(path, &status)) {
        kind = EXECUTABLE_SETUID;
    }
    next[length] = '\0';
    return kind;
}

enum executable_kind executable_kind_of(const char *path)
{
    char interpreter[HEAD_BYTES];
    enum executable_kind kind = inspect(path, interpreter);

    for (int depth = 0; interpreter[0] && depth < MOST_INTERPRETERS; depth++)
        kind = inspect(interpreter, interpreter);
    return kind;
}

static bool join(const char *folder, size_t length, const char *name, char *path, size_t size)
{
    size_t name_size = strlen(name) + 1;

    if (length + 1 + name_size > size)
        return false;
    memcpy(path, folder, length);
    if (length)
        path[length++] = '/';
    memcpy(path + length, name, name_size);
    return true;
}

bool executable_find(const char *name, const char *search, char *path, size_t size)
{
    if (strchr(name, '/'))
        return join("", 0, name, path, size);
    for (const char *folder = search ? search : "/bin:/usr/bin";; folder++) {
        size_t length = strcspn(folder, ":");
        struct stat status = {0};

        if (join(folder, length, name, path, size) &&
            SYSCALL(newfstatat, AT_FDCWD, path, &status) == 0 && S_ISREG(status.st_mode) &&
            SYSCALL(faccessat, AT_FDCWD, path, X_OK) == 0)
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}
