/* What pictures are made from: a summary of a run, whose size does not depend on the run's length.
 */
#ifndef EPI_OUTPUT_RECORDING_H
#define EPI_OUTPUT_RECORDING_H

#include "output/recorder.h"
#include "output/recording/sink.h"
#include "output/recording/trace.h"

enum { EPI_BRIEF = 48 };

/* One value of a track. Whatever is not a number has a text. */
typedef struct {
    double number;
    char text[EPI_BRIEF];
} epi_datum;

/* A signal, one element of a signal of arrays, or the state of a machine. */
typedef struct {
    int index;
    const char *name;   /* anywhere; NULL if it is hidden */
    const char *legend; /* within its panel, or NULL */
    epi_trace trace;
    epi_histogram *histogram;
    int64_t samples;
    bool holds;                /* its samples are joined: it was present at some microstep 0 */
    bool flows;                /* it has a value between them too */
    bool is_dense;             /* it is recorded at every tag at which it is present */
    bool is_wire;              /* only the diagram shows it */
    bool is_boolean, has_text; /* the latter is known only within instants */
    epi_tag tag;
    epi_datum latest;
    int64_t instant; /* the last one in which it changed, counted from 1 */
} epi_track;

typedef EPI_VECTOR(epi_track *) epi_tracks;

typedef struct {
    const epi_sink *sink; /* NULL if it is hidden */
    const char *heading;
    bool is_continuous, is_sampled, is_wire;
    epi_tracks tracks;
    epi_smooth smooth; /* its latest token; the order is 0 if that was plain */
} epi_recorded;

typedef struct {
    const epi_node *node;
    epi_track *track; /* of indices in `states` */
    EPI_VECTOR(const epi_node *) states;
} epi_recorded_machine;

typedef struct {
    const epi_track *track;
    int64_t microstep; /* -1 for the value with which a track came to the instant */
    epi_datum value;
    bool is_absent;
    bool lasts;                 /* until the next change, and not for one microstep */
    const epi_node *transition; /* by which a machine came to it, or NULL */
} epi_change;

/* A time at which something happened after microstep 0. */
typedef struct {
    double time;
    int first, count; /* in `changes` */
    int wires;        /* of those, the changes that only the diagram shows */
    bool lacks_wires; /* there was no room for them all */
} epi_instant;

typedef struct {
    epi_ctx *cx;
    const epi_run *run;
    EPI_VECTOR(const epi_sink *) sinks;
    epi_recorded *signals; /* the hidden ones too */
    EPI_VECTOR(epi_recorded_machine *) machines;
    epi_table machine_of_node;
    epi_tracks tracks;
    bool is_untimed;                  /* time never advances, so samples are numbered */
    double period;                    /* of an SR or SDF director at the top, or 0 */
    double start, end;                /* the finite times that it covers */
    EPI_VECTOR(epi_instant) instants; /* the first ones */
    EPI_VECTOR(epi_change) changes;
    bool is_keeping;      /* the instant in progress is the last of them */
    bool is_cut;          /* the last of them is incomplete */
    bool has_long_arrays; /* of which only the first elements are kept */
    int wire_changes;
    int64_t instants_seen, serial; /* the latter counts also those that only wires have */
    epi_time latest_instant;
    epi_tag reached; /* the latest tag of any token */
} epi_recording;

/* Hooks for a format whose state begins with an epi_recording. */
void epi_recording_begin(epi_recorder *r);
void epi_recording_record(epi_recorder *r, int signal, epi_tag tag, epi_value value);
void epi_recording_mode(epi_recorder *r, const epi_mode_change *change);
/* Once the run is over. */
void epi_recording_end(epi_recorder *r);

/* Notes what a track is about to take, if that belongs in an instant. `text` is NULL for a number.
 */
void epi_instants_note(epi_recording *recording, epi_track *track, epi_tag tag, double number,
                       const char *text, const epi_node *transition);
/* Notes the signals that have become absent within the latest instant. */
void epi_instants_close(epi_recording *recording);
bool epi_instants_are_full(const epi_recording *recording);

#endif
