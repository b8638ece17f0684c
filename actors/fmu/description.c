/* Reading modelDescription.xml. */
#include "actors/fmu/description.h"

#include "kernel/base/files.h"
#include "kernel/moml/xml.h"
#include "kernel/value/decimal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (const epi_xml *child = (parent) ? (parent)->children : NULL; (child);                     \
         (child) = (child)->next)

/* Where the default experiment gives no step, the run is divided into this many. */
enum { USUAL_STEPS = 500 };

const char *const epi_fmu_interface_names[] = {"ModelExchange", "CoSimulation"};

const epi_fmi_type_def epi_fmi_types[] = {
    [EPI_FMI_FLOAT64] = {{"Real", "Float64"}, EPI_DOUBLE, 8},
    [EPI_FMI_FLOAT32] = {{NULL, "Float32"}, EPI_DOUBLE, 4},
    [EPI_FMI_INT8] = {{NULL, "Int8"}, EPI_INT, 1, INT8_MIN, INT8_MAX},
    [EPI_FMI_UINT8] = {{NULL, "UInt8"}, EPI_INT, 1, 0, UINT8_MAX},
    [EPI_FMI_INT16] = {{NULL, "Int16"}, EPI_INT, 2, INT16_MIN, INT16_MAX},
    [EPI_FMI_UINT16] = {{NULL, "UInt16"}, EPI_INT, 2, 0, UINT16_MAX},
    [EPI_FMI_INT32] = {{"Integer", "Int32"}, EPI_INT, 4, INT32_MIN, INT32_MAX},
    [EPI_FMI_UINT32] = {{NULL, "UInt32"}, EPI_LONG, 4, 0, UINT32_MAX},
    [EPI_FMI_INT64] = {{NULL, "Int64"}, EPI_LONG, 8, INT64_MIN, INT64_MAX},
    [EPI_FMI_UINT64] = {{NULL, "UInt64"}, EPI_LONG, 8, 0, INT64_MAX},
    [EPI_FMI_BOOLEAN] = {{"Boolean", "Boolean"}, EPI_BOOL, 4},
    [EPI_FMI_STRING] = {{"String", "String"}, EPI_STRING, sizeof(char *)},
    [EPI_FMI_BINARY] = {{NULL, "Binary"}, EPI_STRING, sizeof(char *)},
};

typedef struct {
    epi_ctx *cx;
    epi_fmu_description *d;
    const char *file;
    epi_table types;  /* the elements that hold their attributes */
    epi_table by_key; /* variables, by position from 1 in FMI 2.0 and by value reference in 3.0 */
} reader;

EPI_PRINTF(3, 4)
static _Noreturn void fail(const reader *r, const epi_xml *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    epi_raise_list(r->cx, EPI_FAULT_MODEL, &(epi_site){NULL, "", r->file, at->line}, format,
                   arguments);
}

/* Attributes */

static const epi_xml *child_tagged(const epi_xml *parent, const char *tag) {
    FOR_EACH_CHILD(child, parent)
    if (epi_same(child->tag, tag)) return child;
    return NULL;
}

static const char *required(const reader *r, const epi_xml *element, const char *name) {
    const char *text = epi_xml_get(element, name);
    if (!text) fail(r, element, "<%s> lacks the attribute %s", element->tag, name);
    return text;
}

static const char *word_or(const reader *r, const epi_xml *element, const char *name,
                           const char *otherwise) {
    const char *text = element ? epi_xml_get(element, name) : NULL;
    return text ? epi_trim(r->cx, text) : otherwise;
}

/* Takes the next word off a list, or returns NULL. */
static const char *next_word(const reader *r, const char **list) {
    const char *word = *list + strspn(*list, " \t\r\n");
    *list = word + strcspn(word, " \t\r\n");
    return *word ? epi_copy_text(r->cx, word, (size_t)(*list - word)) : NULL;
}

static double real_of(const reader *r, const epi_xml *at, const char *word) {
    if (epi_same(word + (*word == '-' || *word == '+'), "INF"))
        return *word == '-' ? -INFINITY : INFINITY;
    const char *end;
    const double x = epi_strtod(word, &end);
    if (end == word || *end) fail(r, at, "'%s' is not a number", word);
    return x;
}

