#include <gptl.h>

int main(void)
{
    int calls = 0;

    return GPTLinitialize() || GPTLstart("step") || GPTLstop("step") ||
           GPTLget_count("step", 0, &calls) || calls != 1;
}
