/* What the server answers, and to whom. */
#include "cli/view/view.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK = 200, BAD_REQUEST = 400, FORBIDDEN = 403, NOT_FOUND = 404, UNAVAILABLE = 503 };

extern const unsigned char view_page[], view_script[], view_style[];

static const char PLAIN[] = "text/plain; charset=utf-8", HTML[] = "text/html; charset=utf-8";

static bool is(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }

static bool names_us(const char *text, const char *scheme, int port) {
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        char name[64];
        snprintf(name, sizeof name, port == 80 ? "%s%s" : "%s%s:%d", scheme, hosts[i], port);
        if (is(text, name)) return true;
    }
    return false;
}

/* The host defeats DNS rebinding, and the other two any page but our own. */
static bool is_trusted(const view_request *r, int port) {
    return names_us(r->host, "", port) && (!r->origin || names_us(r->origin, "http://", port)) &&
           (!r->fetch_site || is(r->fetch_site, "same-origin") || is(r->fetch_site, "none"));
}

/* What follows "/SECRET" in a path, or NULL. The time taken tells nothing of the secret. */
static const char *after_secret(const char *path, const char *secret) {
    const size_t length = strlen(secret);
    if (strlen(path) < length + 2) return NULL;
    int difference = 0;
    for (size_t i = 0; i < length; i++) difference |= path[1 + i] ^ secret[i];
    return difference ? NULL : path + 1 + length;
}

static void tell_state(const view_site *site, const view_job *job, view_reply *reply) {
    const bool has_report =
        access(view_job_file(site, job, "report.html", reply->buffer), F_OK) == 0;
    const bool has_parameters =
        access(view_job_file(site, job, "parameters", reply->buffer), F_OK) == 0;
    *reply = (view_reply){OK, "application/json", reply->buffer};
    snprintf(reply->buffer, sizeof reply->buffer,
             "{\"id\":%d,\"running\":%d,\"status\":%d,\"seconds\":%.3f,\"progress\":%.4g,"
             "\"stale\":%d,\"hasReport\":%d,\"hasParameters\":%d}",
             job->id, job->child != 0, job->status,
             job->child ? cli_seconds() - job->began : job->seconds, view_job_progress(job),
             view_job_is_stale(job), has_report, has_parameters);
}

static void list_solvers(view_reply *reply) {
    *reply = (view_reply){OK, PLAIN, reply->buffer};
    for (int i = 0; epicycle_solver_name(i); i++) {
        const size_t used = strlen(reply->buffer);
        snprintf(reply->buffer + used, sizeof reply->buffer - used, "%s\n",
                 epicycle_solver_name(i));
    }
}

static void start(view_site *site, const view_request *request, view_reply *reply) {
    char **options = cli_need(calloc((size_t)request->argument_count + 1, sizeof *options));
    int count = 0;
    for (; count < request->argument_count; count++) {
        const char *option = request->arguments[count][0], *value = request->arguments[count][1];
        if (!is(option, "set") && !is(option, "solver") && !is(option, "stop-time")) break;
        const size_t size = strlen(option) + strlen(value) + sizeof "--=";
        snprintf(options[count] = cli_resize(NULL, size, 1), size, "--%s=%s", option, value);
    }
    const view_job *job = count == request->argument_count ? view_job_start(site, options) : NULL;
    if (job)
        tell_state(site, job, reply);
    else if (count < request->argument_count)
        *reply = (view_reply){BAD_REQUEST, PLAIN, "A run takes only set, solver and stop-time.\n"};
    else
        *reply = (view_reply){UNAVAILABLE, PLAIN, "No process can be started.\n"};
    while (count) free(options[--count]);
    free(options);
}

/* "/ID/WHAT" */
static void serve_job(view_site *site, bool posts, const char *path, view_reply *reply) {
    char *what;
    view_job *job = view_job_find(site, (int)strtol(path + 1, &what, 10));
    if (!job) return;
    if (posts && is(what, "/cancel")) view_job_cancel(job);
    if (is(what, posts ? "/cancel" : "/state")) tell_state(site, job, reply);
    if (posts && is(what, "/drop")) {
        view_job_drop(site, job);
        *reply = (view_reply){OK, PLAIN, ""};
    }
    if (!posts && (is(what, "/report.html") || is(what, "/messages") || is(what, "/parameters"))) {
        *reply = (view_reply){OK, is(what, "/report.html") ? HTML : PLAIN, ""};
        reply->file = view_job_file(site, job, what + 1, reply->buffer);
    }
}

void view_route(view_site *site, int port, const view_request *request, view_reply *reply) {
    *reply = (view_reply){NOT_FOUND, PLAIN, "There is no such page.\n"};
    const char *path = after_secret(request->path, site->secret);
    const bool gets = is(request->method, "GET") || is(request->method, "HEAD");
    const bool posts = is(request->method, "POST");
    if (!path || !is_trusted(request, port))
        *reply =
            (view_reply){FORBIDDEN, PLAIN, "Only the address that epicycle printed is served.\n"};
    else if (gets && is(path, "/"))
        *reply = (view_reply){OK, HTML, (const char *)view_page};
    else if (gets && is(path, "/view.js"))
        *reply = (view_reply){OK, "text/javascript", (const char *)view_script};
    else if (gets && is(path, "/view.css"))
        *reply = (view_reply){OK, "text/css", (const char *)view_style};
    else if (gets && is(path, "/solvers"))
        list_solvers(reply);
    else if (posts && is(path, "/run"))
        start(site, request, reply);
    else if (gets || posts)
        serve_job(site, posts, path, reply);
}
