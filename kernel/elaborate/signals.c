/* Names the columns of the result: one for each channel of each recorded port. */
#include "kernel/elaborate/stages.h"

#include "kernel/equations/equations.h"

static const char NUMBER[] = "{n}";

/* Takes a channel's label off a list parted by commas. NULL if it is blank. A last label that
 * holds NUMBER stays, for all further channels. */
static const char *next_label(epi_ctx *cx, const char **list, int channel) {
    if (!*list) return NULL;
    const size_t length = strcspn(*list, ",");
    const char *label = epi_trim(cx, epi_copy_text(cx, *list, length));
    const char *mark = (*list)[length] ? NULL : strstr(label, NUMBER);
    if (mark)
        return epi_format(cx, "%.*s%d%s", (int)(mark - label), label, channel + 1,
                          mark + strlen(NUMBER));
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return *label ? label : NULL;
}

static const char *legend_of(epi_elab *e, const epi_unit *unit) {
    const int slot = epi_param_slot(unit->node, "legend");
    if (slot >= 0 && e->model->params.items[slot].value.kind == EPI_STRING)
        return epi_chars(e->cx, e->model->params.items[slot].value);
    return epi_node_text(unit->node, "legend");
}

static int recorded_ports(const epi_unit *unit) {
    int count = 0;
    for (int p = 0; p < unit->port_count; p++) count += (unit->ports[p].flags & EPI_RECORDED) != 0;
    return count;
}

static int count_labels(const char *list) {
    int count = list != NULL;
    for (; list && *list; list++) count += *list == ',';
    return count;
}

static void add_signals(epi_elab *e, const epi_unit *unit, int index) {
    epi_ctx *cx = e->cx;
    epi_port *port = &unit->ports[index];
    const char *path = epi_site_path(cx, &port->node->site), *legends = legend_of(e, unit);
    port->first_signal = e->model->signals.count;
    const char *const *variables = epi_equations_recorded(e, port->node);
    /* A legend that is meant for all the channels of the source is read by those. */
    const int *source_channel = epi_table_get(&e->source_channels, port, "");
    int first = source_channel ? *source_channel : 0;
    if (legends && !strstr(legends, NUMBER) && count_labels(legends) < first + port->receivers)
        first = 0;
    for (int c = 0; c < first; c++) next_label(cx, &legends, c);
    for (int c = 0; c < port->receivers; c++) {
        const char *legend = next_label(cx, &legends, first + c);
        /* The two coordinates of an XY plot share a legend, but are different columns. */
        if (legend && recorded_ports(unit) > 1)
            legend = epi_format(cx, "%s.%s", legend, port->node->site.name);
        const char *name = variables ? variables[c] : epi_format(cx, "%s[%d]", path, c);
        EPI_APPEND(cx, e->model->signals, (epi_signal_def){name, legend, {unit->index, index, c}});
    }
    if (epi_unit_is_probe(unit) && !port->fed)
        epi_warn(cx, &port->node->site, "nothing feeds this probed port, so it records nothing");
}

static bool is_hidden(epi_elab *e, const epi_unit *unit) {
    return epi_unit_is_probe(unit) && epi_table_get(&e->probed, unit->node, "") == e;
}

static void number_prop_signals(epi_elab *e) {
    epi_model *model = e->model;
    epi_table recorded = {0};
    for (int i = 0; i < model->units.count; i++) {
        const epi_unit *unit = model->units.items[i];
        if (is_hidden(e, unit) && unit->ports->fed) {
            add_signals(e, unit, 0);
            model->hidden_signals += unit->ports->receivers;
        }
        for (epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++)
            if (port->first_signal >= 0) epi_table_put(e->cx, &recorded, port->node, "", port);
    }
    model->signals.count -= model->hidden_signals;
    for (int i = 0; i < model->props.count; i++) {
        for (int j = 0; j < model->props.items[i].quantities.count; j++) {
            epi_quantity *q = &model->props.items[i].quantities.items[j];
            const epi_port *port = epi_table_get(&recorded, q->port, "");
            q->first_signal = port ? port->first_signal : 0;
            q->signals = port ? port->receivers : 0;
        }
    }
}

void epi_name_signals(epi_elab *e) {
    for (int i = 0; i < e->model->units.count; i++) {
        const epi_unit *unit = e->model->units.items[i];
        for (int p = 0; p < unit->port_count; p++)
            if (unit->ports[p].flags & EPI_RECORDED && !is_hidden(e, unit)) add_signals(e, unit, p);
    }
    for (int i = 0; e->options->probes && i < e->model->units.count; i++) {
        const epi_site *site = &e->model->units.items[i]->node->site;
        if (!epi_table_get(&e->probed, site, "mode")) continue;
        const char *name = site->parent ? epi_site_path(e->cx, site) : site->name;
        EPI_APPEND(e->cx, e->model->signals, (epi_signal_def){name, NULL, {i, -1}});
    }
    if (e->options->animated) number_prop_signals(e);
}
