/* Epicycle: loading and running models of hybrid systems. Custom actors are in epicycle/actor.h.
 *
 * Nothing here prints or exits. A `_new` function returns NULL only if memory runs out, and its
 * `_free` accepts NULL. Strings are UTF-8; those passed in are copied, and those returned last as
 * long as the object that gave them. One thread at a time may use an object, except that threads
 * may share any that they pass as const. Later releases add functions and enumerators, and change
 * none. */
#ifndef EPICYCLE_EPICYCLE_H
#define EPICYCLE_EPICYCLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EPICYCLE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epicycle_problem epicycle_problem;
typedef struct epicycle_registry epicycle_registry;
typedef struct epicycle_model epicycle_model;
typedef struct epicycle_run epicycle_run;
typedef struct epicycle_file epicycle_file;

/* These are also the program's exit codes. */
typedef enum {
    EPICYCLE_OK = 0,
    EPICYCLE_RUN_FAILED = 1,
    EPICYCLE_BAD_USAGE = 2, /* also: a file cannot be read or written */
    EPICYCLE_INVALID_MODEL = 3,
    EPICYCLE_UNSUPPORTED = 4,
    EPICYCLE_TEST_FAILED = 5,
    EPICYCLE_INTERRUPTED = 130
} epicycle_status;

/* A point in superdense time. */
typedef struct {
    double time;
    int64_t microstep;
} epicycle_tag;

/* Callbacks borrow their arguments for the call, and must return: no longjmp, no exception. */
typedef void epicycle_text_callback(void *user, const char *text);

/* Such as "1.2.0". */
EPICYCLE_API const char *epicycle_version(void);

/* Values */

/* A token. Copy it by assignment; a zeroed one is absent. Numbers and booleans last for ever, and
 * other kinds as long as the function that gave them says. */
typedef struct {
    uint64_t opaque[2];
} epicycle_value;

typedef enum {
    EPICYCLE_ABSENT,
    EPICYCLE_NIL,
    EPICYCLE_BOOLEAN,
    EPICYCLE_INTEGER,
    EPICYCLE_REAL,
    EPICYCLE_STRING,
    EPICYCLE_ARRAY,
    EPICYCLE_RECORD,
    EPICYCLE_OTHER /* read it with epicycle_value_print */
} epicycle_kind;

EPICYCLE_API epicycle_value epicycle_boolean(bool truth);
/* An int if it fits 32 bits, else a long. */
EPICYCLE_API epicycle_value epicycle_integer(int64_t number);
EPICYCLE_API epicycle_value epicycle_real(double number);

EPICYCLE_API epicycle_kind epicycle_value_kind(epicycle_value value);
/* A real, an integer or a boolean (0 or 1) as a number; anything else gives NaN. */
EPICYCLE_API double epicycle_value_real(epicycle_value value);
/* An integer or a boolean exactly; anything else gives 0. */
EPICYCLE_API int64_t epicycle_value_integer(epicycle_value value);
/* NULL unless it is a string. */
EPICYCLE_API const char *epicycle_value_string(epicycle_value value);
/* The elements of an array or the fields of a record. Out of range: absent, and NULL. */
EPICYCLE_API int epicycle_value_length(epicycle_value value);
EPICYCLE_API epicycle_value epicycle_value_item(epicycle_value value, int index);
EPICYCLE_API const char *epicycle_value_label(epicycle_value value, int index);
/* As the expression language prints it. Fills the buffer and returns a length as snprintf does. */
EPICYCLE_API size_t epicycle_value_print(epicycle_value value, char *buffer, size_t size);

/* Problems: errors and warnings. A function that fails also gives its error to the object's
 * problem callback, and leaves it for the object's `_error` function, until the next one. */

typedef void epicycle_problem_callback(void *user, const epicycle_problem *problem);

/* EPICYCLE_OK for a warning. */
EPICYCLE_API epicycle_status epicycle_problem_status(const epicycle_problem *problem);
EPICYCLE_API const char *epicycle_problem_message(const epicycle_problem *problem);
/* Where it lies, or "", 0 and "". The element is a dotted path from the top level. */
EPICYCLE_API const char *epicycle_problem_file(const epicycle_problem *problem);
EPICYCLE_API int epicycle_problem_line(const epicycle_problem *problem);
EPICYCLE_API const char *epicycle_problem_element(const epicycle_problem *problem);
/* The time is NaN unless the model was running. */
EPICYCLE_API epicycle_tag epicycle_problem_tag(const epicycle_problem *problem);
/* All of it: "file:line: error: Element: message". */
EPICYCLE_API const char *epicycle_problem_text(const epicycle_problem *problem);

