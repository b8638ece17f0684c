/* Sinks that record their tokens and also print them. */
#include "kernel/lower.h"

enum { INPUT };
enum { TITLE };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_RECORDED | EPI_ANY},
};
static const epi_param_def params[] = {[TITLE] = {"title", "", NULL, EPI_LITERAL}};

static void print_tokens(epi_actor *a, const char *when) {
    const epi_observer *observer = &a->run->observer;
    const char *label = epi_param_chars(a, TITLE);
    if (!*label) label = epi_site_path(a->cx, a->site);
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value v = epi_in_at(a, INPUT, i);
        if (!epi_is_present(v)) continue;
        const char *channel = epi_width(a, INPUT) > 1 ? epi_format(a->cx, "[%d]", i) : "";
        const char *text = v.kind == EPI_STRING ? epi_chars(a->cx, v) : epi_print(a->cx, v);
        observer->print(observer->user,
                        epi_format(a->cx, "%s%s%s: %s\n", label, channel, when, text));
    }
}

static void commit(epi_actor *a, void *state) {
    if (a->run->observer.print) print_tokens(a, "");
}

static void commit_timed(epi_actor *a, void *state) {
    if (!a->run->observer.print) return;
    const char *time = epi_print(a->cx, epi_double(epi_seconds(a, epi_global_now(a))));
    print_tokens(a, epi_format(a->cx, " at (%s, %lld)", time, (long long)a->clock->now.microstep));
}

const epi_class epi_display_class = {
    .name = "ptolemy.actor.lib.gui.Display",
    .doc = "Records tokens of any type, and prints each on a line.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .commit = commit,
    .lower = epi_lower_reactive,
};

const epi_class epi_timed_display_class = {
    .name = "ptolemy.actor.lib.gui.TimedDisplay",
    .doc = "As Display, with the time and microstep of each token.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .commit = commit_timed,
    .lower = epi_lower_reactive,
};

const epi_class epi_non_strict_display_class = {
    .name = "ptolemy.domains.sr.lib.gui.NonStrictDisplay",
    .doc = "The Display of synchronous models.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .commit = commit,
    .lower = epi_lower_reactive,
};
