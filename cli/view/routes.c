/* What the server answers, and to whom. */
#include "cli/view/view.h"

#include <string.h>

enum { OK = 200, BAD_REQUEST = 400, FORBIDDEN = 403, NOT_FOUND = 404 };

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

static void tell_state(const view_job *job, view_reply *reply) {
    *reply = (view_reply){OK, "application/json", reply->buffer};
    snprintf(
        reply->buffer, sizeof reply->buffer,
        "{\"edited\":%d,\"running\":%s,\"runs\":%d,\"reports\":%d,\"status\":%d,\"seconds\":%.3f}",
        job->edit_count, job->child ? "true" : "false", job->runs, job->reports, job->status,
        job->child ? cli_seconds() - job->began : job->seconds);
}

static void rerun(view_job *job, const view_request *request, view_reply *reply) {
    view_job_forget_edits(job);
    for (int i = 0; i < request->argument_count; i++) {
        if (view_job_edit(job, request->arguments[i][0], request->arguments[i][1])) continue;
        view_job_forget_edits(job);
        *reply = (view_reply){BAD_REQUEST, PLAIN, "A run takes only set, solver and stop-time.\n"};
        return;
    }
    view_job_start(job);
    tell_state(job, reply);
}

static void get(const view_job *job, const char *path, view_reply *reply) {
    if (is(path, "/")) *reply = (view_reply){OK, HTML, (const char *)view_page};
    if (is(path, "/view.js"))
        *reply = (view_reply){OK, "text/javascript", (const char *)view_script};
    if (is(path, "/view.css")) *reply = (view_reply){OK, "text/css", (const char *)view_style};
    if (is(path, "/report")) *reply = (view_reply){OK, HTML, "", job->report};
    if (is(path, "/messages")) *reply = (view_reply){OK, PLAIN, "", job->messages};
    if (is(path, "/state")) tell_state(job, reply);
}

void view_route(view_job *job, int port, const view_request *request, view_reply *reply) {
    *reply = (view_reply){NOT_FOUND, PLAIN, "There is no such page.\n"};
    const char *path = after_secret(request->path, job->secret);
    if (!path || !is_trusted(request, port)) {
        *reply =
            (view_reply){FORBIDDEN, PLAIN, "Only the address that epicycle printed is served.\n"};
    } else if (is(request->method, "GET") || is(request->method, "HEAD")) {
        get(job, path, reply);
    } else if (is(request->method, "POST") && is(path, "/run")) {
        rerun(job, request, reply);
    } else if (is(request->method, "POST") && is(path, "/cancel")) {
        view_job_cancel(job);
        tell_state(job, reply);
    }
}
