// Work for a compiler: a few containers and algorithms, for each of TYPES types.
#include <algorithm>
#include <map>
#include <vector>

#ifndef TYPES
#define TYPES 1
#endif

template <int Type> struct Item {
    long key, weight;
};

template <int Type> long heaviest(const std::vector<long> &keys)
{
    std::map<long, Item<Type>> items;
    std::vector<Item<Type>> sorted;

    for (long key : keys)
        items[key % (Type + 7)].weight += key;
    sorted.reserve(items.size());
    for (const auto &entry : items)
        sorted.push_back(entry.second);
    std::sort(sorted.begin(), sorted.end(), [](auto a, auto b) { return a.weight > b.weight; });
    return sorted.at(0).weight + heaviest<Type - 1>(keys);
}

template <> long heaviest<0>(const std::vector<long> &keys)
{
    return static_cast<long>(keys.size());
}

long all_types(const std::vector<long> &keys)
{
    return heaviest<TYPES>(keys);
}
