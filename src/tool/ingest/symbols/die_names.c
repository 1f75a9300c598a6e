#include "tool/ingest/symbols/die_names.h"

#include "tool/ingest/symbols/cxx_names.h"

#include <dwarf.h>
#include <string.h>

enum { NAME_DEPTH_LIMIT = 24 };

struct namer {
    struct units *units;
    struct arena *arena;
};

const char *die_linkage_name(Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_linkage_name);

    return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

static bool is_call_operator(const char *name)
{
    return name && strncmp(name, "operator()", strlen("operator()")) == 0;
}

/* Compilers also mark lambdas and OpenMP bodies as artificial, but users wrote those. */
bool die_is_artificial(Dwarf_Die *die)
{
    if (!die_flag(die, DW_AT_artificial))
        return false;
    const char *name = die_text(die, DW_AT_name);
    return !name || !(is_call_operator(name) || name_is_openmp_body(name));
}

/* The scope in which the source declares the entry, which is seldom where its code is listed. */
static bool declaring_scope(struct namer *namer, Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die declaration = *die;

    for (int i = 0; i < NAME_DEPTH_LIMIT; i++)
        if (!die_follow(&declaration, DW_AT_abstract_origin, &declaration) &&
            !die_follow(&declaration, DW_AT_specification, &declaration))
            break;
    return units_parent(namer->units, &declaration, scope);
}

static bool has_call_operator(Dwarf_Die *type)
{
    Dwarf_Die member;

    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member))
        if (is_call_operator(die_text(&member, DW_AT_name)))
            return true;
    return false;
}

static const char *own_name(struct namer *namer, Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_name);

    if (name && strncmp(name, "<lambda(", strlen("<lambda(")) != 0)
        return name;
    if (dwarf_tag(die) == DW_TAG_namespace)
        return "(anonymous namespace)";
    if (!name && !has_call_operator(die))
        return "{unnamed}";
    uint32_t line = units_definition(namer->units, die).line;
    return line ? arena_format(namer->arena, "{lambda:%u}", line) : "{lambda}";
}

static const char *qualified_name(struct namer *namer, Dwarf_Die *die, int depth)
{
    Dwarf_Die scope, type;

    if (die_follow(die, DW_AT_signature, &type)) /* a stub for a type in a unit of its own */
        die = &type;
    const char *name = own_name(namer, die);
    if (depth > NAME_DEPTH_LIMIT || !declaring_scope(namer, die, &scope))
        return name;
    return arena_format(namer->arena, "%s::%s", qualified_name(namer, &scope, depth + 1), name);
}

static const char *type_suffix(int tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_const_type:
        return " const";
    case DW_TAG_volatile_type:
        return " volatile";
    case DW_TAG_array_type:
        return "[]";
    case DW_TAG_subroutine_type:
        return "()";
    case DW_TAG_ptr_to_member_type:
        return " ::*";
    case DW_TAG_restrict_type:
        return "";
    default:
        return NULL;
    }
}

/* The type that `owner` has, spelt much as the demangler would. */
static const char *type_name(struct namer *namer, Dwarf_Die *owner, int depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;

    if (depth > NAME_DEPTH_LIMIT ||
        !dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), &type))
        return "void";
    int tag = dwarf_tag(&type);
    const char *suffix = type_suffix(tag);
    if (!suffix)
        return qualified_name(namer, &type, depth);
    /* A parameter's own const is no part of the function's type. */
    return arena_format(namer->arena, "%s%s", type_name(namer, &type, depth + 1),
                        depth == 0 && tag == DW_TAG_const_type ? "" : suffix);
}

static const char *add_parameters(struct namer *namer, Dwarf_Die *list, const char *text,
                                  bool packs)
{
    Dwarf_Die child;

    for (int end = dwarf_child(list, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_formal_parameter_pack && packs)
            text = add_parameters(namer, &child, text, false);
        else if (tag == DW_TAG_formal_parameter && !die_flag(&child, DW_AT_artificial))
            text = arena_format(namer->arena, "%s%s%s", text, *text ? ", " : "",
                                type_name(namer, &child, 0));
    }
    return text;
}

/* For C and Fortran, and for C++ functions with internal linkage, which GCC gives no linker name.
 */
