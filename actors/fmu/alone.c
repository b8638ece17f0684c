/* The model around an FMU that is run by itself. */
#include "actors/fmu/fmu.h"
#include "actors/fmu/import.h"
#include "kernel/moml/xml.h"
#include "kernel/solvers.h"
#include "kernel/value/decimal.h"

#include <strings.h>

/* An indicator may say no more than which side it is on, so steps must be short to sample it. */
enum { LEAST_STEPS_WITH_INDICATORS = 100 };

bool epi_is_fmu_path(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".fmu") == 0;
}

static void add_attribute(epi_text *xml, const char *name, const char *value) {
    epi_text_printf(xml, " %s=\"", name);
    epi_xml_escape(xml, value, strlen(value));
    epi_text_printf(xml, "\"");
}

static void add_number(epi_text *xml, const char *name, double x) {
    char text[EPI_DOUBLE_TEXT];
    epi_double_full(x, text);
    add_attribute(xml, name, text);
}

/* Such a solver cannot evaluate the FMU between its steps, so its steps stand in for the grid. */
static bool is_compatible(const char *solver) {
    return epi_solver_named(solver, 1 << EPI_SOLVES_AS_PTOLEMY);
}

static void add_director(epi_text *xml, const epi_fmu_description *d, const char *solver,
                         bool sets_resolution) {
    const int order = solver ? epi_fmu_quantized_order(solver) : 0;
    epi_text_printf(xml, "<director class=\"%s\"", order ? "QSS" : "Continuous");
    add_number(xml, "startTime", d->start_time);
    add_number(xml, "stopTime", d->stop_time);
    if (order) {
        /* The number of events grows as the order's root of the quantum. */
        const double quantum = order == 1 ? 1e-4 : d->tolerance > 0 ? d->tolerance : 1e-6;
        add_number(xml, "absoluteQuantum", quantum);
        add_number(xml, "relativeQuantum", quantum);
    } else {
        if (d->tolerance > 0) add_number(xml, "errorTolerance", d->tolerance);
        const double span = d->stop_time - d->start_time;
        if (is_compatible(solver)) {
            add_number(xml, "initStepSize", d->step);
            add_number(xml, "maxStepSize", d->step);
        } else if ((d->indicator_count || d->indicators.count) && span > 0) {
            add_number(xml, "maxStepSize", span / LEAST_STEPS_WITH_INDICATORS);
        }
    }
    if (sets_resolution)
        epi_text_printf(
            xml, " timeResolution=\"_tick\"/><property name=\"_tick\" value=\"timeResolution\"/>"
                 "<property name=\"timeResolution\" value=\"1e-10\"");
    epi_text_printf(xml, "/>");
}

static bool sets(const char *const *overrides, const char *name) {
    for (; overrides && *overrides; overrides++)
        if (strstr(*overrides, name) == *overrides && strchr(" =", (*overrides)[strlen(name)]))
            return true;
    return false;
}

/* Returns how many. */
static int record(epi_text *xml, const epi_fmu_description *d, bool states) {
    int count = 0;
    for (int i = 0; i < d->variables.count; i++) {
        const epi_fmu_variable *v = &d->variables.items[i];
        if (states ? !v->is_state : v->causality != EPI_FMU_OUTPUT) continue;
        /* The channels of one recorder would all be converted to one type. */
        epi_text_printf(xml, "<entity name=\"Result%d\" class=\"Recorder\"/>", ++count);
        epi_text_printf(xml, "<connect to=\"Result%d\"", count);
        add_attribute(xml, "from", epi_format(xml->cx, "FMU.%s", v->label));
        epi_text_printf(xml, "/>");
    }
    return count;
}

epi_fmu_experiment epi_fmu_alone(epi_ctx *cx, const char *path, const char *solver,
                                 const char *const *overrides) {
    const epi_fmu_description *d = epi_fmu_describe(cx, path);
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    epi_text xml = {.cx = cx};
    epi_text_printf(&xml, "<model");
    add_attribute(&xml, "name", *d->name ? d->name : file);
    epi_text_printf(&xml, ">");
    add_director(&xml, d, solver, sets(overrides, "timeResolution"));
    epi_text_printf(&xml, "<property name=\"interface\" class=\"StringParameter\" value=\"auto\"/>"
                          "<property name=\"communicationStep\" value=\"0.0\"/>"
                          "<property name=\"logging\" value=\"false\"/>"
                          "<entity name=\"FMU\" class=\"FMU\" interface=\"$interface\" "
                          "communicationStep=\"communicationStep\" logging=\"logging\"");
    add_attribute(&xml, "fmuFile",
                  epi_fmu_literal(cx, strchr(file, ':') ? epi_format(cx, "./%s", file) : file));
    epi_text_printf(&xml, "><property name=\"" EPI_FMU_ALONE "\"/></entity>");
    if (!record(&xml, d, false)) record(&xml, d, true);
    epi_text_printf(&xml, "</model>");
    return (epi_fmu_experiment){xml.chars, is_compatible(solver) ? 0 : d->step};
}

void epi_fmu_name_results(epi_model *model, const epi_unit *unit) {
    const epi_fmu_plan *plan = unit->plan;
    for (int i = 0; i < plan->outputs.count; i++) {
        const epi_fmu_link *output = &plan->outputs.items[i];
        const epi_sender *sender = &model->senders.items[unit->ports[output->port].first_sender];
        for (int j = 0; j < sender->receivers.count; j++) {
            const epi_endpoint at = model->receivers.items[sender->receivers.items[j]].at;
            const epi_unit *sink = model->units.items[at.unit];
            if (sink->def == &epi_probe_class || sink->ports[at.port].first_signal < 0) continue;
            epi_signal_def *signal =
                &model->signals.items[sink->ports[at.port].first_signal + at.channel];
            signal->name = signal->legend = output->sized.variable->name;
        }
    }
}