static int64_t integer_of(const reader *r, const epi_xml *at, const char *word, int64_t least,
                          int64_t most) {
    char *end;
    errno = 0;
    const int64_t n = strtoll(word, &end, 10);
    if (end == word || *end || errno || n < least || n > most)
        fail(r, at, "'%s' is not a whole number from %lld to %lld", word, (long long)least,
             (long long)most);
    return n;
}

static bool truth_of(const reader *r, const epi_xml *at, const char *word) {
    if (epi_same(word, "true") || epi_same(word, "1")) return true;
    if (epi_same(word, "false") || epi_same(word, "0")) return false;
    fail(r, at, "'%s' is neither true nor false", word);
}

static bool flag(const reader *r, const epi_xml *element, const char *name) {
    return truth_of(r, element, word_or(r, element, name, "false"));
}

static double real_or(const reader *r, const epi_xml *element, const char *name, double otherwise) {
    const char *word = word_or(r, element, name, NULL);
    return word ? real_of(r, element, word) : otherwise;
}

/* Variables */

static const char *key_of(const reader *r, const epi_xml *at, const char *word) {
    const int64_t n = integer_of(r, at, epi_trim(r->cx, word), 0, UINT32_MAX);
    return epi_format(r->cx, "%lld", (long long)n);
}

static epi_fmu_variable *variable_at(const reader *r, const epi_xml *at, const char *word) {
    epi_fmu_variable *v = epi_table_get(&r->by_key, NULL, key_of(r, at, word));
    if (!v) fail(r, at, "<%s> refers to variable %s, which does not exist", at->tag, word);
    return v;
}

/* FMI 2.0 has the type as a child of the variable's element. */
static const epi_xml *typed_element(const reader *r, const epi_xml *element) {
    if (r->d->version == 3) return element;
    FOR_EACH_CHILD(child, element)
    if (!epi_same(child->tag, "Annotations")) return child;
    fail(r, element, "the variable has no type");
}

static void read_type(const reader *r, const epi_xml *typed, epi_fmu_variable *v) {
    if (epi_same(typed->tag, "Enumeration")) {
        v->type = r->d->version == 2 ? EPI_FMI_INT32 : EPI_FMI_INT64;
        v->kind = EPI_INT;
        return;
    }
    for (v->type = 0; v->type < EPI_FMI_TYPES; v->type++) {
        const char *name = epi_fmi_types[v->type].names[r->d->version - 2];
        v->kind = epi_fmi_types[v->type].kind;
        if (name && epi_same(name, typed->tag)) return;
    }
    if (!epi_same(typed->tag, "Clock")) fail(r, typed, "there is no type <%s>", typed->tag);
    epi_raise_at(r->cx, EPI_FAULT_UNSUPPORTED, NULL,
                 "%s has clocks, such as '%s', which are not supported; export it without them",
                 r->d->archive->path, v->name);
}

static epi_fmu_causality causality_of(const reader *r, const epi_xml *element) {
    static const char *const words[] = {
        "local",      "input", "output", "parameter", "structuralParameter", "calculatedParameter",
        "independent"};
    const char *word = word_or(r, element, "causality", "local");
    for (int i = 0; i < EPI_COUNT(words); i++)
        if (epi_same(word, words[i]))
            return i <= EPI_FMU_STRUCTURAL ? (epi_fmu_causality)i : EPI_FMU_LOCAL;
    fail(r, element, "there is no causality '%s'", word);
}

static epi_value element_of(const reader *r, const epi_xml *at, const epi_fmu_variable *v,
                            const char *word) {
    switch (v->kind) {
    case EPI_DOUBLE: return epi_double(real_of(r, at, word));
    case EPI_BOOL: return epi_bool(truth_of(r, at, word));
    case EPI_STRING: return epi_string(r->cx, word);
    case EPI_INT: return epi_int((int32_t)integer_of(r, at, word, INT32_MIN, INT32_MAX));
    default:
        /* No token holds more, and a start that is left alone is never given to the FMU. */
        if (v->type == EPI_FMI_UINT64 && isdigit((unsigned char)*word) &&
            strtoull(word, NULL, 10) > INT64_MAX)
            return epi_long(INT64_MAX);
        return epi_long(integer_of(r, at, word, INT64_MIN, INT64_MAX));
    }
}

