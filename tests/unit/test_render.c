/* What reports look like, on profiles with known answers. */
#include "tool/render/first_screen.h"
#include "tool/render/fit.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "view_fixture.h"

#define MS 1000000ULL

/* One stack of `depth` frames, in which frame i is function i % `period`. */
static struct profile chain_profile(uint32_t depth, uint32_t period)
{
    struct profile p = {.run = {.host = "",
                                .wall_ns = 1000 * MS,
                                .asked_hz = 500,
                                .triggers = TRIGGER_PERF,
                                .ending = ENDING_EXITED}};

    VEC_PUSH(&p.run.arguments, "./app");
    VEC_PUSH(&p.run.arguments, "it's big");
    VEC_PUSH(&p.processes, (struct process){7, 1, "app", "./app", 0, 1000 * MS, 0, NONE});
    VEC_PUSH(&p.threads, (struct thread){0, 7, "app", 0, 1000 * MS, 0, TRIGGER_PERF});
    VEC_PUSH(&p.objects, (struct object){"app", "/app", "", OBJECT_DEBUG_INFO});
    VEC_PUSH(&p.files, (struct source_file){.path = "/src/app.c"});
    for (uint32_t i = 0; i < period; i++) {
        const char *name = arena_format(&p.text, "f%u", i);
        VEC_PUSH(&p.functions, (struct function){name, name, name, 0, 0, 10 * i + 1, 0});
        VEC_PUSH(&p.frames, (struct frame){i, 0, 10 * i + 5});
        VEC_PUSH(&p.locations, (struct location){0, i, 1, i});
    }
    for (uint32_t i = 0; i < depth; i++)
        VEC_PUSH(&p.stacks, (struct stack){i ? i - 1 : NONE, i % period});
    return p;
}

static void add_samples(struct profile *p, uint32_t stack, size_t count, uint32_t flags)
{
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&p->samples, (struct sample){0, 2 * MS, stack, 0, flags, 0});
    p->run.cpu_ns += count * 2 * MS;
}

/* Both return text that lasts until the next call. */
static char printed[1 << 16];

static const char *screen_of(const struct profile *profile, const char *path)
{
    FILE *out = fmemopen(printed, sizeof printed, "w");

    first_screen_print(out, profile, path);
    fclose(out);
    return printed;
}

static const char *report_of(const struct profile *profile, const char *view, enum format format)
{
    struct selection selection = select_samples(profile, (struct filter){0});
    struct summary summary = summary_of(&selection);
    struct table table = build_view(
        view,
        (struct view_request){
            .selection = &selection, .unfold = false, .abridge = true, .needed_rows = 40},
        40);
    FILE *out = fmemopen(printed, sizeof printed, "w");

    render_report(out, format, &table, &summary);
    fclose(out);
    table_free(&table);
    selection_free(&selection);
    return printed;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no \"%s\" in:\n%s", part, text);
}

static void the_first_screen_reads_as_designed(void **state)
{
    struct profile p = chain_profile(4, 4);

    (void)state;
    p.stacks.items[3].parent = NONE;
    p.functions.items[3] = (struct function){"[rest]", "", "", 0, NONE, 0, FUNCTION_REMAINDER};
    p.frames.items[3] = (struct frame){3, NONE, 0};
    add_samples(&p, 2, 300, 0);
    add_samples(&p, 1, 140, 0);
    add_samples(&p, 1, 50, SAMPLE_KERNEL);
    add_samples(&p, 3, 10, SAMPLE_DERIVED);
    p.files.items[0].content = "";
    VEC_PUSH(&p.code, (struct code){.function = 2});
    p.run.ending_code = 3;
    profile_add_drop(&p, "stream_full", 1200);
    profile_add_note(&p, "kind", "A note.");
    assert_string_equal(screen_of(&p, "my run.sonde"),
                        "\n"
                        "Command  ./app 'it'\\''s big'  (exit status 3)\n"
                        "Time     1.00 s wall, 1.00 s CPU (1.00 cores) in 1 thread\n"
                        "CPU      98.0% explained by call stacks; 880 ms user, 100 ms kernel\n"
                        "Samples  490 at 490 Hz (500 asked) from perf; 20.0 ms unplaced\n"
                        "Lost     stream full: 1,200\n"
                        "\n"
                        " Self  User s  Kernel s  Total  Function  Hottest line\n"
                        "60.0%   0.600     0.000  60.0%  f2        app.c:25\n"
                        "38.0%   0.280     0.100  98.0%  f1        app.c:15\n"
                        " 2.0%   0.000     0.000   2.0%  [rest]\n"
                        "\n"
                        "Note     A note.\n"
                        "Result   my run.sonde (holds source and machine code)\n"
                        "Next     sonde annotate 'my run.sonde' f2\n"
                        "         sonde report 'my run.sonde' --view calltree\n");
    profile_free(&p);
}

