/* Problems as the caller of the API meets them. */
#include "api/problem.h"

#include "kernel/base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

static void spell(epicycle_problem *problem) {
    const epi_problem *p = &problem->is;
    char line[32] = "", tag[80] = "";
    if (*p->file && p->line) snprintf(line, sizeof line, ":%d", p->line);
    if (*p->file && p->column) snprintf(line, sizeof line, ":%d:%d", p->line, p->column);
    if (p->has_tag)
        snprintf(tag, sizeof tag, " (at time %.15g, microstep %d)", p->time, p->microstep);
    const int first_line = (int)strcspn(p->message, "\n");
    snprintf(problem->text, sizeof problem->text, "%s%s%s%s: %s%s%.*s%s%s", p->file, line,
             *p->file ? ": " : "", p->fault ? "error" : "warning", p->element,
             *p->element ? ": " : "", first_line, p->message, tag, p->message + first_line);
}

void epi_reporter_tell(void *user, const epi_problem *problem) {
    epi_reporter *reporter = user;
    epicycle_problem told = {*problem};
    spell(&told);
    /* Work that goes on after its first error raises that error again at the end. */
    if (reporter->failing && epi_same(told.text, reporter->error.text)) return;
    if (problem->fault && !reporter->failing) {
        reporter->error = told;
        reporter->failing = true;
    }
    if (reporter->callback) reporter->callback(reporter->user, &told);
}

const epicycle_problem *epi_reporter_error(const epi_reporter *reporter) {
    return reporter->error.is.fault ? &reporter->error : NULL;
}

epicycle_status epi_refuse(epi_reporter *reporter, const char *format, ...) {
    epi_problem problem = {.fault = EPI_FAULT_USAGE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.message, sizeof problem.message, format, arguments);
    va_end(arguments);
    epi_reporter_tell(reporter, &problem);
    reporter->failing = false;
    return EPICYCLE_BAD_USAGE;
}

epicycle_status epi_guard(epi_reporter *reporter, epi_ctx *cx, void (*body)(void *arg), void *arg) {
    locale_t neutral = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t callers = uselocale(neutral);
    if (!epi_try(cx, body, arg)) epi_report(cx);
    uselocale(callers);
    if (neutral) freelocale(neutral);
    const bool failed = reporter->failing;
    reporter->failing = false;
    return failed ? (epicycle_status)reporter->error.is.fault : EPICYCLE_OK;
}

typedef struct {
    epi_ctx *cx;
    epi_names *names;
    const char *name, *value;
} addition;

static void add_name(void *arg) {
    const addition *a = arg;
    const char *copy =
        epi_format(a->cx, "%s%s%s", a->name, a->value ? "=" : "", a->value ? a->value : "");
    if (!a->names->count) EPI_APPEND(a->cx, *a->names, NULL);
    EPI_APPEND(a->cx, *a->names, NULL);
    a->names->items[a->names->count - 2] = copy;
}

epicycle_status epi_names_add(epi_reporter *reporter, epi_ctx *cx, epi_names *names,
                              const char *name, const char *value) {
    return epi_guard(reporter, cx, add_name, &(addition){cx, names, name, value});
}

epicycle_status epicycle_problem_status(const epicycle_problem *problem) {
    return (epicycle_status)problem->is.fault;
}

const char *epicycle_problem_message(const epicycle_problem *problem) {
    return problem->is.message;
}

const char *epicycle_problem_file(const epicycle_problem *problem) { return problem->is.file; }

int epicycle_problem_line(const epicycle_problem *problem) { return problem->is.line; }

const char *epicycle_problem_element(const epicycle_problem *problem) {
    return problem->is.element;
}

epicycle_tag epicycle_problem_tag(const epicycle_problem *problem) {
    return (epicycle_tag){problem->is.has_tag ? problem->is.time : NAN, problem->is.microstep};
}

const char *epicycle_problem_text(const epicycle_problem *problem) { return problem->text; }
