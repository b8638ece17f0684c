/* SIGINT, SIGTERM and SIGHUP. A run stops at its next tag, so that its outputs can be completed. */
#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static epicycle_run *_Atomic target;
static epicycle_sweep *_Atomic target_sweep;
static epicycle_analysis *_Atomic target_analysis;
static const epicycle_model *_Atomic guarded;
static _Atomic pid_t owner; /* of its files, which a forked child must leave alone */
static atomic_long first_asked;

static void discard_files(void) {
    const epicycle_model *model = guarded;
    if (model && owner == getpid()) epicycle_model_discard_files(model);
}

static void on_death(int number) {
    discard_files();
    raise(number);
}

/* An FMU's code may also crash, or call exit. */
void cli_guard_files(const epicycle_model *model) {
    static const int deadly[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    if (!model) discard_files();
    guarded = model;
    owner = getpid();
    if (!model) return;
    atexit(discard_files);
    const struct sigaction action = {.sa_handler = on_death, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof deadly / sizeof *deadly; i++) {
        struct sigaction before;
        if (sigaction(deadly[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(deadly[i], &action, NULL);
    }
}

/* Signals that come together are one request; one that comes later means "now". */
static void on_signal(int number) {
    epicycle_run *run = target;
    epicycle_sweep *sweep = target_sweep;
    epicycle_analysis *analysis = target_analysis;
    const long now = (long)time(NULL);
    if (!first_asked) first_asked = now;
    if ((!run && !sweep && !analysis) || now - first_asked > 1) {
        discard_files();
        _exit(EPICYCLE_INTERRUPTED);
    }
    if (run) epicycle_run_interrupt(run);
    if (sweep) epicycle_sweep_interrupt(sweep);
    if (analysis) epicycle_analysis_interrupt(analysis);
}

void cli_catch_interrupts(epicycle_run *run) {
    target = run;
    target_sweep = NULL;
    target_analysis = NULL;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup it stays ignored. */
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void cli_catch_sweep_interrupts(epicycle_sweep *sweep) { target_sweep = sweep; }
void cli_catch_analysis_interrupts(epicycle_analysis *analysis) { target_analysis = analysis; }
