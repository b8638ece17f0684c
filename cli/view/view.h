/* The parts of `epicycle view`. */
#ifndef EPICYCLE_VIEW_H
#define EPICYCLE_VIEW_H

#include "cli/cli.h"

#include <limits.h>
#include <sys/types.h>

/* job.c: each run is a child process, so that it can be ended whatever it is doing */

enum { VIEW_SECRET_BYTES = 16, VIEW_MOST_JOBS = 32 };

/* One run, with the settings that a page asked for. Those never change, and nor does its result. */
typedef struct {
    int id;      /* from 1; 0 if the place is free */
    pid_t child; /* 0 once it has ended */
    double began, cancelled_at, asked_at;
    int status;
    double seconds;
    struct view_news *news; /* shared with the child */
} view_job;

typedef struct {
    const cli_line *line;
    char secret[2 * VIEW_SECRET_BYTES + 1]; /* the first part of every path */
    char folder[PATH_MAX - 64];
    view_job jobs[VIEW_MOST_JOBS];
    int last_id;
} view_site;

epicycle_status view_site_open(view_site *site, const cli_line *line);
void view_site_close(view_site *site);
/* Notices the runs that have ended. */
void view_site_poll(view_site *site);
/* `options` are words such as "--set=e=0.5", and end with NULL. NULL if no run can be started. */
view_job *view_job_start(view_site *site, char **options);
/* NULL if it is gone. */
view_job *view_job_find(view_site *site, int id);
/* Ends the run at once, and removes its files. */
void view_job_drop(const view_site *site, view_job *job);
/* The run stops where it is, and reports what it has. */
void view_job_cancel(view_job *job);
/* Of "report.html", "messages" or "parameters". The last has the name, the text and the description
 * of each as the file has it, each ended by a NUL; it is missing if the file cannot be read. */
const char *view_job_file(const view_site *site, const view_job *job, const char *kind,
                          char path[PATH_MAX]);
double view_job_progress(const view_job *job);
/* Whether a file that the run read has changed since. */
bool view_job_is_stale(const view_job *job);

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
    char buffer[PATH_MAX];
} view_reply;

void view_route(view_site *site, int port, const view_request *request, view_reply *reply);

/* server.c */

typedef struct view_server view_server;

epicycle_status view_server_open(view_server **server, int port, view_site *site);
void view_server_close(view_server *server);
int view_server_port(const view_server *server);
/* Answers what has arrived, waiting at most that long for something to. */
void view_server_answer(view_server *server, int milliseconds);

#endif
