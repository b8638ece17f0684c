/* A 48-bit linear congruential generator. It must match Ptolemy II's bit for bit, and GSL's rand48
 * cannot be seeded to the same states. */
#include "kernel/support/random.h"

#include "kernel/base/utf8.h"

#define MULTIPLIER UINT64_C(0x5DEECE66D)
#define MASK ((UINT64_C(1) << 48) - 1)

void epi_random_seed(epi_random *r, int64_t seed) {
    *r = (epi_random){.x = ((uint64_t)seed ^ MULTIPLIER) & MASK, .seed = seed, .seeded = true};
}

uint32_t epi_random_bits(epi_random *r, int count) {
    r->x = (r->x * MULTIPLIER + 11) & MASK;
    return (uint32_t)(r->x >> (48 - count));
}

double epi_random_uniform(epi_random *r) {
    const uint64_t high = epi_random_bits(r, 26), low = epi_random_bits(r, 27);
    return (double)(high << 27 | low) * 0x1p-53;
}

/* Marsaglia's polar method. */
double epi_random_gaussian(epi_random *r) {
    r->has_spare = !r->has_spare;
    if (!r->has_spare) return r->spare;
    for (;;) {
        const double a = 2 * epi_random_uniform(r) - 1, b = 2 * epi_random_uniform(r) - 1;
        const double s = a * a + b * b;
        if (s >= 1 || s == 0) continue;
        const double scale = sqrt(-2 * log(s) / s);
        r->spare = b * scale;
        return a * scale;
    }
}

/* h = 31 h + c over the UTF-16 code units of a UTF-8 text. */
static int32_t name_hash(const char *name) {
    uint32_t hash = 0;
    while (*name) {
        uint32_t c = epi_utf8_next(&name);
        if (c >= 0x10000) {
            hash = 31 * hash + 0xD800 + ((c - 0x10000) >> 10);
            c = 0xDC00 + (c & 0x3FF);
        }
        hash = 31 * hash + c;
    }
    return (int32_t)hash;
}

int64_t epi_seed_for(epi_actor *a, int64_t shared, epi_value private_seed) {
    const bool is_private = epi_is_present(private_seed);
    if (a->run->settings.has_seed || (!is_private && shared == 0))
        return (int64_t)epi_fresh_seed(a);
    if (is_private) return epi_long_integer(a->cx, private_seed);
    return (int64_t)((uint64_t)shared + (uint64_t)name_hash(epi_site_full_name(a->cx, a->site)));
}

bool epi_random_follow(epi_actor *a, epi_random *r) {
    const epi_value own = epi_param_value(a, EPI_PRIVATE_SEED);
    const int64_t written = epi_is_present(own) ? own.integer : a->params[EPI_SEED].integer;
    if (r->seeded && r->written == written) return false;
    epi_random_seed(r, epi_seed_for(a, written, own));
    r->written = written;
    return true;
}

bool epi_random_start(epi_actor *a, epi_random *r) {
    /* A stream that the model leaves unseeded has no beginning to return to. */
    const bool repeatable = r->written != 0 || epi_is_present(epi_param_value(a, EPI_PRIVATE_SEED));
    if (repeatable && epi_param_bool(a, EPI_RESET_ON_EACH_RUN)) r->seeded = false;
    return epi_random_follow(a, r);
}
