/* The parts of `epicycle view`. */
#ifndef EPICYCLE_VIEW_H
#define EPICYCLE_VIEW_H

#include "cli/cli.h"

#include <limits.h>
#include <sys/types.h>

/* job.c: each run is a child process, so that it can be ended whatever it is doing */

enum { VIEW_SECRET_BYTES = 16 };

typedef struct {
    const cli_line *line;
    char secret[2 * VIEW_SECRET_BYTES + 1]; /* the first part of every path */
    char **edits;                           /* from the page: options such as "--set=e=0.5" */
    int edit_count;
    char folder[PATH_MAX - 32];
    char report[PATH_MAX], draft[PATH_MAX], messages[PATH_MAX];
    pid_t child; /* 0 if none is running */
    double began, cancelled_at;
    int runs, reports; /* that have ended; that have been written */
    int status;        /* of the last that ended */
    double seconds;
} view_job;

epicycle_status view_job_open(view_job *job, const cli_line *line);
void view_job_close(view_job *job);
void view_job_forget_edits(view_job *job);
/* Returns false, and does nothing, unless the page may give that option. */
bool view_job_edit(view_job *job, const char *option, const char *value);
/* Abandons any run in progress. */
void view_job_start(view_job *job);
/* The run stops where it is, and reports what it has. */
void view_job_cancel(view_job *job);
/* Notices the end of a run. */
void view_job_poll(view_job *job);

/* routes.c */

/* A header that was not sent is NULL. */
typedef struct {
    const char *method, *path, *host, *origin, *fetch_site;
    int argument_count;
    const char *(*arguments)[2]; /* of the query: names and values */
} view_request;

typedef struct {
    unsigned status;
    const char *type;
    const char *text, *file; /* the body is the file, if there is one and it exists */
    char buffer[160];
} view_reply;

void view_route(view_job *job, int port, const view_request *request, view_reply *reply);

/* server.c */

typedef struct view_server view_server;

epicycle_status view_server_open(view_server **server, int port, view_job *job);
void view_server_close(view_server *server);
int view_server_port(const view_server *server);
/* Answers what has arrived, waiting at most that long for something to. */
void view_server_answer(view_server *server, int milliseconds);

#endif
