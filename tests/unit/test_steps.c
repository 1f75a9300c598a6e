/* isa_step() remembers shapes. Whatever it has seen before, it agrees with a full decoding. */
#include "common/isa/flow.h"
#include "common/isa/isa.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LONGEST = 15, HEADS = 100000, TAILS = 4, ADDRESS = 0x400000 };

static void check(const uint8_t *bytes, size_t available)
{
    struct step step = isa_step(&(struct stretch){ADDRESS, bytes, available}, 0);
    struct instruction instruction;

    if (!isa_decode(bytes, available, ADDRESS, &instruction))
        assert_int_equal(step.flow, FLOW_END);
    assert_int_equal(step.size, instruction.size);
    assert_int_equal(step.data,
                     instruction.reference == ISA_REFERS_TO_DATA ? instruction.target : 0);
    if (instruction.reference == ISA_REFERS_TO_CODE)
        assert_int_equal(step.target, instruction.target);
    else
        assert_true(step.target == 0 || step.target == step.data);
}

static void random_bytes_with_shared_heads(void **state)
{
    unsigned seed = 1;
    uint8_t bytes[LONGEST];

    (void)state;
    for (int head = 0; head < HEADS; head++) {
        for (int tail = 0; tail < TAILS; tail++) {
            for (int at = tail ? 1 + rand_r(&seed) % 6 : 0; at < LONGEST; at++)
                bytes[at] = (uint8_t)rand_r(&seed);
            check(bytes, LONGEST);
            check(bytes, 1 + (size_t)rand_r(&seed) % 8);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_bytes_with_shared_heads)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
