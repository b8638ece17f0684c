/* Building a class from a user's description. */
#include "api/type.h"

enum { MOST_PORTS = 32, MOST_MEMORIES = 255, MOST_VARIABLES = 768, LARGEST_STATE = 32 << 10 };

/* One addition to a registry or to a type. */
typedef struct {
    epicycle_registry *registry;
    epicycle_type *type;
    const char *name, *text, *token_type;
    unsigned flags;
} addition;

static const char *copy(epi_ctx *cx, const char *text) {
    return text ? epi_format(cx, "%s", text) : NULL;
}

/* Brings the class up to date with the description. */
static void settle(epicycle_type *type) {
    epi_class *def = &type->def;
    def->ports = type->ports.items;
    def->port_count = type->ports.count;
    def->params = type->params.items;
    def->param_count = type->params.count;
    def->stepping = type->variables ? &epi_custom_stepping : NULL;
    def->state.tokens = (uint8_t)type->memories;
    def->state.lists = type->time_advance != NULL;
    def->state.size = (uint16_t)(epi_user_offset(type) + (type->state_size + 7) / 8 * 8);
    unsigned late = 0;
    for (int i = 0; i < def->port_count; i++)
        if (def->ports[i].flags & EPI_LATE) late |= EPI_BIT(i);
    for (int i = 0; i < def->port_count; i++)
        if (def->ports[i].flags & EPI_OUT) type->ports.items[i].ignores = late;
    if (late) def->traits |= EPI_NON_STRICT;
}

static epicycle_status amend(addition *a, void (*body)(void *arg)) {
    if (a->type) a->registry = a->type->registry;
    if (!a->registry) return EPICYCLE_BAD_USAGE;
    const epicycle_status status = epi_guard(&a->registry->reporter, &a->registry->cx, body, a);
    if (status) a->registry->is_faulty = true;
    if (a->type) settle(a->type);
    return status;
}

static void add_type(void *arg) {
    addition *a = arg;
    epi_ctx *cx = &a->registry->cx;
    if (!a->name || !*a->name) epi_raise(cx, "an actor type needs a name");
    for (int i = 0; i < a->registry->types.count; i++)
        if (epi_same(a->registry->types.items[i]->name, a->name))
            epi_raise(cx, "there is already an actor type %s", a->name);
    epicycle_type *type = EPI_NEW(cx, epicycle_type, 1);
    *type = (epicycle_type){epi_custom_class, a->registry};
    type->def.name = copy(cx, a->name);
    /* A short name that is spelt out takes precedence, so no new built-in class can displace it. */
    const char *dot = strrchr(type->def.name, '.');
    type->def.short_name = dot ? dot + 1 : type->def.name;
    type->def.doc = copy(cx, a->text ? a->text : "");
    EPI_APPEND(cx, a->registry->types, &type->def);
    a->type = type;
}

epicycle_type *epicycle_registry_add_type(epicycle_registry *registry, const char *name,
                                          const char *description, void *user) {
    addition a = {registry, .name = name, .text = description};
    if (amend(&a, add_type)) return NULL;
    a.type->user = user;
    return a.type;
}

static void check(const addition *a, bool holds, const char *rule) {
    if (!holds)
        epi_raise(&a->registry->cx, "%s%s%s: %s", a->type->def.name, a->name ? "." : "",
                  a->name ? a->name : "", rule);
}

static void check_name(const addition *a) {
    check(a, a->name && *a->name && !strchr(a->name, '.'),
          "a port or parameter needs a name without dots");
}

