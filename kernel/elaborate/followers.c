/* What follows from one parameter using another: which vary, and which shape the model. */
#include "kernel/elaborate/stages.h"

#include <stdlib.h>

void epi_mark_structural(epi_elab *e) {
    epi_param *params = e->model->params.items;
    for (int i = e->uses.count - 1; i >= 0; i--)
        params[e->uses.items[i].used].structural |= params[e->uses.items[i].user].structural;
}

/* The uses of parameters that vary, as linked lists of indices in e->uses counted from 1. */
typedef struct {
    int *first, *next;
    int *last_use; /* by user: sorting by it puts each after all that it follows */
    int *seen;
} use_graph;

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void list_followers(epi_elab *e, const use_graph *g, int root) {
    epi_ints found = {0};
    for (int done = -1; done < found.count; done++) {
        const int used = done < 0 ? root : e->uses.items[found.items[done]].user;
        for (int use = g->first[used]; use; use = g->next[use]) {
            const int user = e->uses.items[use - 1].user;
            if (g->seen[user] == root + 1) continue;
            g->seen[user] = root + 1;
            EPI_APPEND(e->cx, found, g->last_use[user]);
        }
    }
    qsort(found.items, (size_t)found.count, sizeof(int), ascending);
    for (int i = 0; i < found.count; i++) found.items[i] = e->uses.items[found.items[i]].user;
    e->model->params.items[root].followers = found;
}

static void compile(epi_elab *e, void *arg) {
    epi_param *param = arg;
    param->code =
        epi_expr_compile(e->cx, epi_param_expr(e, param->node), epi_elab_scope(e, param->node));
}

void epi_find_followers(epi_elab *e) {
    epi_param *params = e->model->params.items;
    const int count = e->model->params.count;
    if (!e->uses.count) return;
    const use_graph g = {EPI_SCRATCH(e, int, count), EPI_SCRATCH(e, int, e->uses.count + 1),
                         EPI_SCRATCH(e, int, count), EPI_SCRATCH(e, int, count)};
    bool *is_root = EPI_SCRATCH(e, bool, count), *follows = EPI_SCRATCH(e, bool, count);
    for (int i = 0; i < count; i++) is_root[i] = params[i].varies;
    for (int i = 0; i < e->uses.count; i++) {
        const epi_use use = e->uses.items[i];
        if (!params[use.used].varies) continue;
        params[use.user].varies = follows[use.user] = true;
        g.last_use[use.user] = i;
        g.next[i + 1] = g.first[use.used];
        g.first[use.used] = i + 1;
    }
    for (int i = 0; i < count; i++) {
        if (is_root[i] && g.first[i]) list_followers(e, &g, i);
        if (follows[i]) epi_attempt(e, &params[i].node->site, compile, &params[i]);
    }
}
