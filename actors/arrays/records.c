/* Records to and from ports that the model adds, one for each field. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

/* The ports that stand for fields. */
typedef struct {
    epi_unit *unit;
    int count;
    int *ports;
    const char **labels;
} fields;

/* One field of the record type on a port. */
typedef struct {
    epi_port *record;
    const char *label;
} field;

static const char *shown_name(const epi_port *port) {
    const char *shown = epi_node_display_name(port->node);
    return shown && *shown ? shown : port->node->site.name;
}

static const char *own_name(const epi_port *port) { return port->node->site.name; }

static bool is_fed_input(const epi_model *model, const epi_port *port) {
    return port->flags & EPI_IN && port->fed;
}

static bool is_input(const epi_model *model, const epi_port *port) { return port->flags & EPI_IN; }

static bool feeds_something(const epi_model *model, const epi_port *port) {
    return port->senders && model->senders.items[port->first_sender].receivers.count;
}

static fields *plan_fields(epi_elab *e, epi_unit *unit, const char *(*label)(const epi_port *),
                           bool (*counts)(const epi_model *, const epi_port *)) {
    epi_ctx *cx = epi_elab_ctx(e);
    fields *f = EPI_NEW(cx, fields, 1);
    *f = (fields){unit, 0, EPI_NEW(cx, int, unit->port_count),
                  EPI_NEW(cx, const char *, unit->port_count)};
    for (int p = unit->def->port_count; p < unit->port_count; p++) {
        if (!counts(epi_elab_model(e), &unit->ports[p])) continue;
        f->ports[f->count] = p;
        f->labels[f->count++] = label(&unit->ports[p]);
    }
    unit->plan = f;
    return f;
}

static epi_typevar *type_at(const fields *f, int i) { return &f->unit->ports[f->ports[i]].type; }

static const epi_type *record_type(epi_elab *e, void *user) {
    const fields *f = user;
    const epi_type **types = EPI_NEW(epi_elab_ctx(e), const epi_type *, f->count);
    for (int i = 0; i < f->count; i++) types[i] = epi_elab_type(e, type_at(f, i));
    return epi_type_record(epi_elab_ctx(e), f->labels, types, f->count);
}

static const epi_type *field_type(epi_elab *e, void *user) {
    const field *f = user;
    const epi_type *record = epi_elab_type(e, &f->record->type);
    const epi_type *type = record->kind == EPI_RECORD ? epi_type_field(record, f->label) : NULL;
    return type ? type : epi_type_basic(EPI_UNKNOWN);
}

static void follow_field(epi_elab *e, const fields *f, int i, epi_port *record,
                         epi_type_rule *rule) {
    field *one = EPI_NEW(epi_elab_ctx(e), field, 1);
    *one = (field){record, f->labels[i]};
    epi_type_at_least_rule(e, type_at(f, i), rule, one);
}

/* RecordAssembler and OrderedRecordAssembler */

enum { OUTPUT, INPUT };

static const epi_port_def assembler_ports[] = {[OUTPUT] = {"output", EPI_OUT}};

static void declare_assembler(epi_elab *e, epi_unit *unit) {
    fields *f = plan_fields(e, unit, shown_name, is_fed_input);
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, record_type, f);
    for (int i = 0; i < f->count; i++) {
        unit->ports[f->ports[i]].flags |= EPI_NEEDED;
        if (!type_at(f, i)->declared) follow_field(e, f, i, &unit->ports[OUTPUT], field_type);
    }
}

static void assemble(epi_actor *a, epi_record_order order) {
    const fields *f = a->plan;
    epi_value *values = EPI_NEW(a->cx, epi_value, f->count);
    for (int i = 0; i < f->count; i++) values[i] = epi_in(a, f->ports[i]);
    epi_send(a, OUTPUT, epi_record(a->cx, f->labels, values, f->count, order));
}

