/* Runs a test of the result file in an empty folder of its own. */
#ifndef SONDE_TESTS_RESULT_FIXTURE_H
#define SONDE_TESTS_RESULT_FIXTURE_H

#include "common/base/alloc.h"
#include "random_profile.h"
#include "tool/result/result.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULT "a.sonde"
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

static inline int enter_folder(void **state)
{
    *state = alloc_format("%s/sonde-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static inline int remove_folder(void **state)
{
    int status = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return status;
}

/* Without an earlier result to protect, a save does not wait for the disk. */
static inline void save_afresh(const struct profile *profile, const char *path)
{
    struct error error;

    unlink(path);
    if (result_save(profile, path, &error) < 0)
        fail_msg("%s", error.message);
}

static inline size_t size_of_file(const char *path)
{
    struct stat status;

    assert_int_equal(stat(path, &status), 0);
    return (size_t)status.st_size;
}

static inline void assert_says(const struct error *error, const char *words)
{
    if (!strstr(error->message, words))
        fail_msg("\"%s\" lacks \"%s\"", error->message, words);
}

#endif
