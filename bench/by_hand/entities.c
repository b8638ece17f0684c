/* An M/M/1 queue at a load of 0.8. The check value is the mean time in the system. */
#include "heap.h"

enum { ARRIVAL, DEPARTURE, MOST_WAITING = 1 << 12, WARM_UP = 6 };

/* L'Ecuyer's combined Tausworthe generator, seeded as the model's blocks seed it. */
typedef struct {
    uint32_t a, b, c;
} stream;

static uint32_t next(stream *s) {
    s->a = (s->a & ~1U) << 12 ^ (s->a << 13 ^ s->a) >> 19;
    s->b = (s->b & ~7U) << 4 ^ (s->b << 2 ^ s->b) >> 25;
    s->c = (s->c & ~15U) << 17 ^ (s->c << 3 ^ s->c) >> 11;
    return s->a ^ s->b ^ s->c;
}

static stream seeded(uint64_t seed) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (int i = 0; i < 64; i += 8) hash = (hash ^ (seed >> i & 0xff)) * UINT64_C(0x100000001b3);
    const uint32_t x = 69069U * (uint32_t)(hash ^ hash >> 32);
    stream s = {x, 69069U * x, 69069U * 69069U * x};
    for (int i = 0; i < WARM_UP; i++) next(&s);
    return s;
}

static int64_t exponential(stream *s, double mean) {
    return ticks(-mean * log1p(-(next(s) * 0x1p-32)));
}

int main(int argc, char **argv) {
    const double stop = size_argument(argc, argv) / 0.8;
    stream arrivals = seeded(1), services = seeded(2);
    int64_t *born = zeroed(MOST_WAITING, sizeof *born), arrived = 0, left = 0;
    heap agenda = {zeroed(4, sizeof(event)), 0};
    push(&agenda, (event){0, ARRIVAL});
    double total = 0;
    while (agenda.events->time <= ticks(stop)) {
        const event e = pop(&agenda);
        if (e.place == ARRIVAL) {
            born[arrived++ % MOST_WAITING] = e.time;
            push(&agenda, (event){e.time + exponential(&arrivals, 1.25), ARRIVAL});
        } else {
            total += (double)(e.time - born[left++ % MOST_WAITING]) * 1e-10;
        }
        if (e.place == ARRIVAL ? arrived - left == 1 : arrived > left)
            push(&agenda, (event){e.time + exponential(&services, 1), DEPARTURE});
    }
    printf("%.17g %.17g\n", stop, total / (double)left);
    free(agenda.events);
    free(born);
    return 0;
}
