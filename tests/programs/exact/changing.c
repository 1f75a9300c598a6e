/* Code that comes, goes and changes, and code that cannot be counted. */
#include "check.h"

#include <asm/prctl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, ALL_RIGHTS = PROT_READ | PROT_WRITE | PROT_EXEC };

static char **plugins;
static unsigned char *code;
static long result;

static unsigned char *map(size_t size, int rights)
{
    void *memory = mmap(NULL, size, rights, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    CHECK(memory != MAP_FAILED);
    return memory;
}

static void call_code(void)
{
    result = ((long (*)(void))code)();
}

/* Some nops, then "return value". */
static void write_function(unsigned char *at, int nops, int value)
{
    memset(at, 0x90, nops);
    at[nops] = 0xb8;
    memcpy(at + nops + 1, &value, sizeof value);
    at[nops + 5] = 0xc3;
}

static void rewrite_often(void)
{
    for (int i = 0; i < 3000; i++) {
        write_function(code, i % 3, i / 2);
        call_code();
        CHECK_EQUAL(result, i / 2);
    }
}

static void generated(void)
{
    code = map(PAGE, ALL_RIGHTS);
    write_function(code, 0, 0);
    long least = instructions_of(call_code);
    for (int nops = 0; nops < 80; nops++) {
        write_function(code, nops, nops);
        CHECK_EQUAL(instructions_of(call_code), least + nops);
        CHECK_EQUAL(result, nops);
    }
    instructions_of(rewrite_often);
}

static APART int patched(void)
{
    int value;

    __asm__ volatile("mov $1, %%eax\npatch_end:" : "=a"(value));
    return value;
}

static void patch(void)
{
    extern unsigned char patch_end[];
    volatile unsigned char *value = patch_end - 4;
    void *page = (void *)((uintptr_t)value & -PAGE);

    for (int round = 1; round < 9; round++) {
        CHECK_EQUAL(patched(), round);
        CHECK(mprotect(page, PAGE, ALL_RIGHTS) == 0);
        CHECK_EQUAL(patched(), round);
        ++*value;
        CHECK_EQUAL(patched(), round + 1);
        CHECK(mprotect(page, PAGE, PROT_READ | PROT_EXEC) == 0);
    }
}

static void self_modifying(void)
{
    instructions_of(patch);
}

/* The copy lies below the code, and so cannot reach an operand that is 2 GiB above it. */
static void check_far_load(const char *load, size_t size, const char *then)
{
    const int32_t distance = INT32_MAX - PAGE;
    const long value = 0x1234567 + (long)size;

    memcpy(code, load, size);
    memcpy(code + size, &distance, sizeof distance);
    strcpy((char *)code + size + 4, then);
    memcpy(code + size + 4 + distance, &value, sizeof value);
    instructions_of(call_code);
    CHECK_EQUAL(result, value);
}

static void far_operands(void)
{
    const char *from_xmm0 = "\x66\x48\x0f\x7e\xc0\xc3";

    code = map(1UL << 31, ALL_RIGHTS);
    check_far_load("\x48\x8b\x05", 3, "\xc3");
    check_far_load("\x49\x8b\x05", 3, "\xc3"); /* with a needless REX.B */
    check_far_load("\xf3\x0f\x7e\x05", 4, from_xmm0);
    if (__builtin_cpu_supports("avx")) {
        check_far_load("\xc5\xfa\x7e\x05", 4, from_xmm0);
        check_far_load("\xc4\xe1\x7a\x7e\x05", 5, from_xmm0);
        check_far_load("\xc4\xc1\x7a\x7e\x05", 5, from_xmm0);
    }
    if (__builtin_cpu_supports("avx512f")) {
        check_far_load("\x62\xf1\xfe\x08\x7e\x05", 6, from_xmm0);
        check_far_load("\x62\xd1\xfe\x08\x7e\x05", 6, from_xmm0);
    }
}

static void *library;
static double (*add)(double);

static void *load(void *path)
{
    if (library)
        dlclose(library);
    CHECK((library = dlopen(path, RTLD_NOW)));
    add = (double (*)(double))dlsym(library, "add");
    return NULL;
}

static void call_add(void)
{
    result = (long)add(0);
}

static void load_in_turn(void)
{
    for (int i = 0; i < 6; i++) {
        load(plugins[i % 2]);
        call_add();
        CHECK_EQUAL(result, i % 2 ? 200 : 100);
    }
}

static void load_in_other_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, load, plugins[0]);
    pthread_join(thread, NULL);
}

