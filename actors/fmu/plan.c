/* From an FMU's description to the ports, parameters and plan of an actor. */
#include "actors/fmu/fmu.h"
#include "actors/fmu/import.h"
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/file_path.h"
#include "kernel/value/decimal.h"

/* The folders of this platform's binaries in FMI 2.0 and 3.0. */
#if defined(__APPLE__)
#define SYSTEM "darwin"
#define EXTENSION ".dylib"
#else
#define SYSTEM "linux"
#define EXTENSION ".so"
#endif
#if defined(__x86_64__)
static const char *const platforms[] = {SYSTEM "64", "x86_64-" SYSTEM};
#elif defined(__aarch64__)
static const char *const platforms[] = {SYSTEM "64", "aarch64-" SYSTEM};
#else
static const char *const platforms[] = {SYSTEM "32", "x86-" SYSTEM};
#endif

const char *epi_fmu_platform(int version) { return platforms[version - 2]; }
const char *const epi_fmu_extension = EXTENSION;

static epi_value own_param(epi_elab *e, const epi_node *node, int index) {
    const epi_value v = epi_elab_value(e, node->members[EPI_PROPERTY].items[index]);
    epi_elab_ctx(e)->site = &node->site;
    return v;
}

/* Actors that name one file share its description and its folder. */
static const epi_fmu_description *description_of(epi_elab *e, const epi_node *node) {
    const char *name = epi_chars(epi_elab_ctx(e), own_param(e, node, EPI_FMU_FILE));
    const char *path = *name ? epi_file_path(epi_elab_ctx(e), epi_elab_model(e), name) : NULL;
    if (!path) epi_raise(epi_elab_ctx(e), "set fmuFile to the path of an .fmu file");
    epi_fmu_description *d = epi_table_get(epi_elab_cache(e), &epi_fmu_class, path);
    if (!d)
        epi_table_put(epi_elab_ctx(e), epi_elab_cache(e), &epi_fmu_class, path,
                      d = epi_fmu_describe(epi_elab_ctx(e), path));
    return d;
}

static const epi_fmu_variable *named(const epi_fmu_description *d, const epi_node *node) {
    return epi_table_get(&d->by_label, NULL, node->site.name);
}

static const char *hint(epi_ctx *cx, const epi_fmu_description *d, const epi_node *node) {
    epi_near near = {.wanted = node->site.name};
    for (int i = 0; i < d->variables.count; i++) epi_near_offer(&near, d->variables.items[i].label);
    return epi_near_hint(cx, &near);
}

/* Ports */

static void check_port(epi_elab *e, const epi_fmu_description *d, epi_node *port) {
    const epi_fmu_variable *v = named(d, port);
    if (!v)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->site,
                     "the FMU has no variable '%s'%s", port->site.name,
                     hint(epi_elab_ctx(e), d, port));
    if (!(port->flags & (EPI_NODE_INPUT | EPI_NODE_OUTPUT)))
        port->flags |= v->is_tunable ? EPI_NODE_INPUT : EPI_NODE_OUTPUT;
    if (port->flags & EPI_NODE_INPUT && (!v->is_tunable || port->flags & EPI_NODE_OUTPUT))
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->site,
                     "the FMU's '%s' is neither an input nor a tunable parameter, so nothing can "
                     "feed it",
                     v->name);
    epi_table_put(epi_elab_ctx(e), epi_elab_cache(e), epi_node_parent(port), v->label, port);
}

static void add_ports(epi_elab *e, const epi_fmu_description *d, epi_node *node) {
    for (int i = 0; i < node->members[EPI_PORT].count; i++)
        check_port(e, d, node->members[EPI_PORT].items[i]);
    for (int i = 0; i < d->variables.count; i++) {
        const epi_fmu_variable *v = &d->variables.items[i];
        const bool is_input = v->causality == EPI_FMU_INPUT;
        if ((is_input || v->causality == EPI_FMU_OUTPUT) &&
            !epi_table_get(epi_elab_cache(e), node, v->label))
            epi_tree_add(epi_elab_loader(e), node, EPI_PORT, v->label, NULL, NULL)->flags |=
                is_input ? EPI_NODE_INPUT : EPI_NODE_OUTPUT;
    }
}

/* Parameters */

const char *epi_fmu_literal(epi_ctx *cx, const char *value) {
    epi_text text = {.cx = cx};
    for (; *value; value++) epi_text_printf(&text, *value == '$' ? "$%c" : "%c", *value);
    return epi_text_chars(&text);
}