/* A registry: the classes that models may name. It starts with the built-in ones. */

EPICYCLE_API epicycle_registry *epicycle_registry_new(void);
EPICYCLE_API void epicycle_registry_free(epicycle_registry *registry);
/* NULL if nothing has failed. */
EPICYCLE_API const epicycle_problem *epicycle_registry_error(const epicycle_registry *registry);
/* Adds a folder of MoML classes to the class path. */
EPICYCLE_API epicycle_status epicycle_registry_add_folder(epicycle_registry *registry,
                                                          const char *folder);
/* Loads a shared library, which runs with the caller's rights, and lets it add actor types. */
EPICYCLE_API epicycle_status epicycle_registry_load_plugin(epicycle_registry *registry,
                                                           const char *path);
/* From now on, refuses plugins, and native code that comes with a model. */
EPICYCLE_API void epicycle_registry_forbid_native(epicycle_registry *registry);

typedef enum { EPICYCLE_PLAIN_TEXT, EPICYCLE_MARKDOWN } epicycle_markup;
/* Writes the actor reference: the entry of one class or, for NULL, an index of all (in Markdown,
 * all their entries). */
EPICYCLE_API epicycle_status epicycle_registry_describe(epicycle_registry *registry,
                                                        const char *name, epicycle_markup markup,
                                                        epicycle_text_callback *write, void *user);

/* A model: make it, set it up, load it once. From then on it never changes. */

/* The registry must outlive the model, and change no more. NULL means the built-in classes. */
EPICYCLE_API epicycle_model *epicycle_model_new(const epicycle_registry *registry);
EPICYCLE_API void epicycle_model_free(epicycle_model *model);
/* Removes the files that the model has unpacked from FMUs, as freeing it does. It is for the signal
 * handler of a program that is about to end, and is safe there. */
EPICYCLE_API void epicycle_model_discard_files(const epicycle_model *model);
EPICYCLE_API void epicycle_model_on_problem(epicycle_model *model,
                                            epicycle_problem_callback *callback, void *user);
/* Of the errors that one call found, the first. */
EPICYCLE_API const epicycle_problem *epicycle_model_error(const epicycle_model *model);

/* Before loading. Paths are dotted, from the top level; loading checks them. */

EPICYCLE_API epicycle_status epicycle_model_set_parameter(epicycle_model *model, const char *path,
                                                          const char *expression);
/* Lets each run give the parameter its own value, with epicycle_run_set_parameter. */
EPICYCLE_API epicycle_status epicycle_model_add_tunable(epicycle_model *model, const char *path);
/* Makes signals of the ports that match, '*' standing for any part of a name; if none does, of the
 * state machines that match. */
EPICYCLE_API epicycle_status epicycle_model_add_probe(epicycle_model *model, const char *path);
/* Opens an input port of the top level to epicycle_run_inject. */
EPICYCLE_API epicycle_status epicycle_model_add_input(epicycle_model *model, const char *port);
/* The same, but the input keeps each value until the next. It starts at its defaultValue, or 0. */
EPICYCLE_API epicycle_status epicycle_model_add_held_input(epicycle_model *model, const char *port);
/* The names that epicycle_model_set_solver takes, from index 0; NULL past the last. */
EPICYCLE_API const char *epicycle_solver_name(int index);
EPICYCLE_API epicycle_status epicycle_model_set_solver(epicycle_model *model, const char *name);
/* Whether a file that Ptolemy II saved gives its samples even where those are wrong. */
EPICYCLE_API void epicycle_model_set_as_ptolemy(epicycle_model *model, bool as_ptolemy);
/* Whether to report also what would fail only if it fired, such as an unconnected input. */
EPICYCLE_API void epicycle_model_set_lint(epicycle_model *model, bool lint);
/* Shapes the figures of its runs, sweeps and explorations, as the command's options of the same
 * names do: "x", "y" (once for each panel), "by", "x-range", "y-range", "log", "x-label",
 * "y-label", "title", "size" and "heat-map". */
EPICYCLE_API epicycle_status epicycle_model_set_figure(epicycle_model *model, const char *option,
                                                       const char *value);
