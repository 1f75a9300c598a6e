/* Which object a frame names, however it was loaded and whatever was there before. */
#include "unwind/support.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static raw_frame frames[RAW_MAX_DEPTH], root;
static char folder[] = "/tmp/sonde unwind XXXXXX", program[PATH_MAX];
static bool reached_root;

static uint32_t number_at(const void *address)
{
    return raw_frame_object(unwind_frame_at((uintptr_t)address));
}

static const struct code_object *object_at(const void *address)
{
    const struct code_object *object = unwind_object(number_at(address));

    assert_non_null(object);
    return object;
}

static void expect_file(const struct code_object *object, const char *path)
{
    int file = open(path, O_RDONLY);
    Elf *elf = dwelf_elf_begin(file);
    const void *id = "";
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    struct stat status;

    assert_string_equal(object->path, path);
    assert_int_equal(object->build_id_size, size);
    assert_memory_equal(object->build_id, id, size);
    assert_int_equal(fstat(file, &status), 0);
    assert_int_equal(object->file_size, size ? 0 : status.st_size);
    elf_end(elf);
    close(file);
}

static const char *in_folder(const char *name)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void install(const char *library)
{
    static time_t installed;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s.so", UNWIND_LIBRARIES, library);
    unlink(in_folder("plugin.so"));

    int from = open(path, O_RDONLY), to = creat(in_folder("plugin.so"), 0700);

    assert_true(sendfile(to, from, NULL, INT_MAX) > 0);
    /* Real builds lie further apart than the file system's clock ticks. */
    assert_int_equal(futimens(to, (struct timespec[]){{0, 0}, {++installed, 0}}), 0);
    close(from);
    close(to);
}

static void walk(void)
{
    reached_root &= frames[unwind_caller((struct stack_bounds){0}, frames) - 1] == root;
}

static void expect_whole_walks(shapes_function *function)
{
    reached_root = true;
    function(walk);
    assert_true(reached_root);
}

static void program_libc_and_vdso(void **state)
{
    const Elf64_Ehdr *vdso = (void *)getauxval(AT_SYSINFO_EHDR);
    Dl_info libc;

    (void)state;
    expect_file(object_at(walk), program);
    assert_true(dladdr(libc_function("qsort"), &libc));
    expect_file(object_at(libc.dli_saddr), libc.dli_fname);
    assert_int_equal(raw_frame_address(unwind_frame_at((uintptr_t)libc.dli_saddr)),
                     (char *)libc.dli_saddr - (char *)libc.dli_fbase);
    assert_string_equal(object_at(vdso)->path, "[vdso]");
    assert_ptr_equal(object_at(vdso)->image, vdso);
    assert_int_equal(object_at(vdso)->image_size,
                     vdso->e_shoff + vdso->e_shnum * vdso->e_shentsize);
    assert_int_equal(number_at(&libc), RAW_OBJECT_NONE);
    assert_null(unwind_object(RAW_OBJECT_NONE));
    assert_null(unwind_object(RAW_OBJECT_MARKER));
}

static void a_file_rebuilt_between_loads(void **state)
{
    static const char *const builds[] = {"plain", "larger", "plain_no_id", "larger_no_id", "plain"};
    uint32_t numbers[5];

    (void)state;
    for (int i = 0; i < 5; i++) {
        install(builds[i]);

        struct library library = open_path(in_folder("plugin.so"));

        expect_whole_walks(library.run);
        expect_file(object_at(library.run), in_folder("plugin.so"));
        numbers[i] = number_at(library.run);
        dlclose(library.handle);
        assert_int_equal(number_at(library.run), RAW_OBJECT_NONE);
    }
    for (int i = 1; i < 4; i++)
        assert_int_not_equal(numbers[i], numbers[i - 1]);
    assert_int_equal(numbers[4], numbers[0]);
}

static void a_relative_name_after_chdir_and_deletion(void **state)
{
    (void)state;
    install("unoptimised");
    assert_int_equal(chdir(folder), 0);

    struct library library = open_path("./plugin.so");

    assert_int_equal(chdir("/"), 0);
    assert_int_equal(unlink(in_folder("plugin.so")), 0);
    assert_string_equal(object_at(library.run)->path, in_folder("plugin.so"));
    dlclose(library.handle);
}

static void a_copy_in_another_namespace_is_the_same_object(void **state)
{
    struct library first = open_library("plain");
    void *handle = dlmopen(LM_ID_NEWLM, UNWIND_LIBRARIES "/plain.so", RTLD_NOW);

    (void)state;
    assert_non_null(handle);

    shapes_function *second = (shapes_function *)dlsym(handle, "run");

    assert_ptr_not_equal(first.run, second);
    assert_int_equal(unwind_frame_at((uintptr_t)first.run), unwind_frame_at((uintptr_t)second));
    expect_whole_walks(second);
}

static void an_object_is_named_with_no_memory_left(void **state)
{
    struct library library = open_library("no_tables");
    struct rlimit before;

    (void)state;
    getrlimit(RLIMIT_AS, &before);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max}), 0);

    uint32_t number = number_at(library.run);

    setrlimit(RLIMIT_AS, &before);
    assert_int_not_equal(number, RAW_OBJECT_NONE);
}

static void many_objects_each_get_a_number(void **state)
{
    uint32_t last = 0;

    (void)state;
    for (int i = 0; i < 100; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d.so", i);
        assert_int_equal(symlink(UNWIND_LIBRARIES "/larger.so", in_folder(name)), 0);

        struct library library = open_path(in_folder(name));

        expect_file(object_at(library.run), in_folder(name));
        assert_true(number_at(library.run) > last);
        last = number_at(library.run);
        dlclose(library.handle);
        unlink(in_folder(name));
    }
}

/* The loader itself calls these, as it does the libraries' constructors. */
static raw_frame loader_root;

static void before_constructors(void)
{
    unwind_init();
    loader_root = frames[unwind_caller((struct stack_bounds){0}, frames) - 1];
}
__attribute__((section(".preinit_array"), used)) static callback *const early = before_constructors;

static void a_walk_during_start_up_has_a_root(void **state)
{
    (void)state;
    assert_int_equal(raw_frame_object(loader_root), number_at((void *)_r_debug.r_ldbase));
}

static void a_program_run_through_the_loader(void **state)
{
    char command[3 * PATH_MAX], answer[PATH_MAX] = "";

    (void)state;
    snprintf(command, sizeof command, "'%s' '%s' --own-path",
             object_at((void *)_r_debug.r_ldbase)->path, program);

    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c)

    assert_non_null(fgets(answer, sizeof answer, output));
    assert_int_equal(pclose(output), 0);
    assert_string_equal(answer, program);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(program_libc_and_vdso),
        cmocka_unit_test(a_file_rebuilt_between_loads),
        cmocka_unit_test(a_relative_name_after_chdir_and_deletion),
        cmocka_unit_test(a_copy_in_another_namespace_is_the_same_object),
        cmocka_unit_test(an_object_is_named_with_no_memory_left),
        cmocka_unit_test(many_objects_each_get_a_number),
        cmocka_unit_test(a_walk_during_start_up_has_a_root),
        cmocka_unit_test(a_program_run_through_the_loader),
    };

    root = frames[unwind_caller((struct stack_bounds){0}, frames) - 1];
    if (argc > 1)
        return root == CALLERS_UNKNOWN || fputs(object_at(walk)->path, stdout) < 0;
    if (!realpath(argv[0], program) || !mkdtemp(folder))
        return 1;
    elf_version(EV_CURRENT);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    unlink(in_folder("plugin.so"));
    rmdir(folder);
    return failures;
}
