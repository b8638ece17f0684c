/* Writing the modelDescription.xml of an exported model. */
#include "api/fmu/interface.h"
#include "kernel/moml/xml.h"
#include "kernel/value/decimal.h"

#include <ctype.h>

void epi_add_attribute(epi_text *xml, const char *name, const char *value) {
    epi_text_printf(xml, " %s=\"", name);
    epi_xml_escape(xml, value, strlen(value));
    epi_text_printf(xml, "\"");
}

static void add_number(epi_text *xml, const char *name, double x) {
    char text[EPI_DOUBLE_TEXT];
    epi_double_full(x, text);
    epi_add_attribute(xml, name, !isinf(x) ? text : x > 0 ? "INF" : "-INF");
}

const char *epi_fmu_identifier(epi_ctx *cx, const epi_model *model) {
    const char *name = model->tree->site.name;
    char *identifier = epi_format(cx, "%s%s", isalpha((unsigned char)*name) ? "" : "Model", name);
    for (char *c = identifier; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return identifier;
}

static const char *type_of(const epi_shown *v, int version) {
    if (v->kind == EPI_DOUBLE) return version == 2 ? "Real" : "Float64";
    if (v->kind == EPI_INT) return version == 2 ? "Integer" : "Int32";
    return v->kind == EPI_BOOL ? "Boolean" : "String";
}

static void add_start(epi_text *xml, const epi_shown *v, int version) {
    if (!epi_is_present(v->start)) {
        epi_text_printf(xml, "/>");
    } else if (v->kind == EPI_STRING) {
        epi_text_printf(xml, "%s", version == 2 ? "" : "><Start");
        epi_add_attribute(xml, version == 2 ? "start" : "value", epi_chars(xml->cx, v->start));
        epi_text_printf(xml, "/>%s", version == 2 ? "" : "</String>");
    } else if (v->kind == EPI_DOUBLE) {
        add_number(xml, "start",
                   v->start.kind == EPI_LONG ? (double)v->start.integer
                                             : epi_real(xml->cx, v->start));
        epi_text_printf(xml, "/>");
    } else if (v->kind == EPI_BOOL) {
        epi_text_printf(xml, " start=\"%s\"/>", v->start.integer ? "true" : "false");
    } else {
        epi_text_printf(xml, " start=\"%d\"/>", (int)v->start.integer);
    }
}

static void add_variable(epi_text *xml, const epi_shown *v, int reference, int version) {
    static const char *const roles[] = {"parameter", "input", "output"};
    epi_text_printf(xml, "    <%s", version == 2 ? "ScalarVariable" : type_of(v, version));
    epi_add_attribute(xml, "name", v->name);
    epi_text_printf(xml, " valueReference=\"%d\" causality=\"%s\" variability=\"%s\"", reference,
                    reference ? roles[v->role] : "independent",
                    v->is_continuous                 ? "continuous"
                    : v->role == EPI_SHOWN_PARAMETER ? "fixed"
                                                     : "discrete");
    if (version == 2) epi_text_printf(xml, "><%s", type_of(v, version));
    add_start(xml, v, version);
    epi_text_printf(xml, "%s\n", version == 2 ? "</ScalarVariable>" : "");
}

/* With no list of dependencies, an output may depend on any input. */
static void add_unknowns(epi_text *xml, const epi_interface *all, const char *tag, int version) {
    bool is_open = false;
    for (int i = 0; i < all->count; i++) {
        if (all->items[i].role != EPI_SHOWN_OUTPUT) continue;
        if (version == 2 && !is_open) epi_text_printf(xml, "    <%ss>\n", tag);
        is_open = version == 2;
        if (version == 2)
            epi_text_printf(xml, "      <Unknown index=\"%d\"/>\n", i + 2);
        else
            epi_text_printf(xml, "    <%s valueReference=\"%d\"/>\n", tag, i + 1);
    }
    if (is_open) epi_text_printf(xml, "    </%ss>\n", tag);
}

static void add_heading(epi_text *xml, const epi_model *model, int version, const char *token) {
    const char *state = version == 2 ? "state" : "State";
    epi_text_printf(xml,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<fmiModelDescription fmiVersion=\"%d.0\"",
                    version);
    epi_add_attribute(xml, "modelName", model->tree->site.name);
    epi_add_attribute(xml, version == 2 ? "guid" : "instantiationToken", token);
    epi_text_printf(xml,
                    "\n    generationTool=\"Epicycle %s\" license=\"Holds the GNU Scientific "
                    "Library, under the GNU GPL 3 or later; see documentation/licenses\">\n"
                    "  <CoSimulation modelIdentifier=\"%s\" "
                    "canHandleVariableCommunicationStepSize=\"true\"\n"
                    "    canGetAndSetFMU%s=\"true\" canSerializeFMU%s=\"true\" %s/>\n",
                    epicycle_version(), epi_fmu_identifier(xml->cx, model), state, state,
                    version == 2 ? "canNotUseMemoryManagementFunctions=\"true\""
                                 : "hasEventMode=\"true\" mightReturnEarlyFromDoStep=\"true\"");
}

epi_text epi_describe_fmu(epi_ctx *cx, const epi_model *model, int version, const char *token) {
    const epi_interface all = epi_interface_of(cx, model);
    const double stop = epi_own_time(cx, model, true, NAN);
    epi_text xml = {.cx = cx};
    add_heading(&xml, model, version, token);
    epi_text_printf(&xml, "  <DefaultExperiment");
    add_number(&xml, "startTime", epi_own_time(cx, model, false, 0));
    if (!isnan(stop)) add_number(&xml, "stopTime", stop);
    epi_text_printf(&xml, "/>\n  <ModelVariables>\n");
    add_variable(&xml, &(epi_shown){"time", .kind = EPI_DOUBLE, true}, 0, version);
    for (int i = 0; i < all.count; i++) add_variable(&xml, &all.items[i], i + 1, version);
    epi_text_printf(&xml, "  </ModelVariables>\n  <ModelStructure>\n");
    add_unknowns(&xml, &all, "Output", version);
    add_unknowns(&xml, &all, "InitialUnknown", version);
    epi_text_printf(&xml, "  </ModelStructure>\n</fmiModelDescription>\n");
    return xml;
}
