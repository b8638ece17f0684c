/* What an FMU says of itself in modelDescription.xml, in one form for FMI 2.0 and 3.0. */
#ifndef EPI_ACTORS_FMU_DESCRIPTION_H
#define EPI_ACTORS_FMU_DESCRIPTION_H

#include "actors/fmu/archive.h"
#include "kernel/value/value.h"

/* How a variable's elements cross the C interface. */
typedef enum {
    EPI_FMI_FLOAT64,
    EPI_FMI_FLOAT32,
    EPI_FMI_INT8,
    EPI_FMI_UINT8,
    EPI_FMI_INT16,
    EPI_FMI_UINT16,
    EPI_FMI_INT32,
    EPI_FMI_UINT32,
    EPI_FMI_INT64,
    EPI_FMI_UINT64,
    EPI_FMI_BOOLEAN,
    EPI_FMI_STRING,
    EPI_FMI_BINARY,
    EPI_FMI_TYPES,
} epi_fmi_type;

typedef struct {
    const char *names[2]; /* in FMI 2.0, if it is there, and in 3.0 */
    epi_kind kind;        /* of its tokens */
    int size;
    int64_t least, most; /* of an integer */
} epi_fmi_type_def;
extern const epi_fmi_type_def epi_fmi_types[EPI_FMI_TYPES];

typedef enum {
    EPI_FMU_LOCAL,
    EPI_FMU_INPUT,
    EPI_FMU_OUTPUT,
    EPI_FMU_PARAMETER,
    EPI_FMU_STRUCTURAL,
} epi_fmu_causality;

typedef struct epi_fmu_variable epi_fmu_variable;
typedef EPI_VECTOR(const epi_fmu_variable *) epi_fmu_variables;

typedef struct {
    int64_t length;
    const epi_fmu_variable *parameter; /* that gives the length instead, or NULL */
} epi_fmu_dimension;

typedef struct {
    bool are_listed; /* else it may depend at once on any input */
    epi_fmu_variables on;
} epi_fmu_dependencies;

struct epi_fmu_variable {
    const char *name;
    uint32_t reference;
    const char *label; /* the name, made fit for a port */
    epi_fmi_type type;
    epi_kind kind; /* of its tokens, or of their elements */
    epi_fmu_causality causality;
    bool is_continuous, is_state;
    bool is_settable; /* before the simulation */
    bool is_tunable;  /* and during it, as inputs are */
    epi_value start;  /* absent if it has none */
    EPI_VECTOR(epi_fmu_dimension) dimensions;
    double least, most;
    epi_fmu_variable *integral; /* whose derivative it is, or NULL */
    epi_fmu_dependencies dependencies, initial_dependencies;
};

typedef enum { EPI_MODEL_EXCHANGE, EPI_CO_SIMULATION, EPI_FMU_INTERFACES } epi_fmu_interface;
extern const char *const epi_fmu_interface_names[EPI_FMU_INTERFACES];

typedef struct {
    const char *identifier; /* NULL if the FMU lacks this interface */
    bool once_per_process, saves_state, serializes_state;
    bool needs_completed_step;        /* Model Exchange */
    bool varies_step, has_event_mode; /* Co-Simulation */
    double inner_step;                /* likewise; 0 unless it is fixed */
} epi_fmu_abilities;

/* What the instances of an FMU share, in all threads. */
typedef struct {
    _Atomic int instances; /* so far */
    _Atomic bool is_lost;  /* one has had a fatal error */
} epi_fmu_fate;

typedef struct {
    epi_archive *archive;
    epi_fmu_fate *fate;
    EPI_VECTOR(const char *) trouble; /* the log categories of warnings and errors */
    int version;                      /* 2 or 3 */
    const char *name, *token;
    epi_fmu_abilities interfaces[EPI_FMU_INTERFACES];
    double start_time, stop_time, step; /* of the default experiment, or guessed */
    double tolerance;                   /* 0 if it has none */
    EPI_VECTOR(epi_fmu_variable) variables;
    epi_table by_label; /* and by the name with '_' for its brackets, and by aliases */
    epi_fmu_variables derivatives;
    epi_fmu_variables indicators; /* FMI 3.0 lists them */
    int indicator_count;          /* and 2.0 counts them */
} epi_fmu_description;

/* Everything lives in cx->arena. */
epi_fmu_description *epi_fmu_describe(epi_ctx *cx, const char *path);

#endif
