/* Times the reference LALT loader. Compile it with -include lal_data_loader.h. */
#include <time.h>

enum { MAX_LEN = 512, GETS = 100000 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    DataLoader loader;
    if (argc != 3 || dataloader_init(&loader, argv[2]) != 0) {
        fputs("usage: loader open|get FILE\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "get") == 0) {
        int tokens[MAX_LEN];
        double began = now();
        for (int i = 0; i < GETS; i++) {
            if (dataloader_get(&loader, rand() % loader.n_samples, tokens, MAX_LEN) < 0) return 1;
        }
        printf("{\"seconds\": %g}\n", (now() - began) / GETS);
    }
    dataloader_free(&loader);
    return 0;
}
