#include "exact/whole_process.h"

#include "exact/announce.h"

enum exact_trouble exact_count_recorded_process(const struct exact_observer *observer)
{
    exact_announce();
    return exact_count_process(observer);
}