/* Whether runs also follow the wires of the diagram and the ports that `_figure` properties name,
 * for an HTML output alone. */
EPICYCLE_API void epicycle_model_set_animated(epicycle_model *model, bool animated);

/* A file whose name ends in .fmu is an FMU, to be run alone. */
EPICYCLE_API epicycle_status epicycle_model_load_file(epicycle_model *model, const char *path);
/* Reads `xml` as if it stood at `path`, which may be NULL. */
EPICYCLE_API epicycle_status epicycle_model_load_string(epicycle_model *model, const char *xml,
                                                        const char *path);
/* Loads a file with its top-level ports open, and writes it as an FMU for Co-Simulation, of FMI
 * `version` 2 or 3. */
EPICYCLE_API epicycle_status epicycle_model_write_fmu(epicycle_model *model, const char *path,
                                                      const char *fmu_path, int version);

/* After loading */

/* With lint, the file of a class is checked as far as it can be alone, and then cannot be run. */
EPICYCLE_API bool epicycle_model_is_class(const epicycle_model *model);
EPICYCLE_API const char *epicycle_model_name(const epicycle_model *model);
/* These two answer also for a model that is invalid, as far as it was read; NULL past the last.
 * The name of a parameter of the top level, with its text and its description or NULL: */
EPICYCLE_API const char *epicycle_model_parameter(const epicycle_model *model, int index,
                                                  const char **text, const char **doc);
/* The path of a file that it is made from or reads. Some may repeat. */
EPICYCLE_API const char *epicycle_model_input_file(const epicycle_model *model, int index);
/* The name of an input port of the top level that has not been opened; NULL past the last. */
EPICYCLE_API const char *epicycle_model_input_port(const epicycle_model *model, int index);
/* Signals are what runs record, numbered from 0: each channel of a plotter, display or probe. */
EPICYCLE_API int epicycle_model_signal_count(const epicycle_model *model);
/* Such as "Plot.input[0]". NULL if there is no such signal. */
EPICYCLE_API const char *epicycle_model_signal_name(const epicycle_model *model, int signal);
/* NULL if the model gives none. */
EPICYCLE_API const char *epicycle_model_signal_legend(const epicycle_model *model, int signal);
/* By name, in which "[0]" may be left out, or by legend. -1 if there is none. */
EPICYCLE_API int epicycle_model_find_signal(const epicycle_model *model, const char *name);
/* Writes the model, with the parameters that were set, as plain MoML that Ptolemy II opens. */
EPICYCLE_API epicycle_status epicycle_model_export(epicycle_model *model,
                                                   epicycle_text_callback *write, void *user);

typedef enum { EPICYCLE_SVG, EPICYCLE_DOT } epicycle_drawing;
/* Writes the block and state diagrams, also of a model that was read but found invalid. This and an
 * HTML output may run Graphviz's `dot`, if it is on the path. */
EPICYCLE_API epicycle_status epicycle_model_draw(epicycle_model *model, epicycle_drawing kind,
                                                 epicycle_text_callback *write, void *user);

/* A run: all that changes while a model executes. The model must outlive it. */

EPICYCLE_API epicycle_run *epicycle_run_new(const epicycle_model *model);
/* Finishes the run if need be, calling no callback. */
EPICYCLE_API void epicycle_run_free(epicycle_run *run);
EPICYCLE_API const epicycle_problem *epicycle_run_error(const epicycle_run *run);
/* A run that goes on from the same tag, with no callbacks or outputs. NULL on failure. */
EPICYCLE_API epicycle_run *epicycle_run_clone(epicycle_run *run);

/* Settings, which come before parameters, outputs, events and advancing. */

typedef enum {
    EPICYCLE_STOP_TIME,
    EPICYCLE_ITERATIONS, /* of the top level, at most */
    EPICYCLE_RELATIVE_TOLERANCE,
    EPICYCLE_ABSOLUTE_TOLERANCE,
    EPICYCLE_STEP_SIZE,       /* of a fixed-step solver */
    EPICYCLE_OUTPUT_INTERVAL, /* record continuous signals on this grid, and at events */
    EPICYCLE_MAX_MICROSTEPS,  /* at one instant */
    EPICYCLE_MAX_CHATTER,     /* events in a row that hardly advance time */
    EPICYCLE_ZENO_WINDOW,     /* accumulating events are reported this near their limit time */
    EPICYCLE_STOP_AT_ZENO,    /* this and those that follow are switches: 0 or 1 */
    EPICYCLE_REAL_TIME,       /* honour synchronizeToRealTime */
    EPICYCLE_WRITE_ANYWHERE,  /* the model may write files outside the working directory */
    EPICYCLE_PAUSE,   /* a stop time or a number of iterations that comes before the model's own end
                        leaves no trace in the run, which can be saved and go on as if unbroken */
    EPICYCLE_NO_FILES /* actors write none */
} epicycle_setting;

