/* Saving and loading a result: round trips, damaged files and targets that fail. */
#include "result_fixture.h"
#include "tool/result/table_writer.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>

/* The comparison names each field itself, so it notices one that the descriptions leave out. */
#define SAME(field) assert_true(a->field == b->field)
#define SAME_TEXT(field) assert_string_equal(a->field, b->field)
#define SAME_BYTES(field) (SAME(size), assert_same_bytes(a->field, b->field, a->size))
#define EACH_PAIR(vec, ...)                                                            \
    assert_int_equal(left->vec.count, right->vec.count);                               \
    for (size_t i = 0; i < left->vec.count; i++) {                                     \
        __typeof__(left->vec.items) a = &left->vec.items[i], b = &right->vec.items[i]; \
        __VA_ARGS__;                                                                   \
    }

static void assert_same_bytes(const void *a, const void *b, size_t size)
{
    assert_true(a && b ? memcmp(a, b, size) == 0 : a == b);
}

static void assert_same_run(const struct run *a, const struct run *b)
{
    SAME_TEXT(host), SAME_TEXT(sonde_version), SAME(start_unix_ns), SAME(wall_ns), SAME(cpu_ns);
    SAME(cpus), SAME(asked_hz), SAME(triggers), SAME(ending), SAME(ending_code);
}

static void assert_same(const struct profile *left, const struct profile *right)
{
    assert_same_run(&left->run, &right->run);
    EACH_PAIR(run.arguments, assert_string_equal(*a, *b))
    EACH_PAIR(drops, SAME_TEXT(cause), SAME(count))
    EACH_PAIR(notes, SAME_TEXT(kind), SAME_TEXT(text))
    EACH_PAIR(processes, SAME(pid), SAME(parent_pid), SAME_TEXT(name), SAME_TEXT(command),
              SAME(start_ns), SAME(end_ns), SAME(cpu_ns))
    EACH_PAIR(threads, SAME(process), SAME(tid), SAME_TEXT(name), SAME(start_ns), SAME(end_ns),
              SAME(cpu_ns), SAME(triggers))
    EACH_PAIR(objects, SAME_TEXT(name), SAME_TEXT(path), SAME_TEXT(build_id), SAME(state))
    EACH_PAIR(files, SAME_TEXT(path), SAME_BYTES(content), SAME(newer_than_object))
    EACH_PAIR(functions, SAME_TEXT(name), SAME_TEXT(full_name), SAME_TEXT(symbol_name),
              SAME(object), SAME(file), SAME(line), SAME(kind))
    EACH_PAIR(frames, SAME(function), SAME(file), SAME(line))
    EACH_PAIR(locations, SAME(object), SAME(first_frame), SAME(frame_count), SAME(address))
    EACH_PAIR(code, SAME(function), SAME(address), SAME_BYTES(bytes), SAME(first_line),
              SAME(line_count))
    EACH_PAIR(code_lines, SAME(address), SAME(frame.function), SAME(frame.file), SAME(frame.line))
    EACH_PAIR(code_links, SAME(function), SAME(from), SAME(to))
    EACH_PAIR(code_labels, SAME(object), SAME(address), SAME_TEXT(name))
    EACH_PAIR(stacks, SAME(parent), SAME(location))
    EACH_PAIR(region_paths, SAME(parent), SAME_TEXT(name))
    EACH_PAIR(region_timers, assert_memory_equal(a, b, sizeof *a))
    EACH_PAIR(samples, SAME(time_ns), SAME(weight_ns), SAME(stack), SAME(thread), SAME(flags),
              SAME(region))
}

static void assert_holds(const char *path, const struct profile *expected)
{
    struct profile loaded = {0};
    struct error error;

    if (result_load(path, &loaded, &error) < 0)
        fail_msg("%s", error.message);
    assert_same(expected, &loaded);
    profile_free(&loaded);
}

static void assert_refused(const char *path, const char *words)
{
    struct profile loaded = {0};
    struct error error;

    assert_int_equal(result_load(path, &loaded, &error), -1);
    assert_says(&error, path);
    assert_says(&error, words);
    assert_int_equal(loaded.functions.count, 0);
}

static void assert_not_saved(const struct profile *profile, const char *path, const char *words)
{
    struct error error;

    assert_int_equal(result_save(profile, path, &error), -1);
    assert_says(&error, words);
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);

    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}

static uint8_t *read_file(const char *path, size_t *size)
{
    uint8_t *bytes = alloc_array(*size = size_of_file(path), 1);
    int fd = open(path, O_RDONLY);

    assert_int_equal(read(fd, bytes, *size), *size);
    close(fd);
    return bytes;
}

static sqlite3 *open_after(const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(RESULT, &db), SQLITE_OK);
    sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    return db;
}

static void save_and_edit(const struct profile *profile, const char *sql)
{
    save_afresh(profile, RESULT);
    sqlite3_close(open_after(sql));
}

