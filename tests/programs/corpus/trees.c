/* For the sanitizers: two threads fill and free search trees, and add them up under a lock. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 2, ROUNDS = 120, KEYS = 5000 };

struct node {
    struct node *left, *right;
    char key[16];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long rounds, total;

static void insert(struct node **place, const char *key)
{
    while (*place)
        place = strcmp(key, (*place)->key) < 0 ? &(*place)->left : &(*place)->right;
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

        long depths = fell(tree, 0);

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
