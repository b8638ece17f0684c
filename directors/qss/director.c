/* The QSS director: DE, with the settings that quantized-state integrators inherit. */
#include "directors/qss/network.h"

static const epi_param_def params[] = {
    EPI_DE_PARAMS,
    {"absoluteQuantum", "1e-4", "double", EPI_POSITIVE},
    {"relativeQuantum", "0.0", "double", EPI_NON_NEGATIVE},
    {"QSSSolver", "QSS1", "string", EPI_STRING_MODE},
    {"quantumScaleFactor", "1.0", "double", EPI_POSITIVE},
};

static bool is_exact(const epi_actor *self) {
    return ((const epi_de_state *)self->state)->extension.count;
}

static void start(epi_actor *self, void *state) {
    const epi_solver *method = epi_qss_method_of(self);
    epi_list_clear(&((epi_de_state *)state)->extension);
    if (method && epi_has_integrators(self))
        epi_exact_start(self, method);
    else
        epi_de_start(self, state);
}

static void fire(epi_actor *self, void *state) {
    if (is_exact(self))
        epi_exact_fire(self);
    else
        epi_de_fire(self, state);
}

static void arrived(epi_actor *self, epi_channel *channel) {
    if (is_exact(self))
        epi_exact_arrived(self, channel);
    else
        epi_de_arrived(self, channel);
}

static const epi_directing directing = EPI_DE_DIRECTING(arrived);

const epi_class epi_qss_director_class = {
    .name = "ptolemy.domains.qss.kernel.QSSDirector",
    .short_name = "QSS",
    .doc = "CyPhySim's director: discrete events whose tokens carry derivatives, and whose "
           "integrators send an event only when their state has drifted by a quantum.",
    EPI_PARAMS(params),
    EPI_DE_BEHAVIOUR,
    .start = start,
    .fire = fire,
    .release = epi_network_free,
    .directing = &directing,
};
