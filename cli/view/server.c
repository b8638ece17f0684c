/* HTTP by libmicrohttpd, which is loaded only now, so that other commands do not wait for it. It
 * runs on this thread, which leaves the process free to fork. */
#include "cli/view/view.h"

#ifdef HAVE_MICROHTTPD

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LIBRARY "libmicrohttpd.so.12"

/* clang-format off */
#define FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(get_daemon_info) X(run_wait) X(lookup_connection_value) \
    X(get_connection_values) X(create_response_from_buffer) X(create_response_from_fd) \
    X(add_response_header) X(queue_response) X(destroy_response)
/* clang-format on */

enum { MOST_CONNECTIONS = 64, IDLE_SECONDS = 30 };

struct view_server {
#define DECLARE(name) __typeof__(MHD_##name) *(name);
    FUNCTIONS(DECLARE)
    struct MHD_Daemon *daemon;
    view_site *site;
};

static bool load_library(view_server *server) {
    void *library = dlopen(LIBRARY, RTLD_NOW), *symbol;
#define LOAD(name)                                                                                 \
    if (!library || !(symbol = dlsym(library, "MHD_" #name))) return false;                        \
    memcpy(&server->name, &symbol, sizeof symbol);
    FUNCTIONS(LOAD)
    return true;
}

static enum MHD_Result add_argument(void *user, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    view_request *r = user;
    r->arguments = cli_resize(r->arguments, (size_t)r->argument_count + 1, sizeof *r->arguments);
    r->arguments[r->argument_count][0] = name;
    r->arguments[r->argument_count++][1] = value ? value : "";
    return MHD_YES;
}

static struct MHD_Response *response_of(const view_server *s, const view_reply *reply) {
    struct stat file;
    const int descriptor =
        reply->file && stat(reply->file, &file) == 0 ? open(reply->file, O_RDONLY) : -1;
    if (descriptor >= 0) return s->create_response_from_fd((size_t)file.st_size, descriptor);
    return s->create_response_from_buffer(strlen(reply->text), (void *)reply->text,
                                          MHD_RESPMEM_MUST_COPY);
}

/* The signature is the library's. A body is never needed, and so is never read. */
static enum MHD_Result answer(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **context) {
    const view_server *s = user;
    view_request request = {
        method, path, s->lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
        s->lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"),
        s->lookup_connection_value(connection, MHD_HEADER_KIND, "Sec-Fetch-Site")};
    s->get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &request);
    view_reply reply;
    view_route(s->site, view_server_port(s), &request, &reply);
    free(request.arguments);

    struct MHD_Response *response = response_of(s, &reply);
    if (!response) return MHD_NO;
    s->add_response_header(response, "Content-Type", reply.type);
    s->add_response_header(response, "Cache-Control", "no-store");
    s->add_response_header(response, "Referrer-Policy", "same-origin");
    s->add_response_header(response, "X-Content-Type-Options", "nosniff");
    s->add_response_header(response, "Content-Security-Policy", "frame-ancestors 'self'");
    const enum MHD_Result result = s->queue_response(connection, reply.status, response);
    s->destroy_response(response);
    return result;
}

epicycle_status view_server_open(view_server **server, int port, view_site *site) {
    view_server *s = *server = cli_need(calloc(1, sizeof *s));
    if (!load_library(s)) {
        cli_error("view needs " LIBRARY ", release 0.9.73 or later; install it, or use "
                  "'epicycle run -o FILE.html'");
        return EPICYCLE_UNSUPPORTED;
    }
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    s->site = site;
    s->daemon =
        s->start_daemon(MHD_NO_FLAG, (uint16_t)port, NULL, NULL, answer, s, MHD_OPTION_SOCK_ADDR,
                        &address, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (s->daemon) return EPICYCLE_OK;
    return cli_error("cannot listen on port %d: %s; choose another with --port", port,
                     strerror(errno));
}

void view_server_close(view_server *server) {
    if (server && server->daemon) server->stop_daemon(server->daemon);
    free(server);
}

int view_server_port(const view_server *server) {
    return server->get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void view_server_answer(view_server *server, int milliseconds) {
    server->run_wait(server->daemon, milliseconds);
}

#else

epicycle_status view_server_open(view_server **server, int port, view_site *site) {
    cli_error("this build has no view, as libmicrohttpd was not found; install libmicrohttpd-dev "
              "and build again, or use 'epicycle run -o FILE.html'");
    return EPICYCLE_UNSUPPORTED;
}

void view_server_close(view_server *server) {}
int view_server_port(const view_server *server) { return 0; }
void view_server_answer(view_server *server, int milliseconds) {}

#endif
