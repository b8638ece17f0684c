/* The QSS director: DE, with the settings that quantized-state integrators inherit. */
#include "directors/de/de.h"

static const epi_param_def params[] = {
    EPI_DE_PARAMS,
    {"absoluteQuantum", "1e-4", "double", EPI_POSITIVE},
    {"relativeQuantum", "0.0", "double", EPI_NON_NEGATIVE},
    {"QSSSolver", "QSS1", "string", EPI_STRING_MODE},
    {"quantumScaleFactor", "1.0", "double", EPI_POSITIVE},
};

const epi_class epi_qss_director_class = {
    .name = "ptolemy.domains.qss.kernel.QSSDirector",
    .short_name = "QSS",
    .doc = "CyPhySim's director: discrete events whose tokens carry derivatives, and whose "
           "integrators send an event only when their state has drifted by a quantum.",
    EPI_PARAMS(params),
    EPI_DE_BEHAVIOUR,
};
