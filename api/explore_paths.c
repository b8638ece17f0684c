/* Counting the paths of an exploration, in numbers of any size. */
#include "api/explore.h"

enum { BASE = 1000000000 };

static void add(epi_ctx *cx, epi_ints *sum, const epi_ints *term) {
    for (int i = 0, carry = 0; i < term->count || carry; i++) {
        if (i == sum->count) EPI_APPEND(cx, *sum, 0);
        const int digit = sum->items[i] + (i < term->count ? term->items[i] : 0) + carry;
        carry = digit >= BASE;
        sum->items[i] = digit % BASE;
    }
}

static const char *decimal(epi_ctx *cx, const epi_ints *number) {
    epi_text text = {.cx = cx};
    for (int i = number->count; i-- > 0;)
        epi_text_printf(&text, text.length ? "%09d" : "%d", number->items[i]);
    return text.length ? text.chars : "0";
}

/* A vertex passes its count on once all the branches to it have. Counts can be as long as the graph
 * is deep, so those that are done with lend their storage to the next. */
void epi_count_paths(epicycle_exploration *x) {
    epi_ctx *cx = &x->cx;
    EPI_VECTOR(epi_vertex *) ready = {0};
    EPI_VECTOR(epi_ints) spare = {0};
    EPI_APPEND(cx, x->root.paths, 1);
    EPI_APPEND(cx, ready, &x->root);
    while (ready.count) {
        const epi_vertex *from = ready.items[--ready.count];
        for (int i = 0; i < from->next.count; i++) {
            epi_vertex *to = from->next.items[i];
            if (!to->paths.capacity && spare.count) to->paths = spare.items[--spare.count];
            add(cx, &to->paths, &from->paths);
            if (!--to->uncounted && to->next.count) EPI_APPEND(cx, ready, to);
        }
        EPI_APPEND(cx, spare, (epi_ints){from->paths.items, 0, from->paths.capacity});
    }
    epi_ints total = {0};
    for (int i = 0; i < x->outcomes.count; i++) {
        epi_outcome *outcome = x->outcomes.items[i];
        outcome->paths = decimal(cx, &outcome->vertex.paths);
        add(cx, &total, &outcome->vertex.paths);
    }
    x->paths = decimal(cx, &total);
}
