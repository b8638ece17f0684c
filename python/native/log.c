/* Keeping what a model says, for Python to read in one piece. */
#include "log.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add(python_log *log, log_buffer *to, const void *bytes, size_t size) {
    if (to->size + size > to->capacity && !log->is_full) {
        const size_t capacity = (to->size + size) / 2 * 3 + 16384;
        const bool fits = !log->limit || log->samples.size + log->notes.size + size < log->limit;
        char *grown = fits ? realloc(to->bytes, capacity) : NULL;
        if (grown) *to = (log_buffer){grown, to->size, capacity};
        log->is_full = !grown;
        if (!grown && log->run) epicycle_run_interrupt(log->run);
    }
    if (log->is_full || !size) return;
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static void say(python_log *log, const char *text) { add(log, &log->notes, text, strlen(text)); }

/* Python's reader lets control characters stand. */
static void say_string(python_log *log, const char *text) {
    say(log, "\"");
    for (size_t plain; *text; text += plain) {
        plain = 1 + strcspn(text + 1, "\"\\");
        if (*text == '"' || *text == '\\') say(log, "\\");
        add(log, &log->notes, text, plain);
    }
    say(log, "\",");
}

static void say_real(python_log *log, double x) {
    char text[40];
    snprintf(text, sizeof text, "%.17e,", x);
    say(log, isfinite(x) ? text : isnan(x) ? "NaN," : x > 0 ? "Infinity," : "-Infinity,");
}

static void say_integer(python_log *log, int64_t n) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64 ",", n);
    say(log, text);
}

/* In place of the last comma, if there is one. */
static void close_with(python_log *log, const char *bracket) {
    if (!log->is_full && log->notes.bytes[log->notes.size - 1] == ',') log->notes.size--;
    say(log, bracket);
}

static void say_printed(python_log *log, epicycle_value value) {
    const size_t size = epicycle_value_print(value, NULL, 0) + 1;
    char *text = malloc(size);
    if (text) epicycle_value_print(value, text, size);
    if (text) say_string(log, text);
    log->is_full |= !text;
    free(text);
}

static void say_value(python_log *log, epicycle_value value) {
    const epicycle_kind kind = epicycle_value_kind(value);
    switch (kind) {
    case EPICYCLE_ABSENT:
    case EPICYCLE_NIL: say(log, "null,"); return;
    case EPICYCLE_BOOLEAN: say(log, epicycle_value_integer(value) ? "true," : "false,"); return;
    case EPICYCLE_INTEGER: say_integer(log, epicycle_value_integer(value)); return;
    case EPICYCLE_REAL: say_real(log, epicycle_value_real(value)); return;
    case EPICYCLE_STRING: say_string(log, epicycle_value_string(value)); return;
    case EPICYCLE_OTHER: say_printed(log, value); return;
    default: say(log, kind == EPICYCLE_ARRAY ? "[" : "{");
    }
    for (int i = 0; i < epicycle_value_length(value) && !log->is_full; i++) {
        if (kind == EPICYCLE_RECORD) say_string(log, epicycle_value_label(value, i));
        if (kind == EPICYCLE_RECORD) close_with(log, ":");
        say_value(log, epicycle_value_item(value, i));
    }
    close_with(log, kind == EPICYCLE_ARRAY ? "]," : "},");
}

void epicycle_python_problem(void *log, const epicycle_problem *problem) {
    say(log, "[\"problem\",");
    say_integer(log, epicycle_problem_status(problem));
    say_string(log, epicycle_problem_text(problem));
    close_with(log, "],");
}

void epicycle_python_text(void *log, const char *text) {
    say(log, "[\"text\",");
    say_string(log, text);
    close_with(log, "],");
}

static void note_statistic(void *log, const char *actor, const char *name, double value) {
    say(log, "[\"statistic\",");
    say_string(log, actor);
    say_string(log, name);
    say_real(log, value);
    close_with(log, "],");
}

static void note_signal(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    python_log *log = user;
    log_sample sample = {tag.time, tag.microstep, epicycle_value_real(value), signal,
                         (int32_t)epicycle_value_kind(value)};
    if (sample.kind != EPICYCLE_REAL && !(fabs(sample.value) < 0x1p53)) {
        sample.kind = EPICYCLE_OTHER;
        say(log, "[\"value\",");
        say_integer(log, signal);
        say_value(log, value);
        close_with(log, "],");
    }
    add(log, &log->samples, &sample, sizeof sample);
}

void python_note_case(void *log, const char *name, const epicycle_model *model,
                      const epicycle_run *run, const epicycle_exploration *found) {
    if (!found) return;
    say(log, "[\"coverage\",");
    say_integer(log, epicycle_exploration_coverage(found));
    close_with(log, "],");
    for (int i = 0; i < epicycle_exploration_outcome_count(found); i++) {
        const epicycle_problem *error = epicycle_outcome_error(found, i);
        say(log, "[\"outcome\",");
        say_string(log, name);
        say_string(log, epicycle_outcome_paths(found, i));
        say_string(log, error ? epicycle_problem_text(error) : "");
        say(log, "[");
        for (int k = 0; epicycle_outcome_choice(found, i, k); k++)
            say_string(log, epicycle_outcome_choice(found, i, k));
        close_with(log, "],{");
        for (int k = 0; k < epicycle_model_signal_count(model); k++) {
            if (epicycle_value_kind(epicycle_outcome_value(found, i, k)) == EPICYCLE_ABSENT)
                continue;
            say_string(log, epicycle_model_signal_name(model, k));
            close_with(log, ":");
            say_value(log, epicycle_outcome_value(found, i, k));
        }
        close_with(log, "}],");
    }
}

void epicycle_python_listen(python_log *log, epicycle_run *run) {
    log->run = run;
    epicycle_run_on_signal(run, note_signal, log);
    epicycle_run_on_statistic(run, note_statistic, log);
    epicycle_run_on_text(run, epicycle_python_text, log);
    epicycle_run_on_problem(run, epicycle_python_problem, log);
}

void epicycle_python_release(python_log *log) {
    free(log->samples.bytes);
    free(log->notes.bytes);
    *log = (python_log){0};
}