static void unloading(void)
{
    CHECK_EQUAL(counts_of(load_in_turn).of[COUNT_FLOPS_DOUBLE_SCALAR], 900);
    for (int i = 0; i < 4; i++) {
        load(plugins[i % 2]);
        CHECK_EQUAL(counts_of(call_add).of[COUNT_FLOPS_DOUBLE_SCALAR], i % 2 ? 200 : 100);
    }
    CHECK_EQUAL(trouble_of(load_in_other_thread), EXACT_BAD_CODE);
    CHECK_EQUAL(counts_of(call_add).of[COUNT_FLOPS_DOUBLE_SCALAR], 100);
}

static long read_result;

static void read_after_unload(void)
{
    struct exact_counts counts;

    call_add();
    load_in_other_thread();
    read_result = exact_read(&counts);
}

/* PAPI_stop reads first, and then stops. */
static void unloading_before_read(void)
{
    load(plugins[1]);
    trouble_of(read_after_unload);
    CHECK_EQUAL(read_result, EXACT_BAD_CODE);
}

static APART void call_with_alignment_check(void)
{
    __asm__ volatile("sub $128, %%rsp; pushfq; orq $0x40000, (%%rsp); popfq; call *%1\n"
                     "pushfq; andq $~0x40000, (%%rsp); popfq; add $128, %%rsp"
                     : "=a"(result)
                     : "r"(code)
                     : "cc", "memory");
}

/* Java switches the check on, to tell a 486 from a 386. */
static void alignment_check(void)
{
    unsigned char *page = map(PAGE, ALL_RIGHTS);

    for (int offset = 0; offset < 4; offset++) {
        write_function(code = page + 33 * offset, 9, offset);
        instructions_of(call_with_alignment_check);
        CHECK_EQUAL(result, offset);
    }
}

static void use_gs(void)
{
    static long word = 77;

    syscall(SYS_arch_prctl, ARCH_SET_GS, &word);
    __asm__ volatile("mov %%gs:0, %0" : "=r"(result));
}

static void segment(void)
{
    CHECK_EQUAL(trouble_of(use_gs), EXACT_USES_GS);
    CHECK_EQUAL(result, 77);
    CHECK_EQUAL(exact_start(), EXACT_USES_GS);
}

static void no_memory(void)
{
    enum { JUMPS = 400000 };

    code = map(2 * JUMPS + PAGE, ALL_RIGHTS);
    for (size_t i = 0; i < JUMPS; i++)
        code[2 * i] = 0x72; /* jc to the next */
    write_function(code + 2 * JUMPS, 0, 5);
    instructions_of(nothing);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
    CHECK_EQUAL(trouble_of(call_code), EXACT_NO_MEMORY);
    CHECK_EQUAL(result, 5);
}

static void check_status(pid_t child, int wanted)
{
    int status;

    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, wanted << 8);
}

static void start_children(void)
{
    pid_t child = fork();

    if (child == 0)
        _exit(patched() + 2);
    check_status(child, 3);
    if ((child = vfork()) == 0)
        _exit(4);
    check_status(child, 4);
    CHECK(
        !posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", "exit 5", NULL}, NULL));
    check_status(child, 5);
}

static void children(void)
{
    start_children();
    CHECK_EQUAL(instructions_of(start_children), instructions_of(start_children));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"generated", generated},
                                             {"self-modifying", self_modifying},
                                             {"far-operands", far_operands},
                                             {"unloading", unloading},
                                             {"unloading-before-read", unloading_before_read},
                                             {"alignment-check", alignment_check},
                                             {"gs", segment},
                                             {"no-memory", no_memory},
                                             {"children", children}};

    plugins = argv + 1;
    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
