/* SIGINT and SIGTERM. A run stops at its next tag, so that its outputs can be completed. */
#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static epicycle_run *_Atomic target;
static atomic_long first_asked;

/* Signals that come together are one request; one that comes later means "now". */
static void on_signal(int number) {
    epicycle_run *run = target;
    const long now = (long)time(NULL);
    if (!first_asked) first_asked = now;
    if (!run || now - first_asked > 1) _exit(EPICYCLE_INTERRUPTED);
    epicycle_run_interrupt(run);
}

void cli_catch_interrupts(epicycle_run *run) {
    target = run;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
