/* Reading a sink's parameters, and the PlotML that Ptolemy II saves in its <configure>. */
#include "output/recording/sink.h"

#include "kernel/equations/equations.h"
#include "kernel/value/decimal.h"

#include <libxml/parser.h>

static const struct {
    const char *part; /* of the class's name */
    epi_plot_kind kind;
} kinds[] = {
    {".gui.Sequence", EPI_PLOT_SEQUENCE},   {".gui.XY", EPI_PLOT_XY},
    {".gui.Histogram", EPI_PLOT_HISTOGRAM}, {".gui.ArrayPlotter", EPI_PLOT_ARRAY},
    {".gui.BarGraph", EPI_PLOT_BAR_GRAPH},
};

epi_value epi_initial_value(const epi_model *model, const epi_node *node, const char *name) {
    const epi_node *parameter = epi_node_member(node, EPI_PROPERTY, name);
    if (!parameter || parameter->slot < 0) return epi_absent();
    return model->params.items[parameter->slot].value;
}

double epi_plotted_number(epi_value value) {
    if (value.kind == EPI_DOUBLE || value.kind == EPI_FLOAT) return value.real;
    if (value.kind == EPI_SMOOTH) return epi_smooth_of(value)->d[0];
    return value.kind >= EPI_BOOL && value.kind <= EPI_LONG ? (double)value.integer : NAN;
}

static void free_document(void *document) { xmlFreeDoc(document); }

/* The text among `nodes`, without following entities; NULL if it is blank. */
static const char *text_among(epi_ctx *cx, const xmlNode *nodes) {
    epi_text text = {.cx = cx};
    for (; nodes; nodes = nodes->next)
        if (nodes->type == XML_TEXT_NODE) epi_text_printf(&text, "%s", nodes->content);
    const char *trimmed = epi_trim(cx, epi_text_chars(&text));
    return *trimmed ? trimmed : NULL;
}

static const char *attribute(epi_ctx *cx, const xmlNode *element, const char *name) {
    for (const xmlAttr *a = element->properties; a; a = a->next) {
        const char *text = text_among(cx, a->children);
        if (text && epi_same((const char *)a->name, name)) return text;
    }
    return "";
}

static void read_setting(epi_ctx *cx, epi_sink *sink, const xmlNode *element) {
    const char *tag = (const char *)element->name;
    if (epi_same(tag, "title")) sink->title = text_among(cx, element->children);
    if (epi_same(tag, "xLabel")) sink->x_label = text_among(cx, element->children);
    if (epi_same(tag, "yLabel")) sink->y_label = text_among(cx, element->children);
    if (epi_same(tag, "xLog")) sink->x_log = true;
    if (epi_same(tag, "yLog")) sink->y_log = true;
    if (epi_same(tag, "dataset")) EPI_APPEND(cx, sink->datasets, attribute(cx, element, "name"));
    if (epi_same(tag, "default")) {
        sink->stems = epi_same(attribute(cx, element, "stems"), "yes");
        sink->unconnected = epi_same(attribute(cx, element, "connected"), "no");
    }
}

/* Settings that cannot be read are passed over: they change no result. */
static void read_saved_plot(epi_ctx *cx, epi_sink *sink, const char *saved) {
    const char *start = saved ? strstr(saved, "<plot>") : NULL;
    const char *end = start ? strstr(start, "</plot>") : NULL;
    if (!end) return;
    xmlDoc *document = xmlReadMemory(start, (int)(end - start + (long)strlen("</plot>")), NULL,
                                     "UTF-8", XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document) return;
    epi_defer(cx, free_document, document);
    for (const xmlNode *node = xmlDocGetRootElement(document)->children; node; node = node->next)
        if (node->type == XML_ELEMENT_NODE) read_setting(cx, sink, node);
}

static const char *text_or(const epi_node *node, const char *name, const char *otherwise) {
    const char *text = epi_node_text(node, name);
    return text && *text ? text : otherwise;
}

static double number_or(const epi_model *model, const epi_node *node, const char *name,
                        double otherwise) {
    const double number = epi_plotted_number(epi_initial_value(model, node, name));
    return isfinite(number) ? number : otherwise;
}

static void read_range(epi_ctx *cx, const epi_model *model, const epi_node *node, const char *name,
                       epi_range *range) {
    const epi_value ends = epi_initial_value(model, node, name);
    if (!epi_is_present(ends)) return;
    const bool is_pair = ends.kind == EPI_ARRAY && epi_length(cx, ends) == 2;
    const double low = is_pair ? epi_plotted_number(epi_items(cx, ends)[0]) : NAN;
    const double high = is_pair ? epi_plotted_number(epi_items(cx, ends)[1]) : NAN;
    if (low < high)
        *range = (epi_range){isfinite(low), isfinite(high), low, high};
    else if (node->flags & EPI_NODE_SHORT_FORM)
        epi_warn(cx, &node->site, "%s is not a range, and is ignored; write {LOW, HIGH}", name);
}

