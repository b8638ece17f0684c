/* Raising, catching and describing failures. */
#include "kernel/base/context.h"

#include <assert.h>
#include <setjmp.h>
#include <stdio.h>

struct epi_trap {
    jmp_buf landing;
};

bool epi_try(epi_ctx *cx, void (*body)(void *arg), void *arg) {
    struct epi_trap trap;
    struct epi_trap *const outer = cx->trap;
    epi_arena *const arena = cx->arena;
    const epi_site *const site = cx->site;
    const int depth = cx->depth;
    if (setjmp(trap.landing)) {
        cx->trap = outer;
        cx->arena = arena;
        cx->site = site;
        cx->depth = depth;
        return false;
    }
    cx->trap = &trap;
    body(arg);
    cx->trap = outer;
    return true;
}

static size_t write_path(const epi_site *site, char *path, size_t size) {
    if (!site->parent) return 0;
    const size_t used = write_path(site->parent, path, size);
    if (used >= size) return used;
    return used + (size_t)snprintf(path + used, size - used, "%s%s", used ? "." : "", site->name);
}

EPI_PRINTF(4, 0)
static void describe(epi_problem *problem, epi_fault fault, const epi_site *site,
                     const char *format, va_list arguments) {
    epi_problem fresh = {.fault = fault}; /* the arguments may point into *problem */
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    if (site) write_path(site, fresh.element, sizeof fresh.element);
    while (site && !site->file) site = site->parent;
    if (site) {
        snprintf(fresh.file, sizeof fresh.file, "%s", site->file);
        fresh.line = site->line;
        fresh.column = site->column;
    }
    *problem = fresh;
}

void epi_reraise(epi_ctx *cx) {
    assert(cx->trap);
    longjmp(cx->trap->landing, 1);
}

void epi_raise_list(epi_ctx *cx, epi_fault fault, const epi_site *site, const char *format,
                    va_list arguments) {
    describe(&cx->problem, fault, site ? site : cx->site, format, arguments);
    epi_reraise(cx);
}

void epi_raise(epi_ctx *cx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(&cx->problem, cx->fault ? cx->fault : EPI_FAULT_RUN, cx->site, format, arguments);
    va_end(arguments);
    epi_reraise(cx);
}

void epi_raise_at(epi_ctx *cx, epi_fault fault, const epi_site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(&cx->problem, fault, site ? site : cx->site, format, arguments);
    va_end(arguments);
    epi_reraise(cx);
}

void epi_report(epi_ctx *cx) {
    cx->reported++;
    if (cx->listener) cx->listener(cx->listener_user, &cx->problem);
}

void epi_warn(epi_ctx *cx, const epi_site *site, const char *format, ...) {
    epi_problem warning;
    va_list arguments;
    va_start(arguments, format);
    describe(&warning, EPI_FAULT_NONE, site ? site : cx->site, format, arguments);
    va_end(arguments);
    if (cx->listener) cx->listener(cx->listener_user, &warning);
}