static unsigned port_flags(const addition *a) {
    /* In the order of the public flags' bits. */
    static const unsigned meanings[] = {EPI_IN,       EPI_OUT,    EPI_MULTI,
                                        EPI_OPTIONAL, EPI_NEEDED, EPI_LATE};
    check(a, a->flags < EPI_BIT(EPI_COUNT(meanings)),
          "this release does not know one of the flags");
    unsigned flags = 0;
    for (int i = 0; i < EPI_COUNT(meanings); i++)
        if (a->flags & EPI_BIT(i)) flags |= meanings[i];
    check(a, flags & EPI_OUT ? (flags & ~(unsigned)EPI_MULTI) == EPI_OUT : flags & EPI_IN,
          "a port is an input or an output, and only an input is optional, needed or delayed");
    check(a, !(flags & EPI_NEEDED && flags & EPI_LATE), "a delayed input cannot be needed");
    return a->type->time_advance && flags & EPI_IN ? EPI_IN | EPI_DEVS_INPUT : flags;
}

static void add_port(void *arg) {
    const addition *a = arg;
    epi_ctx *cx = &a->registry->cx;
    check_name(a);
    for (int i = 0; i < a->type->ports.count; i++)
        check(a, !epi_same(a->type->ports.items[i].name, a->name), "there is already such a port");
    check(a, a->type->ports.count < MOST_PORTS, "a type may have 32 ports at most");
    const epi_port_def port = {copy(cx, a->name), port_flags(a), copy(cx, a->token_type)};
    EPI_APPEND(cx, a->type->ports, port);
}

int epicycle_type_add_port(epicycle_type *type, const char *name, unsigned flags,
                           const char *token_type) {
    addition a = {.type = type, .name = name, .token_type = token_type, .flags = flags};
    return amend(&a, add_port) ? -1 : type->ports.count - 1;
}

static void add_parameter(void *arg) {
    const addition *a = arg;
    epi_ctx *cx = &a->registry->cx;
    check_name(a);
    for (int i = 0; i < a->type->params.count; i++)
        check(a, !epi_same(a->type->params.items[i].name, a->name),
              "there is already such a parameter");
    const epi_param_def param = {copy(cx, a->name), copy(cx, a->text), copy(cx, a->token_type)};
    EPI_APPEND(cx, a->type->params, param);
}

int epicycle_type_add_parameter(epicycle_type *type, const char *name,
                                const char *default_expression, const char *token_type) {
    addition a = {.type = type, .name = name, .text = default_expression, .token_type = token_type};
    return amend(&a, add_parameter) ? -1 : type->params.count - 1;
}

static void break_rule(void *arg) { check(arg, false, ((addition *)arg)->text); }

epicycle_status epi_refuse_for_type(epicycle_type *type, const char *rule) {
    return amend(&(addition){.type = type, .text = rule}, break_rule);
}

epicycle_status epicycle_type_set_state_size(epicycle_type *type, size_t size) {
    if (!type || size > LARGEST_STATE)
        return epi_refuse_for_type(type, "the state may be 32 KiB at most");
    type->state_size = size;
    settle(type);
    return EPICYCLE_OK;
}

int epicycle_type_add_memory(epicycle_type *type) {
    if (!type || type->memories == MOST_MEMORIES) {
        epi_refuse_for_type(type, "a type may have 255 memories at most");
        return -1;
    }
    type->memories++;
    settle(type);
    return type->memories - 1;
}

int epicycle_type_add_variable(epicycle_type *type) {
    if (type && type->time_advance) {
        epi_refuse_for_type(type, "a DEVS type has no continuous variables");
        return -1;
    }
    if (!type || type->variables == MOST_VARIABLES) {
        epi_refuse_for_type(type, "a type may have 768 variables at most");
        return -1;
    }
    type->variables++;
    settle(type);
    return type->variables - 1;
}

epicycle_status epicycle_type_on(epicycle_type *type, epicycle_hook hook,
                                 epicycle_actor_callback *callback) {
    if (!type || (unsigned)hook >= EPI_HOOK_COUNT)
        return epi_refuse_for_type(type, "this release has no such hook");
    if (type->time_advance && hook != EPICYCLE_START && hook != EPICYCLE_FINISH)
        return epi_refuse_for_type(type, "give a DEVS type its functions by epicycle_type_on_devs");
    type->hooks[hook] = callback;
    return EPICYCLE_OK;
}
