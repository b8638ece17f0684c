/* A model as other tools see it when it is exported as an FMU. The exporter and the FMU's own code
 * both load the model, and find the same variables in it. */
#ifndef EPI_API_FMU_INTERFACE_H
#define EPI_API_FMU_INTERFACE_H

#include "api/model.h"

/* In the FMU's resources: what to load the model with, and copies of the files that it reads. */
#define EPI_FMU_RECIPE "epicycle.xml"
#define EPI_FMU_COPIES "files"

typedef enum { EPI_SHOWN_PARAMETER, EPI_SHOWN_INPUT, EPI_SHOWN_OUTPUT } epi_shown_role;

/* A scalar variable. Its value reference is its index plus 1, as 0 is that of time. */
typedef struct {
    const char *name;
    epi_shown_role role;
    epi_kind
        kind; /* EPI_DOUBLE, EPI_INT, EPI_BOOL, or EPI_STRING, as which other tokens are printed */
    bool is_continuous;
    const char *source; /* the name of the parameter, the port or the signal */
    int item, length;   /* in an array, whose items follow one another; else -1 and 1 */
    epi_value start;    /* of an output, absent */
} epi_shown;
typedef EPI_VECTOR(epi_shown) epi_interface;

/* Before elaboration: opens the inputs of the top level, and returns its outputs, as probes. */
const char *const *epi_open_ports(epi_loader *loader, epi_node *top);
epi_interface epi_interface_of(epi_ctx *cx, const epi_model *model);
/* The model's own start or stop time, if it has a finite one. */
double epi_own_time(epi_ctx *cx, const epi_model *model, bool stop, double otherwise);

/* describe.c: its modelDescription.xml, and the name that its binary must have. */
epi_text epi_describe_fmu(epi_ctx *cx, const epi_model *model, int version, const char *token);
const char *epi_fmu_identifier(epi_ctx *cx, const epi_model *model);
/* Appends ` name="value"`. */
void epi_add_attribute(epi_text *xml, const char *name, const char *value);

#endif