static struct names names_from_scopes(struct namer *namer, Dwarf_Die *die, bool is_cxx,
                                      uint32_t line)
{
    const char *name = qualified_name(namer, die, 0), *symbol = die_linkage_name(die);

    if (!symbol)
        symbol = die_text(die, DW_AT_name);
    if (!is_cxx || (die_flag(die, DW_AT_external) && !strpbrk(name, ":<"))) {
        name = names_of_symbol(namer->arena, name, line).name;
        return (struct names){name, name, symbol};
    }
    const char *full_name =
        arena_format(namer->arena, "%s(%s)", name, add_parameters(namer, die, "", true));
    return (struct names){cxx_short_name(namer->arena, full_name, line), full_name, symbol};
}

/* The last function of the unit that starts before the place, in the same file. */
static bool function_around(struct namer *namer, Dwarf_Die *body, struct source_place place,
                            Dwarf_Die *found)
{
    uint32_t best = 0;

    VEC_EACH(scope, &units_holding(namer->units, body)->scopes) {
        if (dwarf_tag(&scope->die) != DW_TAG_subprogram ||
            dwarf_hasattr(&scope->die, DW_AT_declaration) ||
            die_flag(&scope->die, DW_AT_artificial))
            continue;
        const char *name = die_text(&scope->die, DW_AT_name);
        struct source_place start = units_definition(namer->units, &scope->die);
        if (name && !name_is_openmp_body(name) && !is_call_operator(name) &&
            start.file == place.file && start.line <= place.line && start.line > best) {
            best = start.line;
            *found = scope->die;
        }
    }
    return best > 0;
}

static struct names names_of_entry(struct namer *namer, Dwarf_Die *die, bool is_cxx, uint32_t line)
{
    const char *symbol = die_linkage_name(die);

    if (symbol && (name_is_mangled(symbol) || !die_text(die, DW_AT_name)))
        return names_of_symbol(namer->arena, symbol, line);
    return names_from_scopes(namer, die, is_cxx, line);
}

static struct names names_of_body(struct namer *namer, Dwarf_Die *die, const char *symbol,
                                  bool is_cxx, struct source_place place)
{
    Dwarf_Die around;
    bool found = name_is_orphan_openmp_body(symbol) ? function_around(namer, die, place, &around)
                                                    : declaring_scope(namer, die, &around) &&
                                                          dwarf_tag(&around) == DW_TAG_subprogram;
    const char *around_name = found ? die_text(&around, DW_AT_name) : NULL;

    if (!around_name || name_is_openmp_body(around_name) || !place.line)
        return names_of_symbol(namer->arena, symbol, place.line);
    struct names parent =
        names_of_entry(namer, &around, is_cxx, units_definition(namer->units, &around).line);
    return names_of_openmp_body(namer->arena, &parent, symbol, place.line, 0);
}

static struct source_place definition(struct namer *namer, Dwarf_Die *die)
{
    struct source_place place = units_definition(namer->units, die);
    Dwarf_Die closure;

    if (!place.line && is_call_operator(die_text(die, DW_AT_name)) &&
        declaring_scope(namer, die, &closure))
        return units_definition(namer->units, &closure);
    return place;
}

bool die_describe(struct units *units, struct arena *arena, Dwarf_Die *die, bool is_cxx,
                  struct die_description *description)
{
    struct namer namer = {units, arena};
    const char *symbol = die_linkage_name(die), *name = symbol ? symbol : die_text(die, DW_AT_name);

    if (!name || !*name)
        return false;
    struct source_place place = definition(&namer, die);
    if (place.line)
        description->place = place;
    place = description->place;
    description->names = name_is_openmp_body(name)
                             ? names_of_body(&namer, die, name, is_cxx, place)
                             : names_of_entry(&namer, die, is_cxx, place.line);
    int column = 0; /* two lambdas may share a line */
    Dwarf_Die closure;
    if (!symbol && is_call_operator(name) && declaring_scope(&namer, die, &closure))
        dwarf_decl_column(&closure, &column);
    if (name_is_mangled(name) && die_flag(die, DW_AT_external) && !name_is_openmp_body(name))
        place = (struct source_place){NONE, 0};
    description->identity = arena_format(arena, "source %u:%u:%d %s", place.file, place.line,
                                         column, description->names.full_name);
    return true;
}
