#include "tool/ingest/symbols/units.h"

#include "common/base/alloc.h"

#include <dwarf.h>
#include <string.h>

static const struct source_place nowhere = {NONE, 0};

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;

    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    bool flag;

    return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    Dwarf_Die result;

    if (!dwarf_formref_die(dwarf_attr(die, attribute, &found), &result))
        return false;
    *target = result;
    return true;
}

void units_add_ranges(const struct units *units, Dwarf_Die *die, uint32_t value,
                      struct spans *spans)
{
    Dwarf_Addr base, low, high;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (low && spans_find(&units->file->code, low))
            spans_add(spans, low, high, value);
}

static uint32_t unit_index(struct units *units, Dwarf_CU *handle)
{
    uint32_t fresh = (uint32_t)units->all.count;
    uint32_t index = map_intern(&units->by_handle, (uintptr_t)handle, fresh);

    if (index == fresh) {
        struct unit *unit = alloc_array(1, sizeof *unit);
        uint8_t type = 0;
        dwarf_cu_info(handle, NULL, &type, &unit->top, NULL, NULL, NULL, NULL);
        unit->entries = unit->top;
        unit->is_split = type == DW_UT_skeleton;
        VEC_PUSH(&units->all, unit); /* NOLINT(bugprone-sizeof-expression): they are pointers */
    }
    return index;
}

/* The units' own ranges are used, since .debug_aranges is missing for all that Clang compiled. */
void units_read(struct units *units, Dwarf *dwarf, const struct elf_file *file,
                struct catalog *catalog)
{
    Dwarf_Die top;
    uint8_t type;

    *units = (struct units){.catalog = catalog, .file = file};
    for (Dwarf_CU *handle = NULL;
         dwarf_get_units(dwarf, handle, &handle, NULL, &type, &top, NULL) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            units_add_ranges(units, &top, unit_index(units, handle), &units->by_address);
    spans_finish(&units->by_address);
}

void units_free(struct units *units)
{
    VEC_EACH(unit, &units->all) {
        VEC_FREE(&(*unit)->scopes);
        spans_free(&(*unit)->functions);
        free(*unit);
    }
    VEC_FREE(&units->all);
    map_free(&units->by_handle);
    spans_free(&units->by_address);
    map_free(&units->files);
}

/* Frees `path`. */
static bool is_special_file(char *path)
{
    struct stat status;
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);

    free(path);
    return special;
}

/* libdw opens split files itself, and would wait for ever on a FIFO in any place that it tries. */
static bool is_safe_to_open(const struct units *units, const char *folder, const char *name)
{
    const char *path = units->file->path, *slash = strrchr(path, '/');
    int length = slash ? (int)(slash - path) : 0;

    if (is_special_file(alloc_format("%s.dwp", path)))
        return false;
    if (*name == '/')
        return !is_special_file(alloc_string(name));
    if (is_special_file(alloc_format("%.*s/%s", length, path, name)))
        return false;
    return !folder || !is_special_file(alloc_format("%.*s/%s/%s", *folder == '/' ? 0 : length, path,
                                                    folder, name));
}

static void join_other_half(struct units *units, struct unit *unit)
{
    const char *name = NULL;
    Dwarf_Attribute found;
    Dwarf_Die half;

    if (dwarf_attr(&unit->top, DW_AT_dwo_name, &found) ||
        dwarf_attr(&unit->top, DW_AT_GNU_dwo_name, &found))
        name = dwarf_formstring(&found);
    const char *folder = dwarf_formstring(dwarf_attr(&unit->top, DW_AT_comp_dir, &found));
    if (name && is_safe_to_open(units, folder, name) &&
        dwarf_cu_info(unit->top.cu, NULL, NULL, NULL, &half, NULL, NULL, NULL) == 0 && half.addr) {
        unit->entries = half;
        map_set(&units->by_handle, (uintptr_t)half.cu, unit_index(units, unit->top.cu));
    } else {
        units->missing_half = name;
    }
}