static void the_first_screen_sums_what_it_leaves_out(void **state)
{
    struct profile p = chain_profile(20, 20);

    (void)state;
    for (uint32_t stack = 0; stack < 20; stack++)
        add_samples(&p, stack, stack < 10 ? 15 : 5, 0);
    assert_holds(screen_of(&p, "a"), "25.0%   0.100     0.000          (10 more functions)\n");
    profile_free(&p);
}

static void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("\"%s\" in:\n%s", part, text);
}

static size_t lines_of(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void slight_functions_give_way_on_a_long_screen(void **state)
{
    struct profile p = chain_profile(20, 20);
    const char *two_lines = "This note is too long for a line of eighty columns, and so it is "
                            "broken in two.";

    (void)state;
    for (uint32_t stack = 0; stack < 20; stack++)
        add_samples(&p, stack, stack < 4 ? 100 : 4, 0);
    assert_holds(screen_of(&p, "a"), "(10 more functions)\n");
    for (int note = 0; note < 4; note++)
        profile_add_note(&p, "kind", "%d %s", note, two_lines);
    assert_int_equal(lines_of(screen_of(&p, "a")), 28);
    assert_lacks(printed, "(10 more functions)\n");

    /* However long the screen, those with 5% stay. */
    profile_add_drop(&p, "stream_full", 1);
    for (uint32_t stack = 4; stack < 10; stack++)
        add_samples(&p, stack, 50, 0);
    assert_holds(screen_of(&p, "a"), "(10 more functions)\n");
    assert_true(lines_of(printed) > 28);
    profile_free(&p);
}

static void strip_function(struct profile *p, uint32_t index, const char *name)
{
    VEC_PUSH(&p->objects, (struct object){"libz.so", "/libz.so", "", OBJECT_STRIPPED});
    p->functions.items[index] = (struct function){
        name, name, name, (uint32_t)p->objects.count - 1, NONE, 0, FUNCTION_UNNAMED};
    p->frames.items[index] = (struct frame){index, NONE, 0};
}

static void stripped_code_shows_its_caller_and_the_remedy(void **state)
{
    struct profile p = chain_profile(4, 4);

    (void)state;
    strip_function(&p, 2, "libz.so+0x10");
    strip_function(&p, 3, "libz.so+0x20");
    VEC_PUSH(&p.code, (struct code){.function = 3});
    add_samples(&p, 0, 100, 0);
    add_samples(&p, 3, 5, 0);
    assert_lacks(screen_of(&p, "a"), "stripped");
    add_samples(&p, 3, 200, 0);
    assert_holds(screen_of(&p, "a"), "libz.so+0x20  under f1\n");
    assert_holds(printed, "Names    libz.so is stripped.");
    assert_holds(printed, "PACKAGE-dbgsym");
    assert_holds(printed, "sonde annotate a libz.so+0x20 --disasm\n");
    assert_holds(report_of(&p, "calltree", FORMAT_TEXT), "--debuginfod");
    assert_lacks(report_of(&p, "threads", FORMAT_TEXT), "--debuginfod");

    VEC_PUSH(&p.stacks, (struct stack){0, 3}); /* as much again, called by f0 */
    add_samples(&p, 4, 205, 0);
    assert_lacks(screen_of(&p, "a"), "under f");
    profile_free(&p);
}

static void the_next_step_suits_the_hottest_function(void **state)
{
    struct profile p = chain_profile(30, 30);

    (void)state;
    for (uint32_t stack = 0; stack < 30; stack++)
        add_samples(&p, stack, 10, 0);
    assert_holds(screen_of(&p, "a"), "Next     sonde report a --sort total\n");
    VEC_PUSH(&p.objects, (struct object){"libc.so.6", "/libc.so.6", "", OBJECT_SYMBOLS});
    p.functions.items[29].object = 1;
    add_samples(&p, 29, 100, 0);
    assert_holds(screen_of(&p, "a"), "Next     sonde report a --view callers --function f29\n");
    profile_free(&p);
}

static void add_process(struct profile *p, const char *name, const char *command, size_t samples)
{
    uint32_t index = (uint32_t)p->processes.count;
    int32_t pid = 7 + (int32_t)index;

    VEC_PUSH(&p->processes, (struct process){pid, 7, name, command, 0, 1000 * MS, 0, NONE});
    VEC_PUSH(&p->threads, (struct thread){index, pid, name, 0, 1000 * MS, 0, TRIGGER_PERF});
    add_samples(p, 0, samples, 0);
    for (size_t i = p->samples.count - samples; i < p->samples.count; i++)
        p->samples.items[i].thread = index;
}

static void a_build_names_its_programs_and_files(void **state)
{
    struct profile p = chain_profile(1, 1);

    (void)state;
    add_process(&p, "cc1", "/lib/cc1 -O2 src/big.c -dumpbase big.c", 120);
    add_process(&p, "cc1", "/lib/cc1 -O2 -O2 src/small.c -dumpbase small.c", 30);
    assert_lacks(screen_of(&p, "a"), "Programs");
    add_process(&p, "ld", "ld big.o small.o", 50);
    assert_holds(screen_of(&p, "a"), "Programs 75% cc1 (2 processes), 25% ld\n");
    assert_holds(report_of(&p, "processes", FORMAT_TEXT), "cc1      big.c       f0\n");
    assert_holds(printed, "cc1      small.c     f0\n");
    assert_holds(printed, "ld                   f0\n");
    profile_free(&p);
}

static void any_first_screen_fits_and_is_plain(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct profile p = random_profile(seed, 2 + seed % 40, 1 + seed, seed * 7 % 500);
        size_t lines = 0;

        screen_of(&p, "a.sonde");
        for (char *rest = printed, *line; (line = strsep(&rest, "\n")); lines++) {
            if (fit_width(line) > 80 && !strstr(line, " sonde annotate "))
                fail_msg("too wide: %s", line);
            assert_null(strpbrk(line, "\033\r\t"));
        }
        assert_in_range(lines, 7, 40);
        profile_free(&p);
    }
}

