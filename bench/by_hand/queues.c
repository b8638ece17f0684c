/* Poisson arrivals through servers in tandem. The check value is the total time in the system. */
#include "heap.h"

enum { ARRIVAL = -1, MOST_JOBS = 1 << 16 };

/* The 48-bit generator that the model's PoissonClock uses, with seed 1. */
static double uniform(void) {
    static uint64_t x = 1 ^ 0x5DEECE66D;
    const uint64_t mask = (UINT64_C(1) << 48) - 1;
    const uint64_t high = (x = (0x5DEECE66D * x + 11) & mask) >> 22;
    const uint64_t low = (x = (0x5DEECE66D * x + 11) & mask) >> 21;
    return (double)(high << 27 | low) * 0x1p-53;
}

int main(int argc, char **argv) {
    const int servers = size_argument(argc, argv);
    int64_t *service = zeroed(servers, sizeof *service), *born = zeroed(MOST_JOBS, sizeof *born);
    int *waiting = zeroed(servers, sizeof *waiting), arrived = 0, left = 0;
    for (int i = 0; i < servers; i++) service[i] = ticks(scattered(i, 0.5, 0.9));
    heap agenda = {zeroed(servers + 2, sizeof(event)), 0};
    push(&agenda, (event){0, ARRIVAL});
    double total = 0;
    for (const int64_t stop = ticks(20000); agenda.events->time <= stop;) {
        const event e = pop(&agenda);
        if (e.place == ARRIVAL) {
            born[arrived++] = e.time;
            push(&agenda, (event){e.time + ticks(-log(1 - uniform())), ARRIVAL});
        } else if (--waiting[e.place]) {
            push(&agenda, (event){e.time + service[e.place], e.place});
        }
        const int next = e.place + 1;
        if (next == servers)
            total += (double)(e.time - born[left++]) * 1e-10;
        else if (!waiting[next]++)
            push(&agenda, (event){e.time + service[next], next});
    }
    printf("20000 %.17g\n", total);
    free(agenda.events);
    free(waiting);
    free(born);
    free(service);
    return 0;
}
