/* Sorting children by depth. */
#include "kernel/director.h"

int *epi_ranks_by_depth(epi_ctx *cx, const epi_depths *depths, int count) {
    int deepest = 0;
    for (int i = 0; !depths->loop && i < count; i++)
        if (depths->of_child[i] > deepest) deepest = depths->of_child[i];
    int *ranks = EPI_NEW(cx, int, count), *next = EPI_NEW(cx, int, deepest + 2);
    for (int i = 0; deepest && i < count; i++) next[depths->of_child[i] + 1]++;
    for (int depth = 1; depth <= deepest; depth++) next[depth] += next[depth - 1];
    for (int i = 0; i < count; i++) ranks[next[deepest ? depths->of_child[i] : 0]++] = i;
    return ranks;
}