static bool is_set(const epi_model *model, const epi_node *node, const char *name) {
    return epi_plotted_number(epi_initial_value(model, node, name)) == 1;
}

epi_sink epi_sink_of(epi_ctx *cx, const epi_model *model, const epi_unit *unit) {
    const epi_node *node = unit->node;
    epi_sink sink = {unit};
    for (int i = 0; i < EPI_COUNT(kinds); i++)
        if (strstr(unit->def->name, kinds[i].part)) sink.kind = kinds[i].kind;
    read_saved_plot(cx, &sink, epi_node_configuration(node));
    sink.title = text_or(node, "title", sink.title ? sink.title : epi_site_path(cx, &node->site));
    sink.x_label = text_or(node, "xLabel", sink.x_label);
    sink.y_label = text_or(node, "yLabel", sink.y_label);
    read_range(cx, model, node, "xRange", &sink.x_range);
    read_range(cx, model, node, "yRange", &sink.y_range);
    sink.x_log |= is_set(model, node, "xLog");
    sink.y_log |= is_set(model, node, "yLog");
    sink.quantized = unit->parent && strstr(unit->parent->def->name, "QSS");
    sink.first = number_or(model, node, "xInit", 0);
    sink.stride = number_or(model, node, "xUnit", 1);
    sink.bin_width = fabs(number_or(model, node, "binWidth", 0));
    sink.bin_origin = number_or(model, node, "binOffset", 0);
    return sink;
}

static size_t stem_length(const char *variable) { return strcspn(variable, "("); }

static bool have_one_stem(const char *a, const char *b) {
    return stem_length(a) == stem_length(b) && !strncmp(a, b, stem_length(a));
}

void epi_sink_fit_variables(epi_ctx *cx, const epi_model *model, epi_sink *sink,
                            const epi_signal_def *signal) {
    enum { MOST_PANELS = 8 };
    const epi_port *port = &sink->unit->ports[signal->at.port];
    if (!epi_equations_plumbing(port->node)) return;
    const epi_signal_def *all = &model->signals.items[port->first_signal];
    int variables = 1;
    for (int c = 1; c < port->receivers; c++)
        variables += !have_one_stem(all[c - 1].name, all[c].name);
    sink->is_one_variable = variables <= MOST_PANELS;
    sink->title = sink->is_one_variable ? epi_copy_text(cx, signal->name, stem_length(signal->name))
                                        : "Variables";
}

bool epi_sink_takes(const epi_sink *sink, const epi_signal_def *signal) {
    return !sink->is_one_variable || have_one_stem(sink->title, signal->name);
}

const char *epi_sink_legend(epi_ctx *cx, const epi_sink *sink, const epi_signal_def *signal) {
    const epi_port *port = &sink->unit->ports[signal->at.port];
    const int channel = signal->at.channel;
    if (signal->legend && sink->kind == EPI_PLOT_XY)
        return epi_copy_text(cx, signal->legend,
                             (size_t)(strrchr(signal->legend, '.') - signal->legend));
    if (signal->legend) return signal->legend;
    if (epi_equations_plumbing(port->node))
        return epi_same(signal->name, sink->title) ? NULL : signal->name;
    if (channel < sink->datasets.count && *sink->datasets.items[channel])
        return sink->datasets.items[channel];
    return port->receivers > 1 ? epi_format(cx, "%s[%d]", port->node->site.name, channel) : NULL;
}

static bool is_sampled_within(const epi_model *model, const epi_receiver *receiver, int *effort) {
    for (int i = 0; i < receiver->senders.count && (*effort)-- > 0; i++) {
        const epi_unit *unit =
            model->units.items[model->senders.items[receiver->senders.items[i]].at.unit];
        if (strstr(unit->def->name, "Sampler")) return true;
        if (strstr(unit->def->name, "Integrator")) continue;
        for (const epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++)
            for (int c = 0; c < port->receivers; c++)
                if (is_sampled_within(model, &model->receivers.items[port->first_receiver + c],
                                      effort))
                    return true;
    }
    return false;
}

bool epi_comes_from_sampler(const epi_model *model, epi_endpoint at) {
    const int receiver = model->units.items[at.unit]->ports[at.port].first_receiver + at.channel;
    return is_sampled_within(model, &model->receivers.items[receiver], &(int){64});
}
