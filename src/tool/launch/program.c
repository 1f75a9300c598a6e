#include "tool/launch/program.h"

#include "common/base/alloc.h"
#include "common/base/exit_status.h"
#include "tool/launch/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEAD_BYTES = 256 };

/* Whether some folder of PATH has a file of that name, which is then not executable. */
static bool is_in_search_path(const char *name)
{
    bool found = false;

    for (const char *folder = getenv("PATH"); folder && *folder && !found;) {
        int length = (int)strcspn(folder, ":");
        char *path = alloc_format("%.*s/%s", length, folder, name);
        struct stat status;

        found = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        free(path);
        folder += length + (folder[length] == ':');
    }
    return found;
}

int program_find(struct program *program, char *const *arguments, struct error *error)
{
    const char *name = arguments[0];
    struct stat status;

    *program = (struct program){.arguments = arguments};
    if (executable_find(name, getenv("PATH"), program->path, sizeof program->path)) {
        program->kind = executable_kind_of(program->path);
        return 0;
    }
    if (is_in_search_path(name)) {
        error_set(error, "cannot run '%s': %s", name, strerror(EACCES));
        return STATUS_CANNOT_RUN;
    }
    if (stat(name, &status) == 0 && S_ISREG(status.st_mode))
        error_set(error, "'%s': command not found; did you mean './%s'?", name, name);
    else if (strchr(name, ' '))
        error_set(error, "'%s': command not found; to run a shell line, use sh -c 'LINE'", name);
    else
        error_set(error, "'%s': command not found", name);
    return STATUS_NOT_FOUND;
}

/* Reads the start of a file as a string, and returns the number of bytes read. */
static size_t read_head(const char *path, char head[HEAD_BYTES])
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, head, HEAD_BYTES - 1);

    if (file >= 0)
        close(file);
    size = size < 0 ? 0 : size;
    head[size] = '\0';
    return (size_t)size;
}

static bool is_text(const char *path)
{
    char head[HEAD_BYTES];
    size_t size = read_head(path, head);

    return strlen(head) == size || strchr(head, '\n');
}

/* Returns 0, the errno of exec, or the negative errno of vfork. Not posix_spawn, which leaves
 * glibc's own signals ignored; not fork, whose copy of sonde would be undone in the program's
 * CPU time. */
static int spawn(const char *path, char *const *arguments, char *const *environment,
                 struct program *program)
{
    volatile int cause = 0;

    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        if (program->pid_note)
            *program->pid_note = getpid();
        signals_restore_inherited();
        execve(path, arguments, environment);
        cause = errno;
        _exit(STATUS_CANNOT_RUN);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    if (child < 0)
        return -errno;
    if (cause)
        waitpid(child, NULL, 0);
    program->pid = child;
    return cause;
}

static int spawn_as_shell_script(struct program *program, char *const *environment)
{
    size_t count = 0;

    while (program->arguments[count])
        count++;
    char **arguments = alloc_array(count + 2, sizeof *arguments);
    arguments[0] = _PATH_BSHELL;
    arguments[1] = program->path;
    memcpy(arguments + 2, program->arguments + 1, count * sizeof *arguments);
    int cause = spawn(_PATH_BSHELL, arguments, environment, program);
    free(arguments);
    return cause;
}

/* The file is there, so what the kernel did not find is its interpreter. */
static void explain_missing_interpreter(const char *path, struct error *error)
{
    char head[HEAD_BYTES];

    if (read_head(path, head) < 2 || strncmp(head, "#!", 2) != 0) {
        error_set(error, "cannot run '%s': the dynamic loader that it names is missing", path);
        return;
    }
    char *name = head + 2 + strspn(head + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    error_set(error, "cannot run '%s': its interpreter '%s' is missing%s", path, name,
              strchr(name, '\r') ? " (the script has CRLF line ends)" : "");
}

static int explain_failure(const char *path, int cause, struct error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;

    if (exists && cause == ENOENT)
        explain_missing_interpreter(path, error);
    else if (cause == ENOEXEC)
        error_set(error, "cannot run '%s': it is not a program for this machine", path);
    else
        error_set(error, "cannot run '%s': %s", path,
                  strerror(exists && S_ISDIR(status.st_mode) ? EISDIR : cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

int program_start(struct program *program, char *const *environment, struct error *error)
{
    int cause = spawn(program->path, program->arguments, environment, program);

    if (cause == ENOEXEC && is_text(program->path))
        cause = spawn_as_shell_script(program, environment);
    if (cause < 0) {
        error_set(error, "cannot start a process: %s", strerror(-cause));
        return STATUS_WRAPPER_FAILED;
    }
    return cause ? explain_failure(program->path, cause, error) : 0;
}
