/* The system calls that name a file, or change its attributes. */
#ifndef SONDE_ROOFS_FILE_CALLS_X86_64_H
#define SONDE_ROOFS_FILE_CALLS_X86_64_H

#include "tool/roofs/shadow.h"

#include <linux/audit.h>
#include <sys/syscall.h>

#define FILE_CALLS_ARCH AUDIT_ARCH_X86_64
#define FIRST_FOREIGN_CALL 0x40000000 /* x32 */

/* A filter cannot see what these do; libraries fall back on the others. */
#define OPAQUE_CALLS SYS_openat2, SYS_io_uring_setup

/* Newer than some systems' headers. */
enum { CALL_FCHMODAT2 = 452, CALL_SETXATTRAT = 463, CALL_REMOVEXATTRAT = 466 };

/* Arguments are counted from 1; 0 is none. With no path, the file is the descriptor `folder`. */
static const struct file_call {
    int number;
    enum file_deed deed;
    struct file_argument {
        int folder, path;
    } subject, source;
    int flags;    /* of an open or a renaming */
    int options;  /* such as AT_SYMLINK_NOFOLLOW */
    int value;    /* the room for a stat's answer, or a length */
    bool follows; /* a symbolic link that the subject ends in, unless it is told not to */
} file_calls[] = {
    {SYS_open, DEED_OPEN, {0, 1}, .flags = 2, .follows = true},
    {SYS_openat, DEED_OPEN, {1, 2}, .flags = 3, .follows = true},
    {SYS_creat, DEED_OPEN, {0, 1}, .follows = true},
    {SYS_stat, DEED_STAT, {0, 1}, .value = 2, .follows = true},
    {SYS_lstat, DEED_STAT, {0, 1}, .value = 2},
    {SYS_newfstatat, DEED_STAT, {1, 2}, .options = 4, .value = 3, .follows = true},
    {SYS_statx, DEED_STATX, {1, 2}, .options = 3, .value = 5, .follows = true},
    {SYS_access, DEED_CHECK, {0, 1}, .follows = true},
    {SYS_faccessat, DEED_CHECK, {1, 2}, .follows = true},
    {SYS_faccessat2, DEED_CHECK, {1, 2}, .options = 4, .follows = true},
    {SYS_readlink, DEED_CHECK, {0, 1}, .follows = false},
    {SYS_readlinkat, DEED_CHECK, {1, 2}, .follows = false},
    {SYS_truncate, DEED_TRUNCATE, {0, 1}, .value = 2, .follows = true},
    {SYS_chmod, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_fchmod, DEED_ALTER, {1, 0}, .follows = true},
    {SYS_fchmodat, DEED_ALTER, {1, 2}, .follows = true},
    {CALL_FCHMODAT2, DEED_ALTER, {1, 2}, .options = 4, .follows = true},
    {SYS_chown, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_lchown, DEED_ALTER, {0, 1}, .follows = false},
    {SYS_fchown, DEED_ALTER, {1, 0}, .follows = true},
    {SYS_fchownat, DEED_ALTER, {1, 2}, .options = 5, .follows = true},
    {SYS_utime, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_utimes, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_futimesat, DEED_ALTER, {1, 2}, .follows = true},
    {SYS_utimensat, DEED_ALTER, {1, 2}, .options = 4, .follows = true},
    {SYS_setxattr, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_lsetxattr, DEED_ALTER, {0, 1}, .follows = false},
    {SYS_fsetxattr, DEED_ALTER, {1, 0}, .follows = true},
    {CALL_SETXATTRAT, DEED_ALTER, {1, 2}, .options = 3, .follows = true},
    {SYS_removexattr, DEED_ALTER, {0, 1}, .follows = true},
    {SYS_lremovexattr, DEED_ALTER, {0, 1}, .follows = false},
    {SYS_fremovexattr, DEED_ALTER, {1, 0}, .follows = true},
    {CALL_REMOVEXATTRAT, DEED_ALTER, {1, 2}, .options = 3, .follows = true},
    {SYS_unlink, DEED_REMOVE, .subject = {0, 1}},
    {SYS_unlinkat, DEED_REMOVE, .subject = {1, 2}},
    {SYS_rmdir, DEED_REMOVE, .subject = {0, 1}},
    {SYS_mkdir, DEED_MAKE, .subject = {0, 1}},
    {SYS_mkdirat, DEED_MAKE, .subject = {1, 2}},
    {SYS_mknod, DEED_MAKE, .subject = {0, 1}},
    {SYS_mknodat, DEED_MAKE, .subject = {1, 2}},
    {SYS_symlink, DEED_MAKE, .subject = {0, 2}},
    {SYS_symlinkat, DEED_MAKE, .subject = {2, 3}},
    {SYS_link, DEED_LINK, {0, 2}, .source = {0, 1}},
    {SYS_linkat, DEED_LINK, {3, 4}, .source = {1, 2}, .options = 5},
    {SYS_rename, DEED_RENAME, {0, 2}, .source = {0, 1}},
    {SYS_renameat, DEED_RENAME, {3, 4}, .source = {1, 2}},
    {SYS_renameat2, DEED_RENAME, {3, 4}, .source = {1, 2}, .flags = 5},
};

#endif
