/* The procedures of sde_lib.f90. Arguments come by reference, and strings' lengths come last. */
#include "common/base/fortran_string.h"
#include "compat/sde/library.h"

/* Declares it too, for -Wmissing-prototypes. */
#define SUBROUTINE(name, ...)                     \
    PUBLIC void papif_sde_##name##_(__VA_ARGS__); \
    void papif_sde_##name##_(__VA_ARGS__)

/* Declares c_NAME: the argument NAME as a C string, or NULL without memory. */
#define C_STRING(name)                                 \
    __attribute__((cleanup(release))) char *c_##name = \
        strndup(name, fortran_trimmed(name, name##_length))

static void release(char **text)
{
    free(*text);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not see `cleanup` */
SUBROUTINE(init, const char *library, void **handle, int *error, size_t library_length)
{
    C_STRING(library);

    *handle = library_open(c_library, __builtin_return_address(0));
    *error = *handle ? SDE_OK : SDE_EINVAL;
}

SUBROUTINE(shutdown, void *const *library, int *error)
{
    *error = papi_sde_shutdown(*library);
}

SUBROUTINE(register_counter, void *const *library, const char *name, const int *mode,
           const int *type, void *const *variable, int *error, size_t name_length)
{
    C_STRING(name);

    *error = papi_sde_register_counter(*library, c_name, *mode, *type, *variable);
}

SUBROUTINE(register_counter_cb, void *const *library, const char *name, const int *mode,
           const int *type, const papi_sde_fptr_t *callback, void *const *argument, int *error,
           size_t name_length)
{
    C_STRING(name);

    *error = papi_sde_register_counter_cb(*library, c_name, *mode, *type, *callback, *argument);
}

SUBROUTINE(unregister_counter, void *const *library, const char *name, int *error,
           size_t name_length)
{
    C_STRING(name);

    *error = papi_sde_unregister_counter(*library, c_name);
}

SUBROUTINE(describe_counter, void *const *library, const char *name, const char *text, int *error,
           size_t name_length, size_t text_length)
{
    C_STRING(name);
    C_STRING(text);

    *error = papi_sde_describe_counter(*library, c_name, c_text);
}

SUBROUTINE(add_counter_to_group, void *const *library, const char *name, const char *group,
           const int *operation, int *error, size_t name_length, size_t group_length)
{
    C_STRING(name);
    C_STRING(group);

    *error = papi_sde_add_counter_to_group(*library, c_name, c_group, (uint32_t)*operation);
}

SUBROUTINE(get_counter_handle, void *const *library, const char *name, void **handle, int *error,
           size_t name_length)
{
    C_STRING(name);

    *handle = papi_sde_get_counter_handle(*library, c_name);
    *error = *handle ? SDE_OK : SDE_EINVAL;
}

SUBROUTINE(create_counter, void *const *library, const char *name, const int *mode,
           void *const *place, int *error, size_t name_length)
{
    C_STRING(name);

    *error = papi_sde_create_counter(*library, c_name, *mode, *place);
}

SUBROUTINE(inc_counter, void *const *counter, const long long *amount, int *error)
{
    *error = papi_sde_inc_counter(*counter, *amount);
}

SUBROUTINE(reset_counter, void *const *counter, int *error)
{
    *error = papi_sde_reset_counter(*counter);
}

SUBROUTINE(create_recorder, void *const *library, const char *name, const size_t *size,
           const papi_sde_cmpr_fptr_t *compare, void *const *place, int *error, size_t name_length)
{
    C_STRING(name);

    *error = papi_sde_create_recorder(*library, c_name, *size, *compare, *place);
}

SUBROUTINE(record, void *const *recorder, const size_t *size, void *const *element, int *error)
{
    *error = papi_sde_record(*recorder, *size, *element);
}

SUBROUTINE(reset_recorder, void *const *recorder, int *error)
{
    *error = papi_sde_reset_recorder(*recorder);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* A function that returns text gets the place for it first. */
PUBLIC void f_str_to_c_(char *result, size_t result_length, const char *text, size_t text_length);
void f_str_to_c_(char *result, size_t result_length, const char *text, size_t text_length)
{
    (void)text_length;
    memcpy(result, text, result_length - 1);
    result[result_length - 1] = '\0';
}