EPICYCLE_API epicycle_status epicycle_run_set(epicycle_run *run, epicycle_setting setting,
                                              double value);
EPICYCLE_API epicycle_status epicycle_run_set_seed(epicycle_run *run, uint64_t seed);

/* Results. Each callback replaces the last, and may be NULL. It may read its run, or interrupt it,
 * but not change it otherwise. */

typedef void epicycle_signal_callback(void *user, int signal, epicycle_tag tag,
                                      epicycle_value value);
typedef void epicycle_mode_callback(void *user, const char *machine, const char *state,
                                    epicycle_tag tag);
typedef void epicycle_statistic_callback(void *user, const char *actor, const char *name,
                                         double value);

EPICYCLE_API void epicycle_run_on_signal(epicycle_run *run, epicycle_signal_callback *callback,
                                         void *user);
/* A state machine has started in, or changed to, a state. */
EPICYCLE_API void epicycle_run_on_mode(epicycle_run *run, epicycle_mode_callback *callback,
                                       void *user);
/* A figure that an actor gives when the run finishes, such as the mean length of a queue. */
EPICYCLE_API void epicycle_run_on_statistic(epicycle_run *run,
                                            epicycle_statistic_callback *callback, void *user);
/* Text that the model writes to standard output. */
EPICYCLE_API void epicycle_run_on_text(epicycle_run *run, epicycle_text_callback *callback,
                                       void *user);
EPICYCLE_API void epicycle_run_on_problem(epicycle_run *run, epicycle_problem_callback *callback,
                                          void *user);
/* Writes every signal to a file, whose extension picks the format; "-" is CSV on standard output.
 * It is guarded as an epicycle_file is. A run whose outputs are all pipes that have been closed
 * ends early. */
EPICYCLE_API epicycle_status epicycle_run_add_output(epicycle_run *run, const char *path);

/* Driving. A run that has failed stays failed; one that was interrupted can go on. */

/* For a tunable parameter, before the start or between advances. */
EPICYCLE_API epicycle_status epicycle_run_set_parameter(epicycle_run *run, const char *path,
                                                        epicycle_value value);
/* Before the start: makes this a run of the model as if it had been loaded with that expression for
 * a tunable parameter. If that takes loading it again, or is an error, this reports nothing and
 * returns false, and the run is fit only to be freed. */
EPICYCLE_API bool epicycle_run_try_parameter(epicycle_run *run, const char *path,
                                             const char *expression);
/* Sends an event into an opened input, at the present time or later. */
EPICYCLE_API epicycle_status epicycle_run_inject(epicycle_run *run, const char *port, double time,
                                                 epicycle_value value);
/* Fixes the next nondeterministic choice that has not been fixed, by the name that an exploration
 * gives it (epicycle/explore.h). Further choices are left to chance. */
EPICYCLE_API epicycle_status epicycle_run_add_choice(epicycle_run *run, const char *choice);
/* The value of a constant expression, such as "{1, 2}". It lasts until the run advances, and is
 * absent on failure. */
EPICYCLE_API epicycle_value epicycle_run_evaluate(epicycle_run *run, const char *expression);
/* Does the checks that need a run, and fires nothing. Advancing does them too. */
EPICYCLE_API epicycle_status epicycle_run_check(epicycle_run *run);
/* What `check --explain` prints: the actors that keep the model off the fast path. It takes a new
 * run through its first instant, in which actors write no files; then only free the run. */
EPICYCLE_API epicycle_status epicycle_run_explain(epicycle_run *run, epicycle_text_callback *write,
                                                  void *user);