static bool is_scope(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void index_children(struct units *units, struct unit *unit, Dwarf_Die *die, uint32_t parent,
                           int depth)
{
    Dwarf_Die child;

    if (depth > DIE_DEPTH_LIMIT || dwarf_child(die, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block)
            index_children(units, unit, &child, parent, depth + 1);
        if (!is_scope(tag))
            continue;
        uint32_t scope = (uint32_t)unit->scopes.count;
        VEC_PUSH(&unit->scopes, (struct unit_scope){child, parent});
        if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        if (tag == DW_TAG_subprogram)
            units_add_ranges(units, &child, scope, &unit->functions);
        index_children(units, unit, &child, scope, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static struct unit *indexed(struct units *units, uint32_t index)
{
    struct unit *unit = units->all.items[index];

    if (!unit->is_indexed) {
        unit->is_indexed = true;
        if (unit->is_split)
            join_other_half(units, unit);
        if (unit->entries.addr)
            index_children(units, unit, &unit->entries, NONE, 0);
        spans_finish(&unit->functions);
    }
    return unit;
}

struct unit *units_at(struct units *units, uint64_t address)
{
    const struct span *span = spans_find(&units->by_address, address);

    return span ? indexed(units, span->value) : NULL;
}

struct unit *units_holding(struct units *units, const Dwarf_Die *die)
{
    return indexed(units, unit_index(units, die->cu));
}

static int by_position(const void *die, const void *scope)
{
    return COMPARE((uintptr_t)((const Dwarf_Die *)die)->addr,
                   (uintptr_t)((const struct unit_scope *)scope)->die.addr);
}

bool units_parent(struct units *units, const Dwarf_Die *die, Dwarf_Die *parent)
{
    const struct unit *unit = units_holding(units, die);

    if (!unit->scopes.count)
        return false;
    const struct unit_scope *scope =
        bsearch(die, unit->scopes.items, unit->scopes.count, sizeof *scope, by_position);
    if (!scope || scope->parent == NONE)
        return false;
    *parent = unit->scopes.items[scope->parent].die;
    return true;
}

static uint32_t file_of(struct units *units, struct unit *unit, const char *path)
{
    Dwarf_Attribute folder;

    if (!path || strcmp(path, "???") == 0) /* libdw's filler for file 0 before DWARF 5 */
        return NONE;
    uint32_t file = map_find(&units->files, (uintptr_t)path);
    if (file == NONE) {
        file =
            catalog_file(units->catalog,
                         dwarf_formstring(dwarf_attr(&unit->top, DW_AT_comp_dir, &folder)), path);
        map_set(&units->files, (uintptr_t)path, file);
    }
    return file;
}

/* A file's number counts in the unit of its attribute, which LTO and dwz put far from the code. */
static struct source_place place_of(struct units *units, Dwarf_Attribute *file,
                                    Dwarf_Attribute *line)
{
    Dwarf_Word file_number, line_number;
    Dwarf_Files *files;

    if (dwarf_formudata(file, &file_number) != 0 || dwarf_formudata(line, &line_number) != 0 ||
        !line_number)
        return nowhere;
    uint32_t index = unit_index(units, file->cu);
    struct unit *unit = units->all.items[index];
    if (!unit->top.addr || dwarf_getsrcfiles(&unit->top, &files, NULL) != 0)
        return nowhere;
    uint32_t found = file_of(units, unit, dwarf_filesrc(files, file_number, NULL, NULL));
    return found == NONE ? nowhere : (struct source_place){found, (uint32_t)line_number};
}

struct source_place units_definition(struct units *units, Dwarf_Die *die)
{
    Dwarf_Attribute file, line;

    return place_of(units, dwarf_attr_integrate(die, DW_AT_decl_file, &file),
                    dwarf_attr_integrate(die, DW_AT_decl_line, &line));
}

struct source_place units_call_site(struct units *units, Dwarf_Die *die)
{
    Dwarf_Attribute file, line;

    return place_of(units, dwarf_attr(die, DW_AT_call_file, &file),
                    dwarf_attr(die, DW_AT_call_line, &line));
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address;

    return dwarf_lineaddr(dwarf_onesrcline(rows, index), &address) == 0 ? address : UINT64_MAX;
}

/* How many rows start at or before the address. */
static size_t rows_up_to(struct unit *unit, uint64_t address, Dwarf_Lines **rows)
{
    size_t low = 0, high;

    if (dwarf_getsrclines(&unit->top, rows, &high) != 0) {
        *rows = NULL;
        return 0;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row_address(*rows, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct source_place row_place(struct units *units, struct unit *unit, Dwarf_Line *row)
{
    bool is_end;
    int line;

    if (dwarf_lineendsequence(row, &is_end) != 0 || is_end || dwarf_lineno(row, &line) != 0 ||
        line <= 0)
        return nowhere;
    uint32_t file = file_of(units, unit, dwarf_linesrc(row, NULL, NULL));
    return file == NONE ? nowhere : (struct source_place){file, (uint32_t)line};
}

struct source_place units_line(struct units *units, struct unit *unit, uint64_t address,
                               uint64_t *until)
{
    Dwarf_Lines *rows;
    size_t count = rows_up_to(unit, address, &rows);
    uint64_t next = row_address(rows, count);

    if (next < *until)
        *until = next;
    return count ? row_place(units, unit, dwarf_onesrcline(rows, count - 1)) : nowhere;
}

struct source_place units_opening_line(struct units *units, struct unit *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    struct source_place place = nowhere;

    for (size_t i = rows_up_to(unit, address - 1, &rows);
         place.file == NONE && row_address(rows, i) == address; i++)
        place = row_place(units, unit, dwarf_onesrcline(rows, i));
    return place;
}
