#include "tool/views/rank_list.h"

#include "common/base/alloc.h"

#include <ctype.h>
#include <string.h>

static int compare_numbers(const void *left, const void *right)
{
    const struct rank *const *a = left, *const *b = right;

    return COMPARE((*a)->number, (*b)->number);
}

struct rank_list rank_list_of(const struct selection *selection, enum rank_need need)
{
    const struct profile *profile = selection->profile;
    struct rank_list list = {.place_of_thread =
                                 alloc_array(profile->threads.count, sizeof(uint32_t))};
    uint32_t *places = alloc_array(profile->ranks.count, sizeof *places);

    /* NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers */
    VEC_EACH(rank, &profile->ranks)
        if (selection->ranks[rank->number] &&
            (need == RANKS_MEASURED ? rank_is_measured(rank) : rank->state != RANK_MISSING))
            VEC_PUSH(&list.ranks, rank);
    VEC_SORT(&list.ranks, compare_numbers);
    /* NOLINTEND(bugprone-sizeof-expression) */
    memset(places, 0xff, profile->ranks.count * sizeof *places);
    for (uint32_t place = 0; place < list.ranks.count; place++)
        places[list.ranks.items[place] - profile->ranks.items] = place;
    for (size_t i = 0; i < profile->threads.count; i++) {
        uint32_t rank = profile->processes.items[profile->threads.items[i].process].rank;

        list.place_of_thread[i] = rank == NONE ? NONE : places[rank];
    }
    free(places);
    return list;
}

void rank_list_free(struct rank_list *list)
{
    VEC_FREE(&list->ranks);
    free(list->place_of_thread);
    list->place_of_thread = NULL;
}

/* Leaves `*number` alone if there is no digit. */
static bool read_number(const char **text, uint64_t *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return true;
}

int rank_numbers_parse(const char *list, bool *chosen, uint32_t count, struct error *error)
{
    const char *next = list;

    do {
        uint64_t first = 0;
        bool is_valid = read_number(&next, &first);
        uint64_t last = first;

        if (*next == '-') {
            next++;
            if (!read_number(&next, &last) && first < count)
                last = count - 1;
        }
        if (!is_valid || last < first || (*next && *next != ','))
            return error_set(
                error, "--rank takes numbers and ranges, such as 0,4-7 or 8-, not '%s'", list);
        if (count == 0)
            return error_set(error, "--rank needs an MPI job, and this result has no ranks");
        if (last >= count)
            return error_set(error, "--rank %.100s goes past the job's last rank, which is %u",
                             list, count - 1);
        memset(chosen + first, true, last - first + 1);
    } while (*next++);
    return 0;
}

bool *rank_numbers_in_state(const struct selection *selection, enum rank_state state)
{
    bool *found = alloc_array(selection->rank_count, sizeof *found);

    if (state == RANK_MISSING)
        memcpy(found, selection->ranks, selection->rank_count);
    VEC_EACH(rank, &selection->profile->ranks)
        found[rank->number] = selection->ranks[rank->number] && rank->state == state;
    return found;
}

size_t rank_list_count_hosts(const struct selection *selection)
{
    struct bytes_map hosts = {0};

    VEC_EACH(rank, &selection->profile->ranks)
        if (selection->ranks[rank->number] && *rank->host)
            bytes_map_intern(&hosts, rank->host, strlen(rank->host), 0);
    size_t count = hosts.count;
    bytes_map_free(&hosts);
    return count;
}