static void deep_trees_stay_readable(void **state)
{
    struct profile direct = chain_profile(200000, 1), mutual = chain_profile(9000, 3);
    struct profile distinct = chain_profile(8000, 8000);

    (void)state;
    add_samples(&direct, 199999, 1, 0);
    add_samples(&mutual, 8999, 1, 0);
    add_samples(&distinct, 7999, 1, 0);
    assert_holds(report_of(&direct, "calltree", FORMAT_TEXT),
                 "f0        app.c:1     to depth 200000");
    assert_holds(report_of(&direct, "functions", FORMAT_JSON), "\"total_cpu_s\": 0.002,");
    assert_holds(report_of(&mutual, "calltree", FORMAT_TEXT), "f2      app.c:21    to depth 9000");
    assert_holds(report_of(&distinct, "calltree", FORMAT_TEXT), "[7988 more calls]");
    assert_holds(printed, "f7999");
    assert_true(strlen(printed) < 2000);
    profile_free(&direct);
    profile_free(&mutual);
    profile_free(&distinct);
}

static void branches_are_drawn(void **state)
{
    static const uint32_t parents[] = {NONE, 0, 1, 2, 2, 1};
    struct profile p = chain_profile(6, 6);

    (void)state;
    p.objects.items[0].name = "";
    for (uint32_t i = 0; i < 6; i++) {
        p.stacks.items[i].parent = parents[i];
        p.functions.items[i].file = NONE;
        add_samples(&p, i, i < 3 ? 0 : 8 - i, 0);
    }
    assert_holds(report_of(&p, "calltree", FORMAT_TEXT),
                 "100.0%   0.024     0.000   0.0%  f0\n"
                 "100.0%   0.024     0.000   0.0%   f1\n"
                 " 75.0%   0.018     0.000   0.0%   |-f2\n"
                 " 41.7%   0.010     0.000  41.7%   | |-f3\n"
                 " 33.3%   0.008     0.000  33.3%   | `-f4\n"
                 " 25.0%   0.006     0.000  25.0%   `-f5\n");
    profile_free(&p);
}

