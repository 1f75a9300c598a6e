/* The system calls that change a file by its name. */
#ifndef SONDE_ROOFS_FILE_CALLS_X86_64_H
#define SONDE_ROOFS_FILE_CALLS_X86_64_H

#include "tool/roofs/shadow.h"

#include <linux/audit.h>
#include <sys/syscall.h>

#define FILE_CALLS_ARCH AUDIT_ARCH_X86_64
#define FIRST_FOREIGN_CALL 0x40000000 /* x32 */

/* A filter cannot see what these do; libraries fall back on the others. */
#define OPAQUE_CALLS SYS_openat2, SYS_io_uring_setup

/* Arguments are counted from 1; 0 is none. */
static const struct file_call {
    int number;
    enum file_deed deed;
    struct {
        int folder, path;
    } subject, source;
    int flags;
} file_calls[] = {
    {SYS_open, DEED_OPEN, {0, 1}, {0}, 2},          {SYS_openat, DEED_OPEN, {1, 2}, {0}, 3},
    {SYS_creat, DEED_OPEN, {0, 1}, {0}, 0},         {SYS_truncate, DEED_TRUNCATE, {0, 1}, {0}, 0},
    {SYS_unlink, DEED_REMOVE, {0, 1}, {0}, 0},      {SYS_unlinkat, DEED_REMOVE, {1, 2}, {0}, 0},
    {SYS_rmdir, DEED_REMOVE, {0, 1}, {0}, 0},       {SYS_mkdir, DEED_MAKE, {0, 1}, {0}, 0},
    {SYS_mkdirat, DEED_MAKE, {1, 2}, {0}, 0},       {SYS_mknod, DEED_MAKE, {0, 1}, {0}, 0},
    {SYS_mknodat, DEED_MAKE, {1, 2}, {0}, 0},       {SYS_symlink, DEED_MAKE, {0, 2}, {0}, 0},
    {SYS_symlinkat, DEED_MAKE, {2, 3}, {0}, 0},     {SYS_link, DEED_LINK, {0, 2}, {0, 1}, 0},
    {SYS_linkat, DEED_LINK, {3, 4}, {1, 2}, 0},     {SYS_rename, DEED_RENAME, {0, 2}, {0, 1}, 0},
    {SYS_renameat, DEED_RENAME, {3, 4}, {1, 2}, 0}, {SYS_renameat2, DEED_RENAME, {3, 4}, {1, 2}, 0},
};

#endif
