#include "tool/render/heap.h"

#include "common/base/alloc.h"
#include "tool/render/number.h"
#include "tool/views/heap.h"

/* With a filter that picks among a process's blocks, their share of its peak. Blocks are only a
 * part of a process's memory, so the kernel's mark for all of it stands beside them. */
static char *describe_peak(const struct selection *selection, uint64_t at_peak_bytes)
{
    uint64_t greatest = 0, resident = 0;
    size_t count = 0;

    if (selection->filter.threads.count || selection->filter.function)
        return alloc_format("%s at the heap's peak", number_bytes(at_peak_bytes).text);
    VEC_EACH(heap, &selection->profile->heaps) {
        if (selection->processes[heap->process]) {
            greatest = heap->peak_bytes > greatest ? heap->peak_bytes : greatest;
            resident = heap->resident_peak_bytes > resident ? heap->resident_peak_bytes : resident;
            count += heap->peak_bytes > 0;
        }
    }
    return alloc_format("%sat most %s in these blocks%s%s%s", count > 1 ? "a process had " : "",
                        number_bytes(greatest).text, resident ? ", and " : "",
                        resident ? number_bytes(resident).text : "",
                        resident ? " resident in all" : "");
}

void heap_print(const struct terminal *terminal, const struct selection *selection)
{
    struct heap_figures sum = {0};

    if (!selection_has_heap(selection))
        return;
    VEC_EACH(total, &selection->profile->heap_totals)
        if (selection_holds_blocks(selection, total))
            heap_figures_add(&sum, heap_figures_of(total));

    char *peak = describe_peak(selection, sum.at_peak_bytes);
    char *text =
        alloc_format("%s in %s allocation%s, %s not freed; %s%s", number_bytes(sum.bytes).text,
                     number_count(sum.allocations).text, sum.allocations == 1 ? "" : "s",
                     number_bytes(sum.leaked_bytes).text, peak,
                     heap_is_exact(selection->profile) ? "" : " (not all calls were counted)");

    terminal_field(terminal, "Heap", COLOUR_FAINT, text);
    free(text);
    free(peak);
}
