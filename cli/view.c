/* epicycle view: the report, served on loopback and kept up to date. */
#include "cli/view/view.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 40, HIGHEST_PORT = 65535 };

static volatile sig_atomic_t stopping;

static void stop(int number) { stopping = 1; }

static void serve(view_server *server, view_site *site) {
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    signal(SIGHUP, stop);
    printf("Serving http://127.0.0.1:%d/%s/ (Ctrl-C stops)\n", view_server_port(server),
           site->secret);
    fflush(stdout);
    for (; !stopping; view_site_poll(site)) view_server_answer(server, TICK_MILLISECONDS);
}

static epicycle_status view(const cli_line *line) {
    const char *text = cli_get(line, "port");
    const unsigned long long port = text ? strtoull(text, NULL, 10) : 0;
    if (port > HIGHEST_PORT) return cli_error("--port needs a number up to %d", HIGHEST_PORT);
    if (access(line->operand, R_OK) != 0) return cli_error("cannot read %s", line->operand);
    view_site site;
    epicycle_status status = view_site_open(&site, line);
    if (status) return status;
    view_server *server = NULL;
    status = view_server_open(&server, (int)port, &site);
    if (!status) serve(server, &site);
    view_server_close(server);
    view_site_close(&site);
    return status;
}

static const cli_option options[] = {
    {"port", CLI_WHOLE, "N", "Listen on this port of 127.0.0.1 (default: any that is free)."},
    {0},
};

const cli_command cli_view_command = {
    .name = "view",
    .operand = "MODEL.xml",
    .summary = "change and rerun a model in the browser",
    .description =
        "Serves the model's report on this machine only. Changing a parameter, the "
        "solver or the stop time in the page, or saving a file that it reads, runs it again.",
    .tables = {options, cli_model_options, cli_run_options, cli_class_options},
    .main = view,
};
