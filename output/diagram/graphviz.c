/* Layout by Graphviz's `dot`, run as a child process. It is given only sizes, and no model's text.
 */
#include "output/diagram/layout.h"

#include "kernel/base/wall_clock.h"
#include "kernel/value/decimal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const double PER_INCH = 72, PATIENCE = 5; /* seconds */

static void close_file(void *file) { fclose(file); }

static FILE *scratch_file(epi_ctx *cx) {
    FILE *file = tmpfile();
    if (file) epi_defer(cx, close_file, file);
    return file;
}

/* Fields of a record, which tell dot the order of the pins. */
static void write_side(FILE *file, const epi_sheet_box *box, bool is_output) {
    const char *separator = "";
    for (int i = 0; i < box->pins.count; i++) {
        if (box->pins.items[i].is_output != is_output) continue;
        fprintf(file, "%s<p%d>", separator, i);
        separator = "|";
    }
}

static void write_end(FILE *file, epi_net_end end, const char *after) {
    fprintf(file, "%d", end.box);
    if (end.pin >= 0) fprintf(file, ":p%d", end.pin);
    fputs(after, file);
}

static bool write_graph(FILE *file, const epi_sheet *sheet, const epi_layout_edges *links) {
    fprintf(file,
            "digraph { rankdir=LR; splines=false; nslimit=20; ranksep=%f; nodesep=%f;\n"
            "node [shape=record, fixedsize=true, fontsize=1, margin=0];\n",
            EPI_COLUMN_GAP / PER_INCH, EPI_ROW_GAP / PER_INCH);
    for (int i = 0; i < sheet->boxes.count; i++) {
        const epi_sheet_box *box = &sheet->boxes.items[i];
        fprintf(file, "%d [width=%f, height=%f, label=\"{{", i, box->width / PER_INCH,
                box->height / PER_INCH);
        write_side(file, box, false);
        fputs("}|{", file);
        write_side(file, box, true);
        fputs("}}\"];\n", file);
    }
    for (int i = 0; i < links->count; i++) {
        write_end(file, links->items[i].from, " -> ");
        write_end(file, links->items[i].to, ";\n");
    }
    fputs("}\n", file);
    return fflush(file) == 0 && fseek(file, 0, SEEK_SET) == 0;
}

static bool succeeds_in_time(pid_t child) {
    const double deadline = epi_wall_seconds() + PATIENCE;
    int outcome = 0;
    while (epi_wall_seconds() < deadline) {
        const pid_t ended = waitpid(child, &outcome, WNOHANG);
        if (ended) return ended == child && WIFEXITED(outcome) && WEXITSTATUS(outcome) == 0;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
    return false;
}

static bool run_dot(FILE *input, FILE *output) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions)) return false;
    pid_t child;
    const bool started =
        !posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO) &&
        !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) &&
        !posix_spawnp(&child, "dot", &actions, NULL, (char *[]){"dot", "-Tplain", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return started && succeeds_in_time(child) && fseek(output, 0, SEEK_SET) == 0;
}

/* A node's line begins "node NAME X Y", in inches upward. */
static bool read_places(FILE *file, epi_sheet *sheet) {
    int placed = 0;
    for (char line[256], *rest; fgets(line, sizeof line, file);) {
        if (strncmp(line, "node ", strlen("node ")) != 0) continue;
        if (strtol(line + strlen("node "), &rest, 10) != placed || placed == sheet->boxes.count)
            return false;
        const char *end;
        const double x = epi_strtod(rest + 1, &end), y = epi_strtod(end + 1, NULL);
        if (!isfinite(x + y)) return false;
        epi_box_centre_at(&sheet->boxes.items[placed++], (epi_point){x * PER_INCH, -y * PER_INCH});
    }
    return placed == sheet->boxes.count;
}

bool epi_lay_out_by_graphviz(epi_ctx *cx, epi_sheet *sheet, const epi_layout_edges *links) {
    FILE *input = scratch_file(cx), *output = scratch_file(cx);
    return input && output && write_graph(input, sheet, links) && run_dot(input, output) &&
           read_places(output, sheet);
}
