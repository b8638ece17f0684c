/* Each instant that has events, as a table of microstep against signal and mode change. */
#include "cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MODE = -1, MOST_ENTRIES = 1 << 16 };

typedef struct {
    int signal; /* or MODE */
    int64_t microstep;
    int row;
    epicycle_value number; /* absent if the value is anything else */
    char *text;            /* only then */
} entry;

/* A column of the table in progress. */
typedef struct {
    int width; /* 0 if the signal is absent throughout */
    int last_row;
} column;

struct cli_instants {
    const epicycle_model *model;
    FILE *file;
    int signals;
    column *columns;
    const entry **cells; /* of one row, by signal */
    double time;
    entry *entries; /* of this instant */
    int count, capacity;
};

cli_instants *cli_instants_new(const epicycle_model *model, FILE *file) {
    cli_instants *t = cli_need(malloc(sizeof *t));
    *t = (cli_instants){model, file, epicycle_model_signal_count(model)};
    t->columns = cli_resize(NULL, (size_t)t->signals, sizeof *t->columns);
    t->cells = cli_need(calloc((size_t)t->signals + 1, sizeof(const entry *)));
    return t;
}

static const char *text_of(const entry *e, char brief[CLI_BRIEF_SIZE]) {
    return e->text ? e->text : cli_brief(e->number, brief);
}

static bool differ(const entry *a, const entry *b) {
    if (a->text || b->text) return !a->text || !b->text || strcmp(a->text, b->text) != 0;
    return epicycle_value_real(a->number) != epicycle_value_real(b->number);
}

/* An event is a change of mode, or a signal that appears or changes after microstep 0. */
static bool has_events(cli_instants *t) {
    bool found = false;
    for (const entry *e = t->entries; e < t->entries + t->count && !found; e++) {
        const entry *before = e->signal == MODE ? NULL : t->cells[e->signal];
        found = before ? differ(before, e) : e->signal == MODE || e->microstep > 0;
        if (e->signal != MODE) t->cells[e->signal] = e;
    }
    for (const entry *e = t->entries; e < t->entries + t->count; e++)
        if (e->signal != MODE) t->cells[e->signal] = NULL;
    return found;
}

/* A row holds one microstep; a second token of a signal there starts another. */
static void lay_out(cli_instants *t) {
    for (int i = 0; i < t->signals; i++) t->columns[i] = (column){0, -1};
    int row = 0;
    for (entry *e = t->entries; e < t->entries + t->count; e++) {
        column *c = e->signal == MODE ? NULL : &t->columns[e->signal];
        if (e > t->entries && (e->microstep != e[-1].microstep || (c && c->last_row == row))) row++;
        e->row = row;
        if (!c) continue;
        c->last_row = row;
        if (!c->width) c->width = cli_width(cli_signal_label(t->model, e->signal));
        const int width = cli_width(text_of(e, (char[CLI_BRIEF_SIZE]){0}));
        if (width > c->width) c->width = width;
    }
}

/* Prints the row that starts at `first`, and returns the start of the next. */
static const entry *print_row(cli_instants *t, const entry *first) {
    const entry *end = first;
    for (; end < t->entries + t->count && end->row == first->row; end++)
        if (end->signal != MODE) t->cells[end->signal] = end;
    fprintf(t->file, "%11lld", (long long)first->microstep);
    for (int i = 0; i < t->signals; i++) {
        if (!t->columns[i].width) continue;
        char brief[CLI_BRIEF_SIZE];
        cli_print_padded(t->file, t->cells[i] ? text_of(t->cells[i], brief) : ".",
                         -t->columns[i].width - 2);
        t->cells[i] = NULL;
    }
    for (const entry *e = first; e < end; e++)
        if (e->signal == MODE) cli_print_padded(t->file, e->text, -cli_width(e->text) - 3);
    fputc('\n', t->file);
    return end;
}

static void print_table(cli_instants *t) {
    lay_out(t);
    cli_erase_status();
    fprintf(t->file, "time %.12g\n  microstep", t->time);
    for (int i = 0; i < t->signals; i++)
        if (t->columns[i].width)
            cli_print_padded(t->file, cli_signal_label(t->model, i), -t->columns[i].width - 2);
    fputc('\n', t->file);
    for (const entry *e = t->entries; e < t->entries + t->count;) e = print_row(t, e);
    fputc('\n', t->file);
}

static void end_instant(cli_instants *t) {
    if (!t->count) return;
    if (has_events(t)) print_table(t);
    for (int i = 0; i < t->count; i++) free(t->entries[i].text);
    t->count = 0;
}

void cli_instants_free(cli_instants *t) {
    if (!t) return;
    end_instant(t);
    free(t->columns);
    free(t->cells);
    free(t->entries);
    free(t);
}

static entry *add(cli_instants *t, int signal, epicycle_tag tag) {
    if (tag.time != t->time || t->count == MOST_ENTRIES) end_instant(t);
    t->time = tag.time;
    if (t->count == t->capacity) {
        t->capacity = 2 * t->capacity + 64;
        t->entries = cli_resize(t->entries, (size_t)t->capacity, sizeof *t->entries);
    }
    t->entries[t->count] = (entry){signal, tag.microstep};
    return &t->entries[t->count++];
}

void cli_instants_signal(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    entry *e = add(user, signal, tag);
    if (isnan(epicycle_value_real(value)))
        e->text = cli_need(strdup(cli_brief(value, (char[CLI_BRIEF_SIZE]){0})));
    else
        e->number = value;
}

void cli_instants_mode(void *user, const char *machine, const char *state, epicycle_tag tag) {
    const size_t size = strlen(machine) + sizeof " -> " + strlen(state);
    char *text = cli_resize(NULL, size, 1);
    snprintf(text, size, "%s -> %s", machine, state);
    add(user, MODE, tag)->text = text;
}
