/* Long calls that Ctrl-C interrupts. Python's own handler only sets a flag, which it looks at when
 * the call has returned; so for that time another stands in front of it. */
#include "log.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    python_log *log;
    python_call call;
    void *object;
} target;

/* Only the main thread writes these. */
static const target *_Atomic current;
static struct sigaction pythons;
static atomic_int handlers; /* that are running, on any thread */

static void on_signal(int number, siginfo_t *info, void *context) {
    handlers++;
    if (pythons.sa_flags & SA_SIGINFO)
        pythons.sa_sigaction(number, info, context);
    else
        pythons.sa_handler(number);
    const target *t = current;
    if (t) t->log->was_signalled = true;
    if (t && t->call <= PYTHON_STEP) epicycle_run_interrupt(t->object);
    if (t && (t->call == PYTHON_SWEEP || t->call == PYTHON_EXPLORE))
        epicycle_sweep_interrupt(t->object);
    if (t && t->call == PYTHON_ANALYSE) epicycle_analysis_interrupt(t->object);
    handlers--;
}

static epicycle_status carry_out(const target *t, double first, double second) {
    switch (t->call) {
    case PYTHON_UNTIL: return epicycle_run_until(t->object, first);
    case PYTHON_STEP: return epicycle_run_step(t->object, (int64_t)first);
    case PYTHON_SWEEP: return epicycle_sweep_run(t->object);
    case PYTHON_EXPLORE:
        return epicycle_sweep_explore(t->object, (int64_t)first, (size_t)second, python_note_case,
                                      t->log);
    default: return epicycle_analysis_run(t->object);
    }
}

epicycle_status epicycle_python_call(python_log *log, python_call call, void *object, double first,
                                     double second, bool is_main) {
    const target t = {log, call, object};
    log->was_signalled = false;
    if (!is_main || sigaction(SIGINT, NULL, &pythons) != 0 || pythons.sa_handler == SIG_DFL ||
        pythons.sa_handler == SIG_IGN)
        return carry_out(&t, first, second);
    struct sigaction own = pythons;
    own.sa_sigaction = on_signal;
    own.sa_flags |= SA_SIGINFO | SA_RESTART;
    current = &t;
    sigaction(SIGINT, &own, NULL);
    const epicycle_status status = carry_out(&t, first, second);
    sigaction(SIGINT, &pythons, NULL);
    current = NULL;
    while (handlers) continue;
    return status;
}

static int set_up(const python_log *log, const double *settings, const char *texts) {
    epicycle_status status =
        log->used_seed ? epicycle_run_set_seed(log->run, log->seed) : EPICYCLE_OK;
    for (; !status && *settings >= 0; settings += 2)
        status = epicycle_run_set(log->run, (epicycle_setting)settings[0], settings[1]);
    while (!status && *texts) {
        const char *expression = strchr(texts, '\0') + 1;
        if (!epicycle_run_try_parameter(log->run, texts, expression)) return -1;
        texts = strchr(expression, '\0') + 1;
    }
    return (int)status;
}

int epicycle_python_run(python_log *log, const epicycle_model *model, const double *settings,
                        const char *texts, bool is_main) {
    epicycle_run *run = epicycle_run_new(model);
    log->is_full = !run;
    if (!run) return EPICYCLE_RUN_FAILED;
    epicycle_python_listen(log, run);
    int status = set_up(log, settings, texts);
    if (!status) {
        status = (int)epicycle_python_call(log, PYTHON_UNTIL, run, INFINITY, 0, is_main);
        const epicycle_status finished = epicycle_run_finish(run);
        if (!status) status = (int)finished;
    }
    python_count(log);
    epicycle_run_free(run);
    log->run = NULL;
    return status;
}