static epi_value start_of(const reader *r, const epi_xml *typed, const epi_fmu_variable *v) {
    EPI_VECTOR(epi_value) items = {0};
    const char *list = epi_xml_get(typed, "start"), *word;
    if (list && v->kind == EPI_STRING) return epi_string(r->cx, list);
    while (list && (word = next_word(r, &list)))
        EPI_APPEND(r->cx, items, element_of(r, typed, v, word));
    FOR_EACH_CHILD(child, typed)
    if (epi_same(child->tag, "Start"))
        EPI_APPEND(r->cx, items, element_of(r, child, v, required(r, child, "value")));
    if (!items.count) return epi_absent();
    if (child_tagged(typed, "Dimension")) return epi_array(r->cx, items.items, items.count);
    if (items.count > 1) fail(r, typed, "'%s' is not an array, but has several starts", v->name);
    return items.items[0];
}

static double bound_of(const reader *r, const epi_xml *typed, const char *name, double none) {
    const epi_xml *type = epi_table_get(&r->types, NULL, word_or(r, typed, "declaredType", ""));
    return real_or(r, typed, name, real_or(r, type, name, none));
}

static epi_fmu_variable read_variable(const reader *r, const epi_xml *element) {
    const epi_xml *typed = typed_element(r, element);
    const char *reference = epi_trim(r->cx, required(r, element, "valueReference"));
    epi_fmu_variable v = {required(r, element, "name"),
                          (uint32_t)integer_of(r, element, reference, 0, UINT32_MAX)};
    if (!*v.name) fail(r, element, "a variable's name is empty");
    read_type(r, typed, &v);
    v.causality = causality_of(r, element);
    v.start = start_of(r, typed, &v);
    const bool is_parameter = v.causality >= EPI_FMU_PARAMETER;
    const char *variability =
        word_or(r, element, "variability", is_parameter ? "fixed" : "continuous");
    const char *initial = word_or(r, element, "initial", "calculated");
    v.least = bound_of(r, typed, "min", -INFINITY);
    v.most = bound_of(r, typed, "max", INFINITY);
    v.initial_dependencies.are_listed = epi_same(initial, "exact");
    v.is_continuous = v.kind == EPI_DOUBLE && epi_same(variability, "continuous");
    v.is_tunable = v.causality == EPI_FMU_INPUT ||
                   (v.causality == EPI_FMU_PARAMETER && epi_same(variability, "tunable"));
    v.is_settable = !epi_same(variability, "constant") &&
                    (v.is_tunable || is_parameter || !epi_same(initial, "calculated"));
    return v;
}

static void read_dimensions(const reader *r, const epi_xml *element, epi_fmu_variable *v) {
    FOR_EACH_CHILD(child, element) {
        if (!epi_same(child->tag, "Dimension")) continue;
        const char *length = word_or(r, child, "start", NULL);
        epi_fmu_dimension dimension = {0};
        if (length)
            dimension.length = integer_of(r, child, length, 0, EPI_MAX_ELEMENTS);
        else
            dimension.parameter = variable_at(r, child, required(r, child, "valueReference"));
        EPI_APPEND(r->cx, v->dimensions, dimension);
    }
}

static char *flattened(epi_ctx *cx, const char *name, bool wholly) {
    char *flat = epi_format(cx, "%s", name);
    for (char *c = flat; *c; c++)
        if (*c > 0 && strchr(wholly ? "., ()[]'" : "., ", *c)) *c = '_';
    return flat;
}

/* A variable whose name is fit as it stands comes first. */
static void label_variables(epi_ctx *cx, epi_fmu_description *d) {
    epi_fmu_variable *const first = d->variables.items;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < d->variables.count; i++) {
            const char *label = flattened(cx, first[i].name, pass == 2);
            if (pass == 0 ? !epi_same(label, first[i].name) : pass == 1 && first[i].label) continue;
            while (pass == 1 && epi_table_get(&d->by_label, NULL, label))
                label = epi_format(cx, "%s_%d", label, i);
            if (epi_table_get(&d->by_label, NULL, label)) continue;
            epi_table_put(cx, &d->by_label, NULL, label, &first[i]);
            if (pass < 2) first[i].label = label;
        }
}