static void fire_sorted(epi_actor *a, void *state) { assemble(a, EPI_SORTED); }
static void fire_ordered(epi_actor *a, void *state) { assemble(a, EPI_ORDERED); }

static bool lower_assembly(epi_lowering *l, const epi_actor *a, epi_record_order order) {
    const fields *f = a->plan;
    epi_symbolic_field *parts = epi_symbolic_new_fields(epi_lower_tape(l), f->count);
    for (int i = 0; i < f->count; i++)
        parts[i] = (epi_symbolic_field){f->labels[i], epi_lower_in(l, f->ports[i], 0)};
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_record(epi_lower_tape(l), parts, f->count, order));
    return true;
}

static bool lower_sorted(epi_lowering *l, epi_actor *a) { return lower_assembly(l, a, EPI_SORTED); }
static bool lower_ordered(epi_lowering *l, epi_actor *a) {
    return lower_assembly(l, a, EPI_ORDERED);
}

const epi_class epi_record_assembler_class = {
    .name = "ptolemy.actor.lib.RecordAssembler",
    .doc = "Makes a record with a field for each input port that the model adds and connects.",
    .traits = EPI_OPEN,
    EPI_PORTS(assembler_ports),
    .added_ports = EPI_OPTIONAL,
    .declare = declare_assembler,
    .fire = fire_sorted,
    .lower = lower_sorted,
};

const epi_class epi_ordered_record_assembler_class = {
    .name = "ptolemy.actor.lib.OrderedRecordAssembler",
    .doc = "As RecordAssembler, but the fields keep the order of the ports.",
    .traits = EPI_OPEN,
    EPI_PORTS(assembler_ports),
    .added_ports = EPI_OPTIONAL,
    .declare = declare_assembler,
    .fire = fire_ordered,
    .lower = lower_ordered,
};

/* RecordUpdater */

static const epi_port_def updater_ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [INPUT] = {"input", EPI_IN | EPI_NEEDED},
};

/* Where a label is in a list, at whose end it is put if it is new. */
static int place_of(const char **labels, int *count, const char *label) {
    for (int i = 0; i < *count; i++)
        if (epi_same(labels[i], label)) return i;
    labels[*count] = label;
    return (*count)++;
}

static const epi_type *updated_type(epi_elab *e, void *user) {
    const fields *f = user;
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_type *old = epi_elab_type(e, &f->unit->ports[INPUT].type);
    if (old->kind != EPI_RECORD) return old;
    const char **labels = EPI_NEW(cx, const char *, old->count + f->count);
    const epi_type **types = EPI_NEW(cx, const epi_type *, old->count + f->count);
    int count = 0;
    for (int i = 0; i < old->count; i++)
        types[place_of(labels, &count, old->labels[i])] = old->members[i];
    for (int i = 0; i < f->count; i++) {
        const epi_type **slot = &types[place_of(labels, &count, f->labels[i])];
        const epi_type *type = epi_elab_type(e, type_at(f, i));
        if (!*slot || epi_type_fits(*slot, type)) *slot = type;
    }
    return epi_type_record(cx, labels, types, count);
}

static void declare_updater(epi_elab *e, epi_unit *unit) {
    fields *f = plan_fields(e, unit, own_name, is_input);
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, updated_type, f);
}

static void update(epi_actor *a, void *state) {
    const fields *f = a->plan;
    const epi_value old = epi_in(a, INPUT);
    if (old.kind != EPI_RECORD)
        epi_fail(a, "the input must be a record, but is %s", epi_print(a->cx, old));
    int count = epi_length(a->cx, old);
    const char **labels = EPI_NEW(a->cx, const char *, count + f->count);
    epi_value *values = EPI_NEW(a->cx, epi_value, count + f->count);
    for (int i = 0; i < count; i++) {
        labels[i] = epi_record_label(old, i);
        values[i] = epi_items(a->cx, old)[i];
    }
    for (int i = 0; i < f->count; i++)
        values[place_of(labels, &count, f->labels[i])] = epi_in(a, f->ports[i]);
    epi_send(a, OUTPUT, epi_record(a->cx, labels, values, count, EPI_SORTED));
}

