/* Explaining a model that is not constructive. */
#include "directors/fixed_point/fixed_point.h"

enum { MOST_LINES = 16 };

static const epi_site *site_of(const epi_model *model, epi_endpoint at) {
    return &model->units.items[at.unit]->ports[at.port].node->site;
}

static epi_endpoint sender_of(const epi_model *model, int receiver) {
    return model->senders.items[model->receivers.items[receiver].senders.items[0]].at;
}

/* A blocked input of the unit that feeds `receiver`, or -1. */
static int blocked_upstream(const epi_model *model, int receiver,
                            bool (*is_blocked)(const void *, int), const void *user) {
    const epi_unit *unit = model->units.items[sender_of(model, receiver).unit];
    if (unit == epi_governor_of(model, receiver)) return -1;
    for (const epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++)
        for (int i = 0; port->flags & EPI_IN && i < port->receivers; i++)
            if (is_blocked(user, port->first_receiver + i)) return port->first_receiver + i;
    return -1;
}

static bool is_arithmetic(const epi_model *model, int receiver) {
    const epi_endpoint at = model->receivers.items[receiver].at;
    const epi_unit *unit = model->units.items[at.unit];
    return !unit->def->state.tokens && !unit->def->stepping && !unit->def->directing &&
           !(unit->traits & EPI_NON_STRICT) && unit->ports[at.port].type.type->kind == EPI_DOUBLE;
}

static const char *advice(const epi_model *model, const int *loop, int length) {
    const epi_unit *composite = epi_governor_of(model, *loop);
    if (composite->def->directing->domain != EPI_DOMAIN_CONTINUOUS)
        return "break it with a NonStrictDelay";
    for (int i = 0; i < length; i++)
        if (!is_arithmetic(model, loop[i]))
            return "break it with a MicrostepDelay if it carries events, or with an Integrator";
    return "it is an algebraic loop; to have it solved, put its actors in a composite with an "
           "AlgebraicLoop director, and give one input on the loop a defaultValue as the first "
           "guess";
}

void epi_refuse_loop(epi_ctx *cx, const epi_model *model, int receiver,
                     bool (*is_blocked)(const void *user, int receiver), const void *user) {
    epi_ints path = {0};
    int *seen_at = EPI_NEW(cx, int, model->receivers.count);
    for (; receiver >= 0 && !seen_at[receiver];
         receiver = blocked_upstream(model, receiver, is_blocked, user)) {
        EPI_APPEND(cx, path, receiver);
        seen_at[receiver] = path.count;
    }
    if (receiver < 0) {
        const epi_endpoint at = sender_of(model, path.items[path.count - 1]);
        epi_raise_at(cx, EPI_FAULT_MODEL, site_of(model, at),
                     "the model is not constructive: this signal remains unknown, which points to "
                     "a causality loop through it");
    }
    const int *loop = path.items + seen_at[receiver] - 1;
    const int length = path.count - seen_at[receiver] + 1;
    epi_text text = {.cx = cx};
    for (int i = length - 1; i >= 0 && length - i <= MOST_LINES; i--) {
        const epi_site *from = site_of(model, sender_of(model, loop[i]));
        const epi_site *to = site_of(model, model->receivers.items[loop[i]].at);
        epi_text_printf(&text, "\n  %s: %s -> %s", epi_site_place(cx, from),
                        epi_site_path(cx, from), epi_site_path(cx, to));
    }
    if (length > MOST_LINES) epi_text_printf(&text, "\n  and %d more", length - MOST_LINES);
    epi_raise_at(cx, EPI_FAULT_MODEL, site_of(model, sender_of(model, loop[length - 1]))->parent,
                 "the model is not constructive: each signal of this causality loop waits for the "
                 "one before it, so all remain unknown; %s:%s",
                 advice(model, loop, length), text.chars);
}
