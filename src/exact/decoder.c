#include "exact/decoder.h"

#include "runtime/core/objects.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <string.h>

static const void *object_of(uintptr_t function)
{
    struct dl_find_object found;

    return _dl_find_object((void *)function, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool decoder_is_usable(void)
{
    const uintptr_t used[] = {
        (uintptr_t)ZydisDecoderInit,
        (uintptr_t)ZydisDecoderDecodeFull,
        (uintptr_t)ZydisDecoderDecodeInstruction,
        (uintptr_t)ZydisDecoderDecodeOperands,
        (uintptr_t)ZydisRegisterGetId,
        (uintptr_t)ZydisRegisterGetLargestEnclosing,
    };

    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        if (object_of(used[i]) != object_of((uintptr_t)ZydisGetVersion))
            return false;
    /* The major and minor numbers. */
    return ZydisGetVersion() >> 32 == ZYDIS_VERSION >> 32;
}

/* Only a library that is Zydis alone: the program's own calls must stay as they are. */
void decoder_isolate(void)
{
    static const char name[] = "/libZydis";
    struct loaded_object zydis;

    if (!object_at((const void *)(uintptr_t)ZydisGetVersion, &zydis) ||
        strncmp(strrchr(zydis.path, '/') ?: "", name, strlen(name)) != 0)
        return;
    object_rebind(&zydis, "memset", (uintptr_t)memset);
    object_rebind(&zydis, "memcpy", (uintptr_t)memcpy);
}