static void read_aliases(const reader *r, const epi_xml *element, epi_fmu_variable *v) {
    FOR_EACH_CHILD(child, element) {
        if (!epi_same(child->tag, "Alias")) continue;
        for (int wholly = 0; wholly < 2; wholly++) {
            const char *label = flattened(r->cx, required(r, child, "name"), wholly);
            if (!epi_table_get(&r->d->by_label, NULL, label))
                epi_table_put(r->cx, &r->d->by_label, NULL, label, v);
        }
    }
}

static void read_variables(reader *r, const epi_xml *list) {
    epi_fmu_description *d = r->d;
    FOR_EACH_CHILD(element, list) EPI_APPEND(r->cx, d->variables, read_variable(r, element));
    for (int i = 0; i < d->variables.count; i++) {
        epi_fmu_variable *v = &d->variables.items[i];
        const unsigned key = d->version == 2 ? (unsigned)i + 1 : v->reference;
        epi_table_put(r->cx, &r->by_key, NULL, epi_format(r->cx, "%u", key), v);
    }
    label_variables(r->cx, d);
    epi_fmu_variable *v = d->variables.items;
    FOR_EACH_CHILD(element, list) {
        const char *state = epi_xml_get(typed_element(r, element), "derivative");
        if (state) v->integral = variable_at(r, element, state);
        read_aliases(r, element, v);
        read_dimensions(r, element, v++);
    }
}

/* The structure */

static epi_fmu_dependencies dependencies_of(const reader *r, const epi_xml *element) {
    const char *list = epi_xml_get(element, "dependencies");
    epi_fmu_dependencies found = {list};
    for (const char *word; list && (word = next_word(r, &list));)
        EPI_APPEND(r->cx, found.on, variable_at(r, element, word));
    return found;
}

/* FMI 2.0 has the role in the plural. */
static void read_unknown(const reader *r, const epi_xml *element, const char *role) {
    const bool is_output = strstr(role, "Output"), is_initial = strstr(role, "InitialUnknown");
    const bool is_rate = strstr(role, "Derivative");
    if (!is_output && !is_initial && !is_rate && !epi_same(role, "EventIndicator")) return;
    epi_fmu_description *d = r->d;
    const char *key = required(r, element, d->version == 2 ? "index" : "valueReference");
    epi_fmu_variable *v = variable_at(r, element, key);
    if (is_output)
        v->dependencies = dependencies_of(r, element);
    else if (is_initial)
        v->initial_dependencies = dependencies_of(r, element);
    else if (is_rate)
        EPI_APPEND(r->cx, d->derivatives, v);
    else
        EPI_APPEND(r->cx, d->indicators, v);
    if (is_rate && v->integral) v->integral->is_state = true;
}

static void read_structure(const reader *r, const epi_xml *structure) {
    FOR_EACH_CHILD(element, structure) {
        if (r->d->version == 3)
            read_unknown(r, element, element->tag);
        else
            FOR_EACH_CHILD(unknown, element) read_unknown(r, unknown, element->tag);
    }
}

/* The whole */

static int version_of(const reader *r, const epi_xml *root) {
    if (!epi_same(root->tag, "fmiModelDescription"))
        fail(r, root, "the root is <%s>, not <fmiModelDescription>", root->tag);
    const char *version = epi_trim(r->cx, required(r, root, "fmiVersion"));
    const bool is_draft = strstr(version, "alpha") || strstr(version, "beta");
    if ((*version == '2' || *version == '3') && version[1] == '.' && !is_draft)
        return *version - '0';
    epi_raise_at(r->cx, EPI_FAULT_UNSUPPORTED, NULL,
                 "%s is of FMI version %s, which is not supported; export it as FMI 2.0 or 3.0",
                 r->d->archive->path, version);
}

static epi_fmu_abilities abilities_of(const reader *r, const epi_xml *element) {
    if (!element) return (epi_fmu_abilities){0};
    const bool is_old = r->d->version == 2;
    return (epi_fmu_abilities){
        .identifier = epi_trim(r->cx, required(r, element, "modelIdentifier")),
        .once_per_process = flag(r, element, "canBeInstantiatedOnlyOncePerProcess"),
        .saves_state = flag(r, element, is_old ? "canGetAndSetFMUstate" : "canGetAndSetFMUState"),
        .serializes_state =
            flag(r, element, is_old ? "canSerializeFMUstate" : "canSerializeFMUState"),
        .needs_completed_step = is_old ? !flag(r, element, "completedIntegratorStepNotNeeded")
                                       : flag(r, element, "needsCompletedIntegratorStep"),
        .varies_step = flag(r, element, "canHandleVariableCommunicationStepSize"),
        .has_event_mode = flag(r, element, "hasEventMode"),
        .inner_step = real_or(r, element, "fixedInternalStepSize", 0),
    };
}

