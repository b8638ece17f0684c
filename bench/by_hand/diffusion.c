/* A reaction front crossing a row of cells, by QSS2. The check value is the integral of the middle
 * cell. */
#include "common.h"

/* The state is a parabola about `tx`, and what the neighbours see of it a line about `tq`. */
typedef struct {
    double x0, x1, x2, tx, q0, q1, tq, due;
    int place; /* in the heap */
} cell;

static cell *cells;
static int *heap, count;
static double quantum;

static void reorder(int i) {
    const double due = cells[i].due;
    int at = cells[i].place;
    for (; at && due < cells[heap[(at - 1) / 2]].due; at = (at - 1) / 2)
        cells[heap[at] = heap[(at - 1) / 2]].place = at;
    for (int child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && cells[heap[child + 1]].due < cells[heap[child]].due;
        if (cells[heap[child]].due >= due) break;
        cells[heap[at] = heap[child]].place = at;
    }
    cells[heap[at] = i].place = at;
}

static double least_root(double a, double b, double c) {
    if (a == 0) return b != 0 && -c / b > 0 ? -c / b : INFINITY;
    const double discriminant = b * b - 4 * a * c;
    if (discriminant < 0) return INFINITY;
    const double w = -0.5 * (b + copysign(sqrt(discriminant), b)), r = w / a, s = c / w;
    return lesser(r > 0 ? r : INFINITY, s > 0 ? s : INFINITY);
}

static double seen(const cell *c, double t) { return c->q0 + c->q1 * (t - c->tq); }

static void advance(cell *c, double t) {
    const double h = t - c->tx;
    c->x0 += h * (c->x1 + h * c->x2);
    c->x1 += 2 * h * c->x2;
    c->tx = t;
}

static void update(int i, double t) {
    cell *c = &cells[i];
    const cell inflow = {.q0 = 1};
    const cell *left = i ? c - 1 : &inflow, *right = i + 1 < count ? c + 1 : c;
    const double u = seen(c, t), du = c->q1;
    advance(c, t);
    c->x1 = 1.1 * (seen(left, t) - u) + 0.1 * (seen(right, t) - u) + u * u * (1 - u);
    c->x2 = 0.5 * (1.1 * (left->q1 - du) + 0.1 * (right->q1 - du) + u * (2 - 3 * u) * du);
    const double e0 = c->x0 - u, e1 = c->x1 - du;
    c->due = fabs(e0) >= quantum ? t
                                 : t + lesser(least_root(c->x2, e1, e0 + quantum),
                                              least_root(c->x2, e1, e0 - quantum));
    reorder(i);
}

int main(int argc, char **argv) {
    count = size_argument(argc, argv);
    quantum = 1e-4 * tightening(argc, argv);
    cells = zeroed(count, sizeof *cells);
    heap = zeroed(count, sizeof *heap);
    for (int i = 0; i < count; i++) cells[heap[i] = i] = (cell){.due = INFINITY, .place = i};
    update(0, 0);
    const double stop = count / 2.0;
    cell exposure = {0};
    while (cells[*heap].due <= stop) {
        const int i = *heap;
        cell *c = &cells[i];
        const double t = c->due;
        advance(c, t);
        c->q0 = c->x0;
        c->q1 = c->x1;
        c->tq = t;
        for (int j = i ? i - 1 : 0; j <= i + 1 && j < count; j++) update(j, t);
        if (i != count / 2) continue;
        advance(&exposure, t);
        exposure.x1 = c->q0;
        exposure.x2 = c->q1 / 2;
    }
    advance(&exposure, stop);
    printf("%.17g %.17g\n", stop, exposure.x0);
    return 0;
}