static void test_round_trips(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct profile profile = random_profile(seed, 2 + seed, 1 + seed * 5, seed * 20);
        save_afresh(&profile, RESULT);
        assert_holds(RESULT, &profile);
        profile_free(&profile);
    }
}

static void test_an_empty_profile_under_an_awkward_name(void **state)
{
    struct profile profile = {.run = {.host = "", .sonde_version = ""}};
    const char *name = "file:a b?mode=memory#%41\xe9.sonde";

    (void)state;
    save_afresh(&profile, name);
    assert_holds(name, &profile);
}

static void test_a_sample_takes_at_most_16_bytes(void **state)
{
    enum { FEW = 1000, MANY = 2 * 65536 + 1 };
    struct profile few = random_profile(1, 200, 5000, FEW),
                   many = random_profile(1, 200, 5000, MANY);

    (void)state;
    save_afresh(&few, "few.sonde");
    save_afresh(&many, RESULT);
    assert_in_range(size_of_file(RESULT) - size_of_file("few.sonde"), 1, 16 * (MANY - FEW));
    assert_holds(RESULT, &many);

    /* Identical samples compress beyond the ratio that a reader accepts, unless they are padded. */
    VEC_EACH(sample, &many.samples)
        *sample = many.samples.items[0];
    save_afresh(&many, RESULT);
    assert_holds(RESULT, &many);
    profile_free(&few);
    profile_free(&many);
}

static void test_each_refusal_names_its_cause(void **state)
{
    struct profile profile = random_profile(2, 20, 50, 200);

    (void)state;
    assert_refused(RESULT, "No such file");
    assert_refused(".", "is a folder");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_refused("pipe", "is a pipe");
    write_file(RESULT, "", 0);
    assert_refused(RESULT, "is empty");
    write_file(RESULT, "int main;\n", 10);
    assert_refused(RESULT, "is not a sonde result");
    save_and_edit(&profile, "PRAGMA application_id = 7");
    assert_refused(RESULT, "another application's database");
    save_and_edit(&profile, "PRAGMA user_version = 2");
    assert_refused(RESULT, "newer sonde");
    save_and_edit(&profile, "UPDATE stored_run SET cpu_ns = cpu_ns + 1");
    assert_refused(RESULT, "damaged: its table stored_run does not match its checksum");
    save_and_edit(&profile, "DROP TABLE stored_samples");
    assert_refused(RESULT, "damaged: its table stored_samples is missing");
    save_afresh(&profile, RESULT);
    for (off_t size = (off_t)size_of_file(RESULT) - 1; size > 0; size = size * 7 / 8) {
        assert_int_equal(truncate(RESULT, size), 0);
        assert_refused(RESULT, "is cut off");
    }
    profile_free(&profile);
}

static void test_additions_and_absent_tables_are_accepted(void **state)
{
    struct profile profile = random_profile(3, 20, 50, 200);

    (void)state;
    profile_add_note(&profile, "kind", "text");
    save_and_edit(&profile, "CREATE TABLE later(x); CREATE VIEW mine AS SELECT 1;"
                            "CREATE INDEX by_name ON stored_functions(name); VACUUM");
    assert_holds(RESULT, &profile);
    save_and_edit(&profile,
                  "DROP TABLE stored_notes; DELETE FROM checksums WHERE name = 'stored_notes'");
    profile.notes.count = 0;
    assert_holds(RESULT, &profile);
    profile_free(&profile);
}

static void test_damage_never_changes_a_number(void **state)
{
    struct profile profile = random_profile(4, 30, 200, 1000);
    uint64_t seed = 4;
    size_t size, refused = 0;

    (void)state;
    save_afresh(&profile, RESULT);
    uint8_t *whole = read_file(RESULT, &size), *damaged = alloc_array(size, 1);
    for (int round = 0; round < 1000; round++) {
        struct profile loaded = {0};
        struct error error;
        size_t length = 1 + random_below(&seed, round % 4 ? 1 : 1024);
        size_t at = random_below(&seed, size - length);
        memcpy(damaged, whole, size);
        if (length > 1)
            memcpy(damaged + at, whole + random_below(&seed, size - length), length);
        else
            damaged[round % 2 ? at : at / 1024 * 1024 + at % 16] ^= 1 << random_below(&seed, 8);
        write_file(RESULT, damaged, size);
        if (result_load(RESULT, &loaded, &error) == 0)
            assert_same(&profile, &loaded);
        else
            refused++;
        profile_free(&loaded);
    }
    assert_in_range(refused, 200, 1000);
    free(whole);
    free(damaged);
    profile_free(&profile);
}