void epi_fmu_write_value(epi_text *text, epi_value v) {
    char digits[EPI_DOUBLE_TEXT];
    if (v.kind == EPI_DOUBLE) {
        epi_text_add(text, digits, epi_double_full(v.real, digits));
    } else if (v.kind == EPI_ARRAY) {
        for (int i = 0; i < epi_length(text->cx, v); i++) {
            epi_text_printf(text, "%s", i ? ", " : "{");
            epi_fmu_write_value(text, epi_items(text->cx, v)[i]);
        }
        epi_text_printf(text, "}");
    } else if (v.kind == EPI_LONG && v.integer == INT64_MIN) {
        epi_text_printf(text, "MinLong");
    } else if (v.kind == EPI_INT && v.integer == INT32_MIN) {
        epi_text_printf(text, "MinInt");
    } else if (epi_is_present(v)) {
        epi_text_printf(text, "%s", epi_print(text->cx, v));
    }
}

static bool is_text(const epi_fmu_variable *v) {
    return v->kind == EPI_STRING && !v->dimensions.count;
}

static const char *start_text(epi_ctx *cx, const epi_fmu_variable *v) {
    if (v->start.kind == EPI_STRING) return epi_fmu_literal(cx, epi_chars(cx, v->start));
    epi_text text = {.cx = cx};
    epi_fmu_write_value(&text, v->start);
    return epi_text_chars(&text);
}

static bool is_reserved(const char *name) {
    for (int i = 0; i < epi_fmu_class.param_count; i++)
        if (epi_same(name, epi_fmu_class.params[i].name)) return true;
    return epi_same(name, EPI_FMU_ALONE);
}

/* A name with periods becomes nested properties, so that its path is the name. */
static epi_node *add_parameter(epi_elab *e, epi_node *holder, const epi_fmu_variable *v) {
    const char *name = v->name;
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1)
        holder =
            epi_tree_add(epi_elab_loader(e), holder, EPI_PROPERTY,
                         epi_copy_text(epi_elab_ctx(e), name, (size_t)(dot - name)), NULL, NULL);
    return epi_tree_add(epi_elab_loader(e), holder, EPI_PROPERTY, name,
                        is_text(v) ? "StringParameter" : "Parameter",
                        start_text(epi_elab_ctx(e), v));
}

static epi_node *holder_of(const epi_node *node) {
    return epi_node_member(node, EPI_PROPERTY, EPI_FMU_ALONE) ? epi_node_parent(node)
                                                              : (epi_node *)node;
}

/* The cache gives each variable's parameter by (the actor's name, the variable's label). */
static epi_node *parameter_of(epi_elab *e, const epi_node *node, const epi_fmu_variable *v) {
    return epi_table_get(epi_elab_cache(e), &node->site.name, v->label);
}

/* Files saved by Ptolemy II have parameters for all variables, and others of its own. */
static void adopt_parameter(epi_elab *e, const epi_fmu_description *d, const epi_node *node,
                            epi_node *given) {
    if (!given->text || is_reserved(given->site.name)) return;
    const epi_fmu_variable *v = named(d, given);
    if (v && v->is_settable) {
        if (is_text(v)) given->role = EPI_ROLE_STRING;
        epi_table_put(epi_elab_ctx(e), epi_elab_cache(e), &node->site.name, v->label, given);
    } else if (given->flags & EPI_NODE_SHORT_FORM && (v || *given->site.name != '_')) {
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &given->site,
                     v ? "the FMU's '%s' is constant or calculated, so it cannot be set%s"
                       : "the FMU has no variable '%s'%s",
                     given->site.name, v ? "" : hint(epi_elab_ctx(e), d, given));
    }
}

void epi_fmu_expand(epi_elab *e, epi_node *node) {
    const epi_fmu_description *d = description_of(e, node);
    add_ports(e, d, node);
    for (int i = 0; i < node->members[EPI_PROPERTY].count; i++)
        adopt_parameter(e, d, node, node->members[EPI_PROPERTY].items[i]);
    for (int i = 0; i < d->variables.count; i++) {
        const epi_fmu_variable *v = &d->variables.items[i];
        if (v->is_settable && !is_reserved(v->name) && !parameter_of(e, node, v))
            epi_table_put(epi_elab_ctx(e), epi_elab_cache(e), &node->site.name, v->label,
                          add_parameter(e, holder_of(node), v));
    }
}

/* The interface and the binary */

