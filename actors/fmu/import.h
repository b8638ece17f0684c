/* What the rest of the program needs to know of FMUs. */
#ifndef EPI_ACTORS_FMU_IMPORT_H
#define EPI_ACTORS_FMU_IMPORT_H

#include "kernel/model.h"

extern const epi_class epi_fmu_class;
/* Stands in for it where native code is forbidden. */
extern const epi_class epi_forbidden_fmu_class;

/* A model that runs one FMU with its default experiment, and records its outputs. */
typedef struct {
    const char *xml;
    double interval; /* of the results, or 0 */
} epi_fmu_experiment;

bool epi_is_fmu_path(const char *path);
/* `solver` may be NULL. `overrides` are the assignments that it will be loaded with. */
epi_fmu_experiment epi_fmu_alone(epi_ctx *cx, const char *path, const char *solver,
                                 const char *const *overrides);
/* The text that a parameter needs in order to have a value: in string mode, and otherwise. */
const char *epi_fmu_literal(epi_ctx *cx, const char *value);
void epi_fmu_write_value(epi_text *text, epi_value v);
/* The folder of this platform's binaries in an FMU of version 2 or 3, and their extension. */
const char *epi_fmu_platform(int version);
extern const char *const epi_fmu_extension;
_Noreturn void epi_fmu_forbid(epi_ctx *cx, const char *path);
/* Removes the files of the model's FMUs, even while it loads. It is safe in a signal handler. */
void epi_fmu_discard_files(const epi_model *model);

#endif
