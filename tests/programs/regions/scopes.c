/* Leaves scopes in every way. It is also built as C++. */
#include "common.h"

static int leave(int way)
{
    SONDE_SCOPE("function");
    for (int i = 0; i < 2; i++) {
        char name[] = "loop";
        SONDE_SCOPE(name);
        name[0] = '\0';
        if (way == 0)
            continue;
        if (way == 1)
            break;
        if (way == 2)
            goto out;
        return 1;
    }
out:
    return 0;
}

#ifdef __cplusplus
static void fail()
{
    SONDE_SCOPE("thrower");
    throw 1;
}

static void catch_one()
{
    try {
        SONDE_SCOPE("try");
        fail();
    } catch (int) {
        CHECK(own("thrower").calls == 1 && own("try").calls == 1);
    }
}
#endif

int main(void)
{
    for (int way = 0; way < 4; way++)
        leave(way);
    CHECK(own("function").calls == 4 && own("loop").calls == 5 && own("loop").open_calls == 0);
#ifdef __cplusplus
    catch_one();
#endif
    {
        SONDE_SCOPE("twin");
        SONDE_SCOPE(NULL);
        spin(0.001);
        sonde_begin("twin");
    }
    CHECK(own("twin").unended_calls == 1 && own("twin").min_s > 0.00099);
    return 0;
}