static epi_fmu_interface choose_interface(epi_elab *e, const epi_unit *unit,
                                          const epi_fmu_description *d) {
    const int choice = (int)epi_elab_param(e, unit, EPI_FMU_INTERFACE).detail;
    const bool has_solver = unit->parent->def->directing->domain == EPI_DOMAIN_CONTINUOUS ||
                            epi_node_member(unit->parent->director_node, EPI_PROPERTY, "QSSSolver");
    const int wanted = choice ? choice - 1 : has_solver ? EPI_MODEL_EXCHANGE : EPI_CO_SIMULATION;
    if (d->interfaces[wanted].identifier) return (epi_fmu_interface)wanted;
    if (!choice) return (epi_fmu_interface)!wanted;
    epi_raise_at(epi_elab_ctx(e), EPI_FAULT_UNSUPPORTED, &unit->node->site,
                 "%s does not offer %s; set interface to %s", d->archive->path,
                 epi_fmu_interface_names[wanted], epi_fmu_interface_names[!wanted]);
}

/* Names the first file of each folder of binaries, which shows a wrong name as well as a platform.
 */
static const char *other_binaries(epi_ctx *cx, const epi_archive *archive) {
    epi_text list = {.cx = cx};
    const size_t prefix = strlen("binaries/");
    for (int i = 0; i < archive->members.count; i++) {
        const char *name = archive->members.items[i].name;
        if (strncmp(name, "binaries/", prefix) != 0 || name[strlen(name) - 1] == '/') continue;
        const char *folder = epi_copy_text(cx, name, prefix + strcspn(name + prefix, "/"));
        if (!strstr(epi_text_chars(&list), folder))
            epi_text_printf(&list, "%s%s", list.length ? ", " : "", name);
    }
    return list.length ? list.chars : "no binaries at all";
}

static void unpack(epi_elab *e, epi_fmu_binary *binary) {
    epi_archive *archive = binary->description->archive;
    const int version = binary->description->version;
    const char *name = binary->can->identifier;
    /* Some tools give FMI 2.0 the folders of 3.0, which can name more processors. */
    const char *folder = epi_format(epi_elab_ctx(e), "binaries/%s/", platforms[1]);
    binary->library = epi_format(epi_elab_ctx(e), "%s%s" EXTENSION, folder, name);
    if (version == 2 && !epi_archive_find(archive, binary->library)) {
        folder = epi_format(epi_elab_ctx(e), "binaries/%s/", platforms[0]);
        binary->library = epi_format(epi_elab_ctx(e), "%s%s" EXTENSION, folder, name);
    }
    if (!epi_archive_find(archive, binary->library))
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_UNSUPPORTED, NULL,
                     "%s has no binary for this platform: it lacks %s, and has %s; export it "
                     "again for %s",
                     archive->path, binary->library, other_binaries(epi_elab_ctx(e), archive),
                     platforms[version - 2]);
    if (!archive->folder)
        epi_archive_unpack(epi_elab_ctx(e), archive, (const char *[]){folder, "resources/", NULL});
}

void epi_fmu_discard_files(const epi_model *model) {
    for (int i = 0; i < model->units.count; i++) {
        const epi_unit *unit = model->units.items[i];
        const epi_fmu_plan *plan = unit->def == &epi_fmu_class ? unit->plan : NULL;
        if (plan) epi_archive_discard(plan->binary.description->archive);
    }
}

/* The plan */

static epi_fmu_sized sized(epi_elab *e, const epi_unit *unit, const epi_fmu_variable *v) {
    double count = 1;
    for (int i = 0; i < v->dimensions.count; i++) {
        const epi_fmu_dimension dimension = v->dimensions.items[i];
        epi_value length = epi_long(dimension.length);
        if (dimension.parameter) {
            const epi_node *parameter = parameter_of(e, unit->node, dimension.parameter);
            length = parameter ? epi_elab_value(e, parameter) : dimension.parameter->start;
        }
        const double n =
            length.kind == EPI_LONG ? (double)length.integer : epi_real(epi_elab_ctx(e), length);
        count = n >= 0 ? count * n : NAN;
    }
    if (!(count <= EPI_MAX_ELEMENTS))
        epi_raise(epi_elab_ctx(e), "the size of the FMU's '%s' must be from 0 to %d", v->name,
                  EPI_MAX_ELEMENTS);
    return (epi_fmu_sized){v, (int)count};
}

static int total_size(epi_elab *e, const epi_unit *unit, const epi_fmu_variables *list) {
    int total = 0;
    for (int i = 0; i < list->count; i++)
        if ((total += sized(e, unit, list->items[i]).count) > EPI_MAX_ELEMENTS)
            epi_raise(epi_elab_ctx(e), "the FMU has more than %d states or indicators",
                      EPI_MAX_ELEMENTS);
    return total;
}

