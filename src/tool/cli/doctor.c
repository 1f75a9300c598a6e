/* sonde doctor */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/cli/command.h"
#include "tool/doctor/probe.h"
#include "tool/render/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { AS_TEXT, AS_JSON };

static const struct {
    const char *title;
    void (*run)(struct diagnosis *diagnosis);
} probes[] = {
#define PROBE(name, title) {title, probe_##name},
#include "tool/doctor/probes.def"
#undef PROBE
};

static const struct {
    const char *name;
    enum colour colour;
    const char *verdict;
} healths[] = {
    [HEALTH_OK] = {"ok", COLOUR_NONE, "Everything works."},
    [HEALTH_LIMITED] = {"limited", COLOUR_WARM, "sonde works here, with the limits above."},
    [HEALTH_FAILED] = {"failed", COLOUR_HOT, "sonde cannot record here; see what failed above."},
};

static void print_text(const struct diagnosis *diagnoses, enum health worst)
{
    struct terminal terminal = terminal_open(stdout);

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const struct diagnosis *diagnosis = &diagnoses[i];
        char *text = alloc_format("%s: %s", probes[i].title, diagnosis->detail);

        terminal_field(&terminal, healths[diagnosis->health].name,
                       healths[diagnosis->health].colour, text);
        free(text);
        if (diagnosis->remedy)
            terminal_field(&terminal, " remedy", COLOUR_STRONG, diagnosis->remedy);
    }
    printf("\n%s\n", healths[worst].verdict);
}

static void print_member(const char *key, const char *text, const char *after)
{
    if (!text) {
        printf("\"%s\": null%s", key, after);
        return;
    }
    char *plain = plain_copy(text, strlen(text));
    printf("\"%s\": \"", key);
    for (const char *byte = plain; *byte; byte++)
        printf("%s%c", strchr("\"\\", *byte) ? "\\" : "", *byte);
    printf("\"%s", after);
    free(plain);
}

static void print_json(const struct diagnosis *diagnoses, enum health worst)
{
    fputs("{\"schema\": 1, \"view\": \"doctor\", \"sources\": {},\n \"summary\": {", stdout);
    print_member("version", SONDE_VERSION, ", ");
    print_member("status", healths[worst].name, "},\n \"rows\": [\n");
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        fputs("  {", stdout);
        print_member("check", probes[i].title, ", ");
        print_member("status", healths[diagnoses[i].health].name, ", ");
        print_member("detail", diagnoses[i].detail, ", ");
        print_member("remedy", diagnoses[i].remedy, i + 1 < COUNT_OF(probes) ? "},\n" : "}\n");
    }
    fputs(" ]}\n", stdout);
}

static int run(const struct invocation *invocation)
{
    static const char *const formats[] = {[AS_TEXT] = "text", [AS_JSON] = "json", NULL};
    struct diagnosis diagnoses[COUNT_OF(probes)] = {0};
    enum health worst = HEALTH_OK;
    int format = AS_TEXT;

    if (invocation->operand_count)
        return command_usage_error(invocation, "unexpected argument '%s'", invocation->operands[0]);
    if (!option_choice(invocation, "format", formats, &format))
        return STATUS_USAGE;
    if (option_value(invocation, "spin")) {
        self_test_spin();
        return 0;
    }
    signal(SIGCHLD, SIG_DFL); /* probes wait for children */
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        probes[i].run(&diagnoses[i]);
        worst = diagnoses[i].health > worst ? diagnoses[i].health : worst;
    }
    if (format == AS_JSON)
        print_json(diagnoses, worst);
    else
        print_text(diagnoses, worst);
    return worst == HEALTH_FAILED ? STATUS_FAILED : 0;
}

static const struct command_option options[] = {
    {"format", 0, "FORMAT", "text or json"},
    {"spin", 0, NULL, "only burn 0.2 s of CPU, for the self-test"},
    {0},
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "say what works on this machine, what does not, and the remedy",
    .details = "Each check is ok, limited (sonde works, but does less than it could) or failed.\n"
               "The last one records a short program with a known profile. Exits with 1 if any\n"
               "check failed.\n",
    .options = options,
    .run = run,
};