/* Returns false when it has no more faults to make. */
static bool break_a_promise(struct profile *p, int fault)
{
    uint32_t *const fields[] = {
        &p->samples.items[0].stack,         &p->samples.items[0].thread,
        &p->samples.items[0].flags,         &p->stacks.items[1].location,
        &p->locations.items[1].first_frame, &p->locations.items[1].frame_count,
        &p->locations.items[1].object,      &p->frames.items[1].function,
        &p->frames.items[1].file,           &p->functions.items[1].object,
        &p->functions.items[1].file,        &p->threads.items[0].process,
    };

    switch (fault - (int)COUNT_OF(fields)) {
    case 0:
        p->stacks.items[1].parent = 1;
        return true;
    case 1:
        p->locations.items[1].frame_count = 0;
        return true;
    case 2:
        p->samples.items[0] = (struct sample){.stack = 1, .thread = NONE};
        return true;
    case 3:
        p->samples.items[0].weight_ns = UINT64_MAX;
        return true;
    case 4:
        VEC_PUSH(&p->code, (struct code){.first_line = NONE, .line_count = 2});
        return true;
    case 5:
        return false;
    default:
        *fields[fault] = 1000000;
        return true;
    }
}

static void test_right_checksums_do_not_excuse_wrong_indexes(void **state)
{
    (void)state;
    for (int fault = 0, more = true; more; fault++) {
        struct profile profile = random_profile(5, 20, 50, 200);
        profile.run.sonde_version = SONDE_VERSION;
        if ((more = break_a_promise(&profile, fault))) {
            assert_not_saved(&profile, RESULT, "a fault in sonde");
            sqlite3 *db = open_after("PRAGMA application_id = 0x736f6e64; PRAGMA user_version = 1");
            assert_int_equal(tables_write(db, profile_tables, &profile), SQLITE_OK);
            sqlite3_close(db);
            assert_refused(RESULT, "is damaged");
            unlink(RESULT);
        }
        profile_free(&profile);
    }
}

static void test_a_failed_save_keeps_the_earlier_result(void **state)
{
    struct profile earlier = random_profile(6, 20, 50, 200), later = random_profile(7, 20, 50, 200);
    struct rlimit before, small;
    struct error error;
    glob_t drafts;

    (void)state;
    save_afresh(&earlier, RESULT);
    assert_int_equal(result_check_target(RESULT, &error), 0);
    getrlimit(RLIMIT_FSIZE, &before);
    small = (struct rlimit){8192, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    int status = result_save(&later, RESULT, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, -1);
    assert_says(&error, "file-size limit");
    assert_holds(RESULT, &earlier);
    assert_not_saved(&later, "/dev/full", "No space left");
    assert_not_saved(&later, "nowhere/a.sonde", "folder does not exist");
    assert_not_saved(&later, ".", "is a folder");
    assert_int_equal(result_check_target("nowhere/a.sonde", &error), -1);
    assert_int_equal(glob(".sonde*", 0, NULL, &drafts), GLOB_NOMATCH);
    profile_free(&earlier);
    profile_free(&later);
}

static void test_replacing_keeps_links_and_privacy(void **state)
{
    struct profile profile = random_profile(8, 20, 50, 200);
    struct error error;
    struct stat status;

    (void)state;
    write_file(RESULT, "", 0);
    assert_int_equal(symlink(RESULT, "link"), 0);
    assert_int_equal(result_save(&profile, "link", &error), 0);
    assert_holds(RESULT, &profile);
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat(RESULT, &status) == 0 && (status.st_mode & 0777) == 0600);
    profile_free(&profile);
}

static void test_the_newest_result(void **state)
{
    static const struct {
        const char *name;
        time_t time;
    } files[] = {{"z.sonde", 1}, {"r.9.sonde", 2}, {"r.10.sonde", 2}, {"z.txt", 3}, {".sonde", 3}};
    struct error error;

    (void)state;
    assert_null(result_find_newest(".", &error));
    assert_says(&error, "sonde record");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_file(files[i].name, "", 0);
        utimensat(AT_FDCWD, files[i].name, (struct timespec[]){{0, 0}, {files[i].time, 0}}, 0);
    }
    char *newest = result_find_newest(".", &error);
    assert_string_equal(newest, "r.10.sonde");
    free(newest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_round_trips),
        FOLDER_TEST(test_an_empty_profile_under_an_awkward_name),
        FOLDER_TEST(test_a_sample_takes_at_most_16_bytes),
        FOLDER_TEST(test_each_refusal_names_its_cause),
        FOLDER_TEST(test_additions_and_absent_tables_are_accepted),
        FOLDER_TEST(test_damage_never_changes_a_number),
        FOLDER_TEST(test_right_checksums_do_not_excuse_wrong_indexes),
        FOLDER_TEST(test_a_failed_save_keeps_the_earlier_result),
        FOLDER_TEST(test_replacing_keeps_links_and_privacy),
        FOLDER_TEST(test_the_newest_result),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