static void estimates_are_labelled(void **state)
{
    struct profile p = chain_profile(1, 1);

    (void)state;
    add_samples(&p, 0, 10, 0);
    assert_null(strcasestr(report_of(&p, "functions", FORMAT_TEXT), "estim"));
    add_samples(&p, 0, 5, SAMPLE_ESTIMATE);
    assert_holds(report_of(&p, "functions", FORMAT_TEXT), "estimate (Estim. s)");
    assert_holds(report_of(&p, "functions", FORMAT_JSON), "\"self_cpu_s\": \"sampled\"");
    add_samples(&p, 0, 50, SAMPLE_ESTIMATE);
    assert_holds(report_of(&p, "functions", FORMAT_JSON), "\"self_cpu_s\": \"estimate\"");
    profile_free(&p);
}

static void exec_adds_no_process_or_thread(void **state)
{
    struct profile p = chain_profile(1, 1);

    (void)state;
    VEC_PUSH(&p.processes, (struct process){7, 1, "next", "next", 0, 0, 0, NONE});
    VEC_PUSH(&p.processes, (struct process){9, 7, "child", "child", 0, 0, 0, NONE});
    VEC_PUSH(&p.threads, (struct thread){1, 7, "next", 0, 0, 0, 0});
    VEC_PUSH(&p.threads, (struct thread){1, 8, "worker", 0, 0, 0, 0});
    VEC_PUSH(&p.threads, (struct thread){2, 9, "child", 0, 0, 0, 0});
    assert_holds(report_of(&p, "processes", FORMAT_JSON), "\"processes\": 2, \"threads\": 3,");
    profile_free(&p);
}

static void numbers_are_exact_for_programs_and_short_for_people(void **state)
{
    (void)state;
    assert_string_equal(number_exact(COLUMN_SECONDS, cell_whole(0)).text, "0.0");
    assert_string_equal(number_exact(COLUMN_SECONDS, cell_whole(1)).text, "0.000000001");
    assert_string_equal(number_exact(COLUMN_SECONDS, cell_whole(10500 * MS)).text, "10.5");
    assert_string_equal(number_exact(COLUMN_PERCENT, cell_percent(2, 3)).text, "66.6667");
    assert_string_equal(number_exact(COLUMN_ID, (union cell){.whole = -100}).text, "-100");
    assert_string_equal(number_count(100).text, "100");
    assert_string_equal(number_count(INT64_MAX).text, "9,223,372,036,854,775,807");
    assert_string_equal(number_duration(0).text, "0 ms");
    assert_string_equal(number_duration(1234567).text, "1.23 ms");
    assert_string_equal(number_duration(999600000).text, "1.00 s");
    assert_string_equal(number_duration(3600000 * MS).text, "3600 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_screen_reads_as_designed),
        cmocka_unit_test(the_first_screen_sums_what_it_leaves_out),
        cmocka_unit_test(slight_functions_give_way_on_a_long_screen),
        cmocka_unit_test(stripped_code_shows_its_caller_and_the_remedy),
        cmocka_unit_test(the_next_step_suits_the_hottest_function),
        cmocka_unit_test(a_build_names_its_programs_and_files),
        cmocka_unit_test(any_first_screen_fits_and_is_plain),
        cmocka_unit_test(deep_trees_stay_readable),
        cmocka_unit_test(branches_are_drawn),
        cmocka_unit_test(estimates_are_labelled),
        cmocka_unit_test(exec_adds_no_process_or_thread),
        cmocka_unit_test(numbers_are_exact_for_programs_and_short_for_people),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
