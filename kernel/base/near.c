/* Suggesting the name that a misspelt one was meant to be. */
#include "kernel/base/text.h"

enum { LONGEST_NAME = 96 };

static int folded(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
static int least(int a, int b) { return a < b ? a : b; }

/* Edit distance without regard to case, a swap of neighbours counting as one edit. */
static int distance(const char *a, int m, const char *b, int n) {
    int rows[3][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= m; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *twice_above = rows[(i + 1) % 3];
        for (int j = 0; j <= n; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            const int change = folded(a[i - 1]) != folded(b[j - 1]);
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], twice_above[j - 2] + 1);
        }
    }
    return rows[m % 3][n];
}

void epi_near_offer(epi_near *near, const char *candidate) {
    const size_t m = strlen(near->wanted), n = strlen(candidate);
    if (m > LONGEST_NAME || n > LONGEST_NAME || epi_same(near->wanted, candidate)) return;
    const int edits = distance(near->wanted, (int)m, candidate, (int)n);
    const bool abbreviates = m >= 2 && (strstr(candidate, near->wanted) == candidate ||
                                        (n >= 3 && strstr(near->wanted, candidate)));
    const bool is_close = edits <= least((int)(m + 1) / 3, 3) || abbreviates;
    if (is_close && (!near->best || edits < near->distance)) {
        near->best = candidate;
        near->distance = edits;
    }
}

const char *epi_near_hint(epi_ctx *cx, const epi_near *near) {
    return near->best ? epi_format(cx, "; did you mean '%s'?", near->best) : "";
}