static bool lower_updater(epi_lowering *l, epi_actor *a) {
    const fields *f = a->plan;
    const epi_symbolic old = epi_lower_in(l, INPUT, 0);
    if (old.kind != EPI_RECORD) return false;
    int count = old.array->field_count;
    const char **labels = EPI_NEW(a->cx, const char *, count + f->count);
    epi_symbolic_field *parts = epi_symbolic_new_fields(epi_lower_tape(l), count + f->count);
    for (int i = 0; i < count; i++) labels[i] = (parts[i] = old.array->fields[i]).label;
    for (int i = 0; i < f->count; i++)
        parts[place_of(labels, &count, f->labels[i])] =
            (epi_symbolic_field){f->labels[i], epi_lower_in(l, f->ports[i], 0)};
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_record(epi_lower_tape(l), parts, count, EPI_SORTED));
    return true;
}

const epi_class epi_record_updater_class = {
    .name = "ptolemy.actor.lib.RecordUpdater",
    .doc = "Adds or replaces a field of a record for each input port that the model adds.",
    .traits = EPI_OPEN,
    EPI_PORTS(updater_ports),
    .added_ports = EPI_NEEDED,
    .declare = declare_updater,
    .fire = update,
    .lower = lower_updater,
};

/* RecordDisassembler */

enum { RECORD };

static const epi_port_def disassembler_ports[] = {[RECORD] = {"input", EPI_IN}};

/* A rising record type only loses fields, so one that is missing now is missing for good. */
static const epi_type *required_field_type(epi_elab *e, void *user) {
    const field *f = user;
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_type *record = epi_elab_type(e, &f->record->type);
    if (record->kind == EPI_UNKNOWN ||
        (record->kind == EPI_RECORD && epi_type_field(record, f->label)))
        return field_type(e, user);
    epi_near near = {.wanted = f->label};
    for (int i = 0; record->kind == EPI_RECORD && i < record->count; i++)
        epi_near_offer(&near, record->labels[i]);
    epi_raise_at(cx, EPI_FAULT_MODEL, &f->record->node->site,
                 "the input has the type %s, with no field for the output '%s'%s",
                 epi_type_print(cx, record), f->label, epi_near_hint(cx, &near));
}

static void declare_disassembler(epi_elab *e, epi_unit *unit) {
    fields *f = plan_fields(e, unit, shown_name, feeds_something);
    for (int i = 0; i < f->count; i++)
        follow_field(e, f, i, &unit->ports[RECORD], required_field_type);
    if (epi_elab_backward(e, unit))
        epi_type_at_least_rule(e, &unit->ports[RECORD].type, record_type, f);
}

static void disassemble(epi_actor *a, void *state) {
    const fields *f = a->plan;
    for (int i = 0; epi_present(a, RECORD) && i < f->count; i++)
        epi_send(a, f->ports[i], epi_record_get(a->cx, epi_in(a, RECORD), f->labels[i]));
}

static bool lower_disassembler(epi_lowering *l, epi_actor *a) {
    const fields *f = a->plan;
    const epi_symbolic record = epi_lower_in(l, RECORD, 0);
    for (int i = 0; !epi_symbolic_is_absent(record) && i < f->count; i++)
        epi_lower_out(l, f->ports[i], 0, epi_symbolic_field_of(record, f->labels[i]));
    return true;
}

const epi_class epi_record_disassembler_class = {
    .name = "ptolemy.actor.lib.RecordDisassembler",
    .doc = "Sends each field of a record to the output port of that name, which the model adds.",
    .traits = EPI_OPEN,
    EPI_PORTS(disassembler_ports),
    .declare = declare_disassembler,
    .fire = disassemble,
    .lower = lower_disassembler,
};
