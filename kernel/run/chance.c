/* The run's own randomness: nondeterministic choices, and seeds for unseeded actors. */
#include "kernel/run/internal.h"

/* One output of Steele, Lea and Flood's SplitMix64. */
uint64_t epi_mix(uint64_t x) {
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

int epi_choose(epi_actor *a, const char *const *labels, int count) {
    if (count < 2) return 0;
    epi_run *run = a->run;
    if (run->observer.choose) {
        const int chosen = run->observer.choose(run->observer.user, a->unit->node, labels, count);
        if (chosen >= 0 && chosen < count) return chosen;
    }
    run->cx.used_entropy = true;
    return (int)(epi_mix(run->chance++) % (uint64_t)count);
}

int epi_choose_first(epi_actor *a, const char *const *labels, int count) {
    const epi_observer *observer = &a->run->observer;
    if (count < 2 || !observer->choose) return 0;
    const int chosen = observer->choose(observer->user, a->unit->node, labels, count);
    return chosen >= 0 && chosen < count ? chosen : 0;
}

uint64_t epi_fresh_seed(epi_actor *a) {
    const char *path = epi_site_path(a->cx, a->site);
    a->cx->used_entropy = true;
    return epi_mix(epi_hash(epi_mix(a->run->settings.seed), path, strlen(path)));
}
