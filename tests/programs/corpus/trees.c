/* For the sanitizers: two threads fill, search and free trees, and add them up under a lock.
 * LeakSanitizer's check at exit runs in a process from a raw clone, which sonde does not record.
 * Its time goes with the number of blocks, so the searches keep it a small part of the run. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 2, ROUNDS = 30, KEYS = 5000, SEARCHES = 8 * KEYS };

struct node {
    struct node *left, *right;
    char key[16];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long rounds, total;

static struct node **place_of(struct node **place, const char *key)
{
    while (*place)
        place = strcmp(key, (*place)->key) < 0 ? &(*place)->left : &(*place)->right;
    return place;
}

static void insert(struct node **place, const char *key)
{
    place = place_of(place, key);
    *place = calloc(1, sizeof **place);
    if (!*place)
        abort();
    snprintf((*place)->key, sizeof(*place)->key, "%s", key);
}

/* Returns the sum of the nodes' depths. */
static long fell(struct node *tree, long depth)
{
    if (!tree)
        return 0;

    long depths = depth + fell(tree->left, depth + 1) + fell(tree->right, depth + 1);

    free(tree);
    return depths;
}

static void *work(void *seed)
{
    for (long round = 0; round < rounds; round++) {
        struct node *tree = NULL;
        char key[16];

        for (int count = 0; count < KEYS; count++) {
            snprintf(key, sizeof key, "%x", (unsigned)rand_r(seed));
            insert(&tree, key);
        }

        long depths = 0;

        for (int count = 0; count < SEARCHES; count++) {
            snprintf(key, sizeof key, "%x", (unsigned)rand_r(seed));
            depths += place_of(&tree, key) != &tree;
        }
        depths += fell(tree, 0);

        pthread_mutex_lock(&lock);
        total += depths;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS] = {1, 2};

    rounds = ROUNDS * (count > 1 ? strtol(arguments[1], NULL, 10) : 1);
    for (int thread = 0; thread < THREADS; thread++)
        if (pthread_create(&threads[thread], NULL, work, &seeds[thread]) != 0)
            return 1;
    for (int thread = 0; thread < THREADS; thread++)
        pthread_join(threads[thread], NULL);
    printf("%ld\n", total);
    return 0;
}
