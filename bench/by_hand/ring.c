/* Numbered tokens going round a ring of delays. The check value is the total past the last one. */
#include "heap.h"

int main(int argc, char **argv) {
    const int delays = size_argument(argc, argv);
    int64_t *delay = zeroed(delays, sizeof *delay);
    heap agenda = {zeroed(10 * delays + 101, sizeof(event)), 0};
    for (int i = 0; i < delays; i++) {
        delay[i] = ticks(scattered(i, 0.5, 1.5));
        for (int number = 1; i % 10 == 0 && number <= 100; number++)
            push(&agenda, (event){(number - 1) * ticks(0.1) + delay[i], i, number});
    }
    double total = 0;
    for (const int64_t stop = ticks(200); agenda.events->time <= stop;) {
        const event e = pop(&agenda);
        const int next = e.place + 1 < delays ? e.place + 1 : 0;
        if (!next) total += e.value;
        push(&agenda, (event){e.time + delay[next], next, e.value});
    }
    printf("200 %.17g\n", total);
    free(agenda.events);
    free(delay);
    return 0;
}
