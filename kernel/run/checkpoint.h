/* The format of a checkpoint: a signature and a version, what the state belongs to, the state, and
 * a checksum. These unwind on failure. */
#ifndef EPI_KERNEL_RUN_CHECKPOINT_H
#define EPI_KERNEL_RUN_CHECKPOINT_H

#include "kernel/run/snapshot.h"

#define EPI_CHECKPOINT_SIGNATURE "Epicycle checkpoint\n"

/* `notes` is a struct of the caller's own, which is kept with the state. */
void epi_checkpoint_write(epi_run *run, void *notes, epi_shape shape, epi_text *bytes);
/* Of the format, which tells the shape of the notes; 0 if the bytes are too few. */
uint32_t epi_checkpoint_version(const char *bytes, size_t size);
/* Whether the run that was saved had settings.old_defaults. */
bool epi_checkpoint_is_old(epi_run *run, const char *name, const char *bytes, size_t size);
/* Makes a new run one of another model, with the same signals. */
void epi_run_remodel(epi_run *run, const epi_model *model);
/* Puts the state into a new run, and the settings that shaped it: it fails if the run has been
 * given others, except for the stop time, which is replaced. `name` is for messages. After a
 * failure the run can only be destroyed. */
void epi_checkpoint_read(epi_run *run, void *notes, epi_shape shape, const char *name,
                         const char *bytes, size_t size);

/* The time at which the run will end at the latest, in seconds. */
double epi_run_planned_stop(const epi_run *run);
/* Gives a restored run another stop time. One that had ended at the old one goes on. */
void epi_run_move_stop(epi_run *run, double stop_time);

#endif
