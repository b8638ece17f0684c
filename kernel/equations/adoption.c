/* An Expression that calls `delay` needs a past, so equations beside it do its work. */
#include "kernel/equations/equations.h"

typedef struct {
    epi_ctx *cx;
    const epi_node *text;
    bool has_delay;
} search;

static void note_name(void *user, const char *name) {
    ((search *)user)->has_delay |= epi_same(name, "delay");
}

static void look_for_delay(void *arg) {
    search *s = arg;
    epi_expr_names(s->cx, epi_expr_parse(s->cx, s->text->text, s->text->dialect), note_name, s);
}

static bool calls_delay(epi_ctx *cx, const epi_node *actor) {
    search s = {cx, epi_node_member(actor, EPI_PROPERTY, "expression")};
    const char *name = s.text->text ? strstr(s.text->text, "delay") : NULL;
    return name && strchr(name, '(') && !epi_node_member(actor, EPI_PORT, "delay") &&
           !epi_find_in_scope(s.text, "delay") && epi_try(cx, look_for_delay, &s) && s.has_delay;
}

static epi_node *add_port(epi_loader *loader, epi_node *entity, const char *name,
                          unsigned direction, epi_node *relation) {
    epi_node *port = epi_tree_add(loader, entity, EPI_PORT, name, NULL, NULL);
    port->flags |= direction;
    if (relation) epi_tree_link(loader, port, relation);
    return port;
}

void epi_equations_adopt_delay(epi_elab *e, epi_node *actor) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_loader *loader = epi_elab_loader(e);
    epi_node *container = epi_node_parent(actor);
    if (!container || !calls_delay(cx, actor)) return;
    const char *name = epi_format(cx, "%.900s past", actor->site.name);
    epi_node *helper = epi_tree_add(loader, container, EPI_ENTITY, name,
                                    "ptolemy.actor.TypedCompositeActor", NULL);
    for (int i = actor->members[EPI_PORT].count; i--;) {
        epi_node *port = actor->members[EPI_PORT].items[i];
        if (!(port->flags & EPI_NODE_INPUT)) continue;
        add_port(loader, helper, port->site.name, EPI_NODE_INPUT,
                 port->outside.count ? port->outside.items[0] : NULL);
        epi_tree_remove(loader, port);
    }
    for (int i = 0; i < actor->members[EPI_PROPERTY].count; i++) {
        const epi_node *own = actor->members[EPI_PROPERTY].items[i];
        if (own->role == EPI_ROLE_EXPRESSION) epi_tree_copy(loader, own, helper, own->site.name);
    }
    epi_node *signal = epi_tree_add(loader, container, EPI_RELATION, name, NULL, NULL);
    add_port(loader, helper, "output", EPI_NODE_OUTPUT, signal);
    add_port(loader, actor, "delayed", EPI_NODE_INPUT, signal);

    epi_node *expression = epi_node_member(actor, EPI_PROPERTY, "expression");
    epi_node *equations =
        epi_tree_add(loader, helper, EPI_ENTITY, "equations", epi_equations_class.name, NULL);
    epi_node *text = epi_tree_add(loader, equations, EPI_PROPERTY, "equations",
                                  "ptolemy.kernel.util.StringAttribute",
                                  epi_format(cx, "output = (%s)", expression->text));
    epi_tree_set_class(loader, text, EPI_EQUATIONS_TEXT);
    text->site.file = expression->site.file;
    text->site.line = expression->site.line;
    expression->text = "delayed";
}
