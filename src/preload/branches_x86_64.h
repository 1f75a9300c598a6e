/* Finds and changes the direct calls and jumps to one function. */
#ifndef SONDE_PRELOAD_BRANCHES_X86_64_H
#define SONDE_PRELOAD_BRANCHES_X86_64_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { BRANCH_BYTES = 5, FAR_JUMP_BYTES = 13 };

typedef int32_t __attribute__((may_alias, aligned(1))) branch_distance;

/* Other bytes look like this by a chance of one in 2^39. */
static inline bool is_branch_to(const uint8_t *code, uintptr_t target)
{
    enum { CALL = 0xe8, JUMP = 0xe9 };

    return (code[0] == CALL || code[0] == JUMP) &&
           (uintptr_t)code + BRANCH_BYTES + *(const branch_distance *)(code + 1) == target;
}

/* False if the target is out of reach. */
static inline bool branch_aim(uint8_t *code, uintptr_t target)
{
    intptr_t distance = (intptr_t)(target - ((uintptr_t)code + BRANCH_BYTES));

    if (distance == (int32_t)distance)
        *(volatile branch_distance *)(code + 1) = (int32_t)distance;
    return distance == (int32_t)distance;
}

/* movabs $target, %r11; jmp *%r11 */
static inline void write_far_jump(uint8_t *code, uintptr_t target)
{
    memcpy(code, (const uint8_t[]){0x49, 0xbb}, 2);
    memcpy(code + 2, &target, sizeof target);
    memcpy(code + 10, (const uint8_t[]){0x41, 0xff, 0xe3}, 3);
}

#endif