/* Advances by `count` iterations of the top level, each of which is one tag. */
EPICYCLE_API epicycle_status epicycle_run_step(epicycle_run *run, int64_t count);
/* Advances through every tag up to and at `time`, where a Continuous director ends a step. */
EPICYCLE_API epicycle_status epicycle_run_until(epicycle_run *run, double time);
/* Advances until the model is done, then finishes. */
EPICYCLE_API epicycle_status epicycle_run_to_end(epicycle_run *run);
/* Ends the run where it is: actors make their last checks, and outputs are completed, also after a
 * failure. Returns the status of the whole run. */
EPICYCLE_API epicycle_status epicycle_run_finish(epicycle_run *run);
/* Makes the advance in progress, or else the next, return EPICYCLE_INTERRUPTED. Any thread, or a
 * signal handler, may call this. */
EPICYCLE_API void epicycle_run_interrupt(epicycle_run *run);

/* Checkpoints */

/* Between advances: writes all of the run's state, replacing the file atomically. A file that is
 * not a checkpoint is never replaced. */
EPICYCLE_API epicycle_status epicycle_run_save(epicycle_run *run, const char *path);
/* Tells early whether epicycle_run_save would be refused, and keeps other writers from the file. */
EPICYCLE_API epicycle_status epicycle_run_check_save(epicycle_run *run, const char *path);
/* After a new run's settings: makes it go on from a checkpoint of the same model, with the seed and
 * tolerances that it had. A .csv or .jsonl output that the saved run was writing is continued, and
 * any other that has rows is refused. */
EPICYCLE_API epicycle_status epicycle_run_restore(epicycle_run *run, const char *path);
/* The same two in memory. The bytes that are given out last until the next are, or the run ends. */
EPICYCLE_API epicycle_status epicycle_run_save_bytes(epicycle_run *run, const void **bytes,
                                                     size_t *size);
EPICYCLE_API epicycle_status epicycle_run_restore_bytes(epicycle_run *run, const void *bytes,
                                                        size_t size);

/* Files of the caller's own, written as the library writes its own. One that the model or the run
 * uses is refused, and so is one that has another writer. What it held stays until it is closed. */

/* "-" is standard output. NULL on failure. Errors go to the model or the run, which must outlive
 * the file. A run that fails as it starts, or is restored and stands still, replaces nothing. */
EPICYCLE_API epicycle_file *epicycle_model_open_file(epicycle_model *model, const char *path);
EPICYCLE_API epicycle_file *epicycle_run_open_file(epicycle_run *run, const char *path);
/* A failure is kept for epicycle_file_close. */
EPICYCLE_API void epicycle_file_write(epicycle_file *file, const void *bytes, size_t size);
/* The same as a text callback, whose user is the file. */
EPICYCLE_API void epicycle_file_print(void *file, const char *text);
/* Puts what was written in the file's place. Freeing it without this changes nothing. */
EPICYCLE_API epicycle_status epicycle_file_close(epicycle_file *file);
EPICYCLE_API void epicycle_file_free(epicycle_file *file);

/* Reading */

/* As epicycle_model_input_file, with the files that it has named while running. */
EPICYCLE_API const char *epicycle_run_input_file(const epicycle_run *run, int index);

typedef enum {
    EPICYCLE_COUNT_ITERATIONS,
    EPICYCLE_COUNT_STEPS,
    EPICYCLE_COUNT_REJECTED_STEPS,
    EPICYCLE_COUNT_EVENTS,
    EPICYCLE_COUNT_EVALUATIONS,
    EPICYCLE_COUNT_TAPE_EVALUATIONS
} epicycle_counter;

/* Whether it can advance no further. */
EPICYCLE_API bool epicycle_run_is_done(const epicycle_run *run);
EPICYCLE_API epicycle_tag epicycle_run_tag(const epicycle_run *run);
/* Infinite if there is none, or the run has not yet advanced. */
EPICYCLE_API double epicycle_run_stop_time(const epicycle_run *run);
/* The latest value of a signal, which lasts until the run advances; absent if it has had none.
 * Its tag goes to `tag`, unless that is NULL. */
EPICYCLE_API epicycle_value epicycle_run_read(const epicycle_run *run, int signal,
                                              epicycle_tag *tag);
EPICYCLE_API int64_t epicycle_run_count(const epicycle_run *run, epicycle_counter counter);
/* Whether the result so far depends on the seed, which goes to `seed`. */
EPICYCLE_API bool epicycle_run_used_seed(const epicycle_run *run, uint64_t *seed);

#ifdef __cplusplus
}
#endif

#endif