static void read_interfaces(const reader *r, const epi_xml *root) {
    epi_fmu_abilities *all = r->d->interfaces;
    for (int i = 0; i < EPI_FMU_INTERFACES; i++)
        all[i] = abilities_of(r, child_tagged(root, epi_fmu_interface_names[i]));
    if (all[EPI_MODEL_EXCHANGE].identifier || all[EPI_CO_SIMULATION].identifier) return;
    if (!child_tagged(root, "ScheduledExecution"))
        fail(r, root, "the FMU has neither <ModelExchange> nor <CoSimulation>");
    epi_raise_at(r->cx, EPI_FAULT_UNSUPPORTED, NULL,
                 "%s offers only Scheduled Execution, which like its clocks is not supported; "
                 "export it for Model Exchange or Co-Simulation",
                 r->d->archive->path);
}

static void read_experiment(const reader *r, const epi_xml *root) {
    epi_fmu_description *d = r->d;
    const epi_xml *experiment = child_tagged(root, "DefaultExperiment");
    d->start_time = real_or(r, experiment, "startTime", 0);
    d->stop_time = real_or(r, experiment, "stopTime", d->start_time + 1);
    d->tolerance = real_or(r, experiment, "tolerance", 0);
    d->step = real_or(r, experiment, "stepSize", 0);
    if (d->step > 0 && isfinite(d->step)) return;
    const double span = d->stop_time - d->start_time;
    d->step = (span > 0 && isfinite(span) ? span : 1) / USUAL_STEPS;
}

static void read_types(reader *r, const epi_xml *list) {
    FOR_EACH_CHILD(type, list)
    epi_table_put(r->cx, &r->types, NULL, word_or(r, type, "name", "?"),
                  (void *)(r->d->version == 2 ? type->children : type));
}

static void read_categories(const reader *r, const epi_xml *list) {
    FOR_EACH_CHILD(category, list) {
        const char *name = word_or(r, category, "name", "");
        if (strstr(name, "logStatus") == name) EPI_APPEND(r->cx, r->d->trouble, name);
    }
}

epi_fmu_description *epi_fmu_describe(epi_ctx *cx, const char *path) {
    epi_fmu_description *d = EPI_NEW(cx, epi_fmu_description, 1);
    reader r = {cx, d, epi_format(cx, "%s/modelDescription.xml", path)};
    d->archive = epi_archive_open(cx, path);
    d->fate = EPI_NEW(cx, epi_fmu_fate, 1);
    epi_note_file(cx, path, EPI_FILE_DATA, NULL, 0);
    const epi_archive_member *member = epi_archive_find(d->archive, "modelDescription.xml");
    if (!member || member->size > EPI_MAX_FILE_BYTES)
        epi_raise_at(cx, EPI_FAULT_MODEL, NULL, "%s is not a valid FMU: %s", path,
                     member ? "its modelDescription.xml is too large"
                            : "there is no modelDescription.xml at the top of the archive");
    const epi_xml *root =
        epi_xml_parse(cx, r.file, epi_archive_read(cx, d->archive, member), member->size);
    d->version = version_of(&r, root);
    read_interfaces(&r, root);
    d->name = word_or(&r, root, "modelName", "");
    d->token = required(&r, root, d->version == 2 ? "guid" : "instantiationToken");
    if (d->version == 2)
        d->indicator_count = (int)integer_of(
            &r, root, word_or(&r, root, "numberOfEventIndicators", "0"), 0, EPI_MAX_ELEMENTS);
    read_experiment(&r, root);
    read_categories(&r, child_tagged(root, "LogCategories"));
    read_types(&r, child_tagged(root, "TypeDefinitions"));
    read_variables(&r, child_tagged(root, "ModelVariables"));
    read_structure(&r, child_tagged(root, "ModelStructure"));
    return d;
}
