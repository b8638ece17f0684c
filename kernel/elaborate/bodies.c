/* Contacts read their bodies. In a class, _reads="mass = impulse.mass" makes a parameter follow
 * that of the body at the other end of a port. */
#include "kernel/elaborate/bodies.h"

#include "kernel/elaborate/stages.h"

/* Finding a body */

static bool passes_on(const epi_node *outer, const epi_node *inner) {
    for (int i = 0; i < epi_inside(outer)->count; i++)
        for (int k = 0; epi_inside(outer)->items[i] && k < inner->outside.count; k++)
            if (epi_inside(outer)->items[i] == inner->outside.items[k]) return true;
    return false;
}

/* The innermost entity counts, as its own parameter is the one that acts. */
static epi_body_parameter behind(const epi_node *port, const char *end, const char *name) {
    const epi_node *entity = epi_node_parent(port), *container = epi_node_parent(entity);
    const epi_node *parameter = epi_node_member(entity, EPI_PROPERTY, name);
    if (parameter && epi_node_is_variable(parameter) && !strncmp(port->site.name, end, strlen(end)))
        return (epi_body_parameter){parameter,
                                    port->generation && parameter->generation >= port->generation};
    for (int i = 0; container && i < container->members[EPI_PORT].count; i++) {
        const epi_node *outer = container->members[EPI_PORT].items[i];
        if (!passes_on(outer, port)) continue;
        const epi_body_parameter found = behind(outer, end, name);
        if (found.parameter) return found;
    }
    return (epi_body_parameter){0};
}

epi_body_parameter epi_find_body_parameter(const epi_model *model, const epi_port *port,
                                           int channel, const char *end, const char *name) {
    const bool reads = port->flags & EPI_IN;
    epi_body_parameter only = {0};
    if (channel >= (reads ? port->receivers : port->senders)) return only;
    const epi_ints *ends = reads ? &model->receivers.items[port->first_receiver + channel].senders
                                 : &model->senders.items[port->first_sender + channel].receivers;
    for (const int *i = ends->items; i < ends->items + ends->count; i++) {
        const epi_endpoint at = reads ? model->senders.items[*i].at : model->receivers.items[*i].at;
        if (epi_unit_is_probe(model->units.items[at.unit])) continue;
        const epi_body_parameter found = behind(epi_port_at(model, at)->node, end, name);
        if (found.parameter && only.parameter && found.parameter != only.parameter)
            return (epi_body_parameter){0};
        if (found.parameter) only = found;
    }
    return only;
}

/* Clauses */

/* The port of an actor that a contact's own port stands for, or NULL. */
static const epi_port *actor_port(const epi_elab *e, const epi_node *port) {
    const int unit = epi_node_parent(port)->slot;
    if (unit >= 0 && port->slot >= 0) return &e->model->units.items[unit]->ports[port->slot];
    for (int i = 0; i < epi_inside(port)->count; i++) {
        const epi_nodes *linked =
            epi_inside(port)->items[i] ? &epi_inside(port)->items[i]->outside : NULL;
        for (int k = 0; linked && k < linked->count; k++) {
            const epi_node *inner = linked->items[k];
            const unsigned direction = port->flags & (EPI_NODE_INPUT | EPI_NODE_OUTPUT);
            if (inner && inner != port && inner->flags & direction) return actor_port(e, inner);
        }
    }
    return NULL;
}

typedef struct {
    epi_elab *e;
    const epi_node *contact;
    epi_node *parameter;
    const epi_node *last; /* of the bodies' parameters */
    bool lacks_body, has_default;
} reading;

/* "x1.radius" is the radius of the body whose port x feeds x1. */
static void find_source(void *user, const char *name) {
    reading *r = user;
    epi_ctx *cx = r->e->cx;
    const char *dot = strchr(name, '.');
    const epi_node *own =
        dot ? epi_node_member(r->contact, EPI_PORT, epi_copy_text(cx, name, (size_t)(dot - name)))
            : NULL;
    if (!own) return;
    const epi_port *port = actor_port(r->e, own);
    const char *end = epi_copy_text(cx, name, strcspn(name, ".0123456789"));
    const epi_body_parameter found =
        port ? epi_find_body_parameter(r->e->model, port, 0, end, dot + 1)
             : (epi_body_parameter){0};
    r->lacks_body |= !found.parameter;
    r->has_default |= found.is_default;
    if (found.parameter)
        epi_table_put(cx, &r->e->cache, r->parameter, epi_format(cx, "%s", name),
                      (void *)(r->last = found.parameter));
}

