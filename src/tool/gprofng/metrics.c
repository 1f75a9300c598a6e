#include "tool/gprofng/metrics.h"

#include "common/base/alloc.h"

#include <stdlib.h>
#include <string.h>

const struct quantity_kind quantity_kinds[QUANTITIES] = {
    {"totalcpu", "Total CPU Time", "Total CPU", FROM_SAMPLES, UNIT_NS},
    {"sync", "Sync Wait Time", "Sync Wait", FROM_SYNC, UNIT_NS},
    {"syncn", "Sync Wait Count", "Sync Wait Count", FROM_SYNC, UNIT_COUNT},
    {"heapallocbytes", "Bytes Allocated", "Bytes Allocated", FROM_HEAP, UNIT_BYTES},
    {"heapalloccnt", "Allocations", "Allocations", FROM_HEAP, UNIT_COUNT},
    {"heapleakbytes", "Bytes Leaked", "Bytes Leaked", FROM_HEAP, UNIT_BYTES},
    {"heapleakcnt", "Leaks", "Leaks", FROM_HEAP, UNIT_COUNT},
    {"ioreadtime", "Read Time", "Read Time", FROM_READS, UNIT_NS},
    {"ioreadbytes", "Read Bytes", "Read Bytes", FROM_READS, UNIT_BYTES},
    {"ioreadcnt", "Read Count", "Read Count", FROM_READS, UNIT_COUNT},
    {"iowritetime", "Write Time", "Write Time", FROM_WRITES, UNIT_NS},
    {"iowritebytes", "Write Bytes", "Write Bytes", FROM_WRITES, UNIT_BYTES},
    {"iowritecnt", "Write Count", "Write Count", FROM_WRITES, UNIT_COUNT},
    {"ioothertime", "Other I/O Time", "Other I/O Time", FROM_OTHER_IO, UNIT_NS},
    {"ioothercnt", "Other I/O Count", "Other I/O Count", FROM_OTHER_IO, UNIT_COUNT},
    {"size", "Size", "Size", FROM_SAMPLES, UNIT_BYTES},
    {"address", "PC Address", "PC Addr.", FROM_SAMPLES, UNIT_COUNT},
    {"name", "Name", "Name", FROM_SAMPLES, UNIT_COUNT},
};

static const char flavour_letters[] = "eia";

const struct shown_metric *metrics_find(const struct metric_list *list, struct shown_metric metric)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].quantity == metric.quantity && list->items[i].flavour == metric.flavour)
            return &list->items[i];
    return NULL;
}

static enum quantity quantity_called(const char *name)
{
    enum quantity quantity = 0;

    while (quantity < QUANTITIES && strcmp(quantity_kinds[quantity].name, name) != 0)
        quantity++;
    return quantity;
}

static int add_metric(struct metric_list *list, struct shown_metric metric, struct error *error)
{
    if (metrics_find(list, metric))
        return error_set(error, "Invalid metric specification: %s is repeated",
                         metric_spelling(metric).text);
    list->items[list->count++] = metric;
    return 0;
}

static int reject_quantity(const char *item, enum quantity quantity, struct error *error)
{
    const char *cause = quantity == QUANTITIES ? "metric_list names those that there are"
                        : quantity_kinds[quantity].origin == FROM_HEAP ? "collect with -H on"
                                                                       : "no waits were kept";

    return error_set(error, "No data recorded to support metric specification: %s (%s)", item,
                     cause);
}

static int parse_item(const char *item, unsigned recorded, struct metric_list *list,
                      struct error *error)
{
    size_t letters = strspn(item, flavour_letters), marks = strspn(item + letters, ".+%!");
    const char *visibility = item + letters;
    struct shown_metric metric = {quantity_called(marks ? visibility + marks : item), EXCLUSIVE,
                                  !memchr(visibility, '!', marks), false};

    if (metric.quantity >= MEASURED_QUANTITIES && metric.quantity < QUANTITIES)
        return add_metric(list, metric, error);
    if (!letters || !marks)
        return error_set(error, "Invalid metric specification: '%s' (one is like e.%%totalcpu)",
                         item);
    if (!quantities_hold(recorded, metric.quantity))
        return reject_quantity(item, metric.quantity, error);
    metric.has_percent = metric.has_value && memchr(visibility, '%', marks);
    metric.has_value &= strspn(visibility, "%") < marks;
    for (size_t i = 0; i < letters; i++) {
        metric.flavour = (enum flavour)(strchr(flavour_letters, item[i]) - flavour_letters);
        if (add_metric(list, metric, error) < 0)
            return -1;
    }
    return 0;
}

int metrics_parse(const char *text, unsigned recorded, struct metric_list *list,
                  struct error *error)
{
    const struct shown_metric name = {QUANTITY_NAME, EXCLUSIVE, true, false};
    struct metric_list parsed = {0};
    char *copy = alloc_string(text), *rest = copy;
    int status = 0;

    while (rest && status == 0)
        status = parse_item(strsep(&rest, ":"), recorded, &parsed, error);
    free(copy);
    if (status < 0)
        return -1;
    if (!metrics_find(&parsed, name))
        parsed.items[parsed.count++] = name;
    *list = parsed;
    return 0;
}

struct metric_text metric_spelling(struct shown_metric metric)
{
    const struct quantity_kind *kind = &quantity_kinds[metric.quantity];
    const char *value = kind->unit == UNIT_NS ? "." : "+";
    struct metric_text result;

    if (!metric.has_value)
        value = metric.has_percent ? "" : "!";
    if (metric.quantity >= MEASURED_QUANTITIES)
        snprintf(result.text, sizeof result.text, "%s%s", metric.has_value ? "" : "!", kind->name);
    else
        snprintf(result.text, sizeof result.text, "%c%s%s%s", flavour_letters[metric.flavour],
                 value, metric.has_percent ? "%" : "", kind->name);
    return result;
}

static struct metric_text flavoured(struct shown_metric metric, const char *const *flavours,
                                    const char *words)
{
    struct metric_text result;

    snprintf(result.text, sizeof result.text, "%s%s",
             metric.quantity < MEASURED_QUANTITIES ? flavours[metric.flavour] : "", words);
    return result;
}

struct metric_text metric_title(struct shown_metric metric)
{
    static const char *const flavours[] = {"Exclusive ", "Inclusive ", "Attributed "};

    return flavoured(metric, flavours, quantity_kinds[metric.quantity].title);
}

struct metric_text metric_heading(struct shown_metric metric)
{
    static const char *const flavours[] = {"Excl. ", "Incl. ", "Attr. "};

    return flavoured(metric, flavours, quantity_kinds[metric.quantity].heading);
}
