/* The run behind its handle. */
#ifndef EPI_API_RUN_H
#define EPI_API_RUN_H

#include "api/model.h"
#include "api/modes.h"
#include "output/recorder.h"

typedef struct {
    epi_value token;
    epi_value curve; /* the smooth token that it is the value of, or absent */
    epi_tag tag;
    epi_arena arena; /* holds its boxes, which the run's heap would drop */
} epi_latest;

/* Makes a token the latest of its signal. */
void epi_latest_set(epi_latest *latest, epi_ctx *cx, epi_tag tag, epi_value token);

/* How far an output had come when a checkpoint was made. */
typedef struct {
    int64_t length;
    uint64_t tail; /* a hash of its last bytes */
} epi_output_mark;

struct epicycle_run {
    const epicycle_model *model;
    epi_settings settings;
    epi_run *core; /* made when first needed, which fixes the settings */
    epi_reporter reporter;
    epicycle_status status; /* of the failure that stopped it */
    bool busy;              /* a call is in progress, so any other comes from a callback */
    bool finished;
    bool abandoned; /* nobody reads its outputs any more */
    atomic_bool interrupt;
    epi_latest *latest; /* by signal */
    EPI_VECTOR(epi_recorder *) recorders;
    int recorders_begun;
    epi_stays stays;
    /* Of the checkpoint that it was restored from: */
    bool is_restored;
    int64_t restored_iterations;
    EPI_VECTOR(epi_output_mark) marks;
    /* The claim on the file that it is to be saved in, if it has made one. */
    epi_output_file *checkpoint;
    epi_arena checkpoint_arena;
    epi_arena saved_bytes; /* its latest checkpoint in memory */
    /* Limits at which it stands still, unknown to the model. */
    struct {
        bool wanted, has_time, reached;
        epi_time time;
        int64_t iterations; /* or 0 */
    } pause;
    epi_names choices; /* to make in place of chance, in the run's fixed arena */
    int choices_made;
    struct {
        epicycle_signal_callback *signal;
        epicycle_mode_callback *mode;
        epicycle_statistic_callback *statistic;
        epicycle_text_callback *text;
        void *signal_user, *mode_user, *statistic_user, *text_user;
    } on;
};

/* Calls body(arg) with run->core made, unless the run has failed or finished, or is busy. */
epicycle_status epi_run_call(epicycle_run *run, void (*body)(void *arg), void *arg);
/* As epicycle_run_until, but it stops early if `goes_on` says so after an iteration. */
epicycle_status epi_run_while(epicycle_run *run, double time, bool (*goes_on)(void *user),
                              void *user);
/* Connects a new run->core to the callbacks and the outputs. Returns false if memory runs out. */
bool epi_run_attach(epicycle_run *run);
/* Readies the recorders that are new. */
void epi_run_begin_outputs(epicycle_run *run);
/* The observer's `choose`, whose user is the run. */
int epi_run_replay(void *user, const epi_node *chooser, const char *const *labels, int count);
/* Warns of choices that were given to a run that has ended without meeting them. */
void epi_run_check_choices(epicycle_run *run);
/* What an alternative is called in a list of choices: unlike its fellows, and without commas. */
const char *epi_choice_name(epi_ctx *cx, const char *const *labels, int index);
/* Once the run is set up: turns the limits in its settings into a pause, if that is wanted. */
void epi_run_plan_pause(epicycle_run *run);
/* Tunes a parameter before the start. Returns false if that is not as good as loading with it. */
bool epi_run_start_with(epi_run *run, const epi_param *param, epi_value value);
/* Notes the files that its parameters name now. */
void epi_run_note_files(epicycle_run *run);
/* If the run was restored: makes a table go on from its mark, or fails if it has rows and none. */
void epi_run_continue_output(const epicycle_run *run, const epi_recorder *r);

/* Whether what the run has recorded is worth an earlier result. */
static inline epi_ending epi_run_ending(const epicycle_run *run) {
    const bool stands_still =
        run->is_restored && run->core->counters.iterations == run->restored_iterations;
    return run->core->failed_at_start || stands_still ? EPI_WORTHLESS : EPI_WHOLE;
}

static inline epicycle_tag epi_public_tag(const epicycle_run *run, epi_tag tag) {
    return (epicycle_tag){epi_shown_seconds(tag.time, run->core->resolution), tag.microstep};
}

#endif