static const epi_fmu_driver *choose_driver(epi_elab *e, epi_unit *unit,
                                           epi_fmu_interface interface) {
    const epi_domain domain = unit->parent->def->directing->domain;
    if (domain != EPI_DOMAIN_CONTINUOUS && domain != EPI_DOMAIN_DE)
        epi_raise(epi_elab_ctx(e),
                  "an FMU needs a Continuous, DE or QSS director; put it in a composite "
                  "that has one");
    if (domain == EPI_DOMAIN_DE) unit->traits |= EPI_EAGER;
    if (interface == EPI_CO_SIMULATION) return &epi_fmu_co_simulation;
    return domain == EPI_DOMAIN_DE ? &epi_fmu_quantized : &epi_fmu_exchange;
}

void epi_fmu_declare(epi_elab *e, epi_unit *unit) {
    const epi_fmu_description *d = description_of(e, unit->node);
    const epi_fmu_interface interface = choose_interface(e, unit, d);
    epi_fmu_plan *plan = EPI_NEW(epi_elab_ctx(e), epi_fmu_plan, 1);
    plan->binary = (epi_fmu_binary){d, interface, &d->interfaces[interface]};
    plan->driver = choose_driver(e, unit, interface);
    plan->is_alone = holder_of(unit->node) != unit->node;
    unit->plan = plan;
    if (interface == EPI_MODEL_EXCHANGE) {
        plan->states = total_size(e, unit, &d->derivatives);
        plan->indicators = d->indicator_count + total_size(e, unit, &d->indicators);
    }
    for (int i = 0; i < unit->port_count; i++) {
        const epi_fmu_variable *v = named(d, unit->ports[i].node);
        const epi_type *type = epi_type_basic(v->kind);
        epi_type_declare(e, &unit->ports[i].type,
                         v->dimensions.count ? epi_type_array(epi_elab_ctx(e), type, -1) : type);
        if (unit->ports[i].flags & EPI_OUT && unit->ports[i].senders)
            EPI_APPEND(epi_elab_ctx(e), plan->outputs, (epi_fmu_link){sized(e, unit, v), i, -1});
    }
    epi_fmu_order_outputs(e, unit, plan);
    epi_elab_model(e)->is_lone_fmu |= plan->is_alone;
    if (plan->is_alone) epi_fmu_name_results(epi_elab_model(e), unit);
}

static void link_parameter(epi_elab *e, const epi_unit *unit, epi_fmu_plan *plan,
                           const epi_fmu_variable *v) {
    const epi_node *node = parameter_of(e, unit->node, v);
    if (!node) return;
    const epi_param *param = &epi_elab_model(e)->params.items[node->slot];
    if (!param->varies && (!epi_is_present(param->value) || epi_identical(param->value, v->start) ||
                           epi_same(node->text, start_text(epi_elab_ctx(e), v))))
        return;
    const epi_fmu_link link = {sized(e, unit, v), -1, node->slot};
    epi_elab_ctx(e)->site = &node->site;
    if (epi_is_present(param->value))
        epi_fmu_check_value(epi_elab_ctx(e), link.sized, param->value);
    EPI_APPEND(epi_elab_ctx(e), plan->settings, link);
    if (param->varies && v->is_tunable) EPI_APPEND(epi_elab_ctx(e), plan->feeds, link);
}

/* A connected port takes over from the parameter of the same variable. */
static void link_input(epi_elab *e, const epi_unit *unit, epi_fmu_plan *plan, int port) {
    const epi_fmu_variable *v = named(plan->binary.description, unit->ports[port].node);
    for (int i = 0; i < plan->feeds.count; i++) {
        if (plan->feeds.items[i].sized.variable != v) continue;
        plan->feeds.items[i].port = port;
        return;
    }
    EPI_APPEND(epi_elab_ctx(e), plan->feeds, (epi_fmu_link){sized(e, unit, v), port, -1});
}

void epi_fmu_prepare(epi_elab *e, epi_unit *unit) {
    epi_fmu_plan *plan = (epi_fmu_plan *)unit->plan;
    const epi_fmu_description *d = plan->binary.description;
    for (int i = 0; i < d->variables.count; i++)
        link_parameter(e, unit, plan, &d->variables.items[i]);
    epi_elab_ctx(e)->site = &unit->node->site;
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].receivers) link_input(e, unit, plan, i);
    epi_fmu_order_start(e, unit, plan);
    unpack(e, &plan->binary);
}