static bool is_given(const epi_node *parameter, const epi_node *clauses) {
    return parameter->generation < clauses->generation;
}

static const epi_node *clauses_of(const epi_node *entity) {
    const epi_node *clauses =
        entity->kind == EPI_ENTITY ? epi_node_member(entity, EPI_PROPERTY, "_reads") : NULL;
    return clauses && clauses->text ? clauses : NULL;
}

/* A value that the model gives to the contact, which must agree with what is then read. */
typedef struct {
    const epi_node *parameter, *source;
    epi_value value;
} claim;

typedef struct {
    epi_elab *e;
    const epi_node *contact;
    EPI_VECTOR(claim) claims;
    bool has_changed;
} survey;

static void read_clause(survey *s, const epi_node *clauses, epi_clause clause) {
    epi_elab *e = s->e;
    reading r = {e, s->contact, epi_node_member(s->contact, EPI_PROPERTY, clause.left)};
    const epi_expr *expr = epi_expr_parse(e->cx, clause.right, EPI_DIALECT_PLAIN);
    if (!r.parameter || !epi_node_is_variable(r.parameter) || !expr)
        epi_raise(e->cx, "a clause is a parameter of the class and what it reads, such as "
                         "mass = impulse.mass");
    epi_expr_names(e->cx, expr, find_source, &r);
    epi_param *param = &e->model->params.items[r.parameter->slot];
    if (r.lacks_body || !r.last) return;
    if (is_given(r.parameter, clauses) || param->varies) {
        if (*clause.relation == '~' && r.has_default) return;
        param->structural |= param->varies;
        EPI_APPEND(e->cx, s->claims, (claim){r.parameter, r.last, param->value});
    }
    epi_replace_formula(e, r.parameter, expr);
    s->has_changed = true;
}

static void read_clauses(epi_elab *e, void *arg) {
    survey *s = arg;
    const epi_node *clauses = clauses_of(s->contact);
    epi_clause clause;
    for (const char *text = clauses->text; epi_next_clause(e->cx, &text, &clause);)
        read_clause(s, clauses, clause);
}

static void visit(void *user, epi_node *node) {
    survey *s = user;
    s->contact = node;
    if (clauses_of(node) && epi_node_parent(node))
        epi_attempt(s->e, &clauses_of(node)->site, read_clauses, s);
}

static void check_claim(epi_elab *e, void *arg) {
    const claim *c = arg;
    if (!epi_is_present(c->value)) return;
    const double given = epi_real(e->cx, c->value);
    const double read = epi_real(e->cx, e->model->params.items[c->parameter->slot].value);
    if (!epi_agree(given, read))
        epi_raise(e->cx,
                  "it is %.9g, but by %s it must be %.9g; leave it out, and it is read there",
                  given, epi_node_label(e->cx, c->source), read);
}

void epi_read_bodies(epi_elab *e) {
    survey s = {e};
    if (!e->has_contacts) return;
    epi_node_walk(e->tree, visit, &s);
    if (s.has_changed && !e->first_problem) epi_evaluate_again(e);
    const bool are_read = !e->first_problem;
    for (claim *c = s.claims.items; are_read && c < s.claims.items + s.claims.count; c++)
        epi_attempt(e, &c->parameter->site, check_claim, c);
}

void epi_write_what_was_read(epi_loader *loader, epi_node *contact, const epi_model *model,
                             const epi_node *twin) {
    epi_ctx *cx = epi_loader_ctx(loader);
    if (!clauses_of(contact)) return;
    epi_clause clause;
    for (const char *text = clauses_of(contact)->text;
         twin && epi_next_clause(cx, &text, &clause);) {
        const epi_node *read = epi_node_member(twin, EPI_PROPERTY, clause.left);
        if (!read || !(read->flags & EPI_NODE_READS_BODY) || is_given(read, clauses_of(twin)))
            continue;
        const double x = epi_real(cx, model->params.items[read->slot].value);
        epi_node_member(contact, EPI_PROPERTY, clause.left)->text =
            isinf(x) ? "Infinity" : epi_format(cx, "%.16e", x);
    }
    epi_tree_remove(loader, (epi_node *)clauses_of(contact));
}
