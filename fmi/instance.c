/* Loading an exported model, and its variables. */
#include "fmi/instance.h"

#include "actors/fmu/import.h"
#include "kernel/support/file_path.h"

#include <stdlib.h>

/* Calls */

static void tell(void *user, const epicycle_problem *problem) {
    const fmi_instance *self = user;
    const epi_problem *is = &problem->is;
    if (*is->message)
        self->log(self, is->fault ? FMI_ERROR : FMI_WARNING,
                  *is->file ? problem->text : is->message);
}

static void print(void *user, const char *text) {
    const fmi_instance *self = user;
    if (self->is_logging && text[strspn(text, "\n")]) self->log(self, FMI_OK, text);
}

void fmi_require(fmi_instance *self, epicycle_status status) {
    if (status) epi_raise(&self->cx, "%s", "");
}

typedef struct {
    fmi_instance *self;
    fmi_body *body;
    void *arg;
} call;

static void make_call(void *arg) {
    const call *c = arg;
    c->body(c->self, c->arg);
}

int fmi_recover(fmi_instance *self, fmi_body *body, void *arg) {
    if (!self) return FMI_ERROR;
    self->cx.arena = &self->scratch;
    self->has_failed = epi_guard(&self->reporter, &self->cx, make_call, &(call){self, body, arg});
    epi_arena_free(&self->scratch);
    return self->has_failed ? FMI_ERROR : FMI_OK;
}

int fmi_call(fmi_instance *self, fmi_body *body, void *arg) {
    if (!self || !self->has_failed) return fmi_recover(self, body, arg);
    self->log(self, FMI_ERROR, "after an error, the instance must be reset or given a saved state");
    return FMI_ERROR;
}

static void *need(fmi_instance *self, void *made) {
    if (!made) epi_raise(&self->cx, "out of memory");
    return made;
}

/* Values */

void fmi_set_text(fmi_instance *self, fmi_value *value, const char *text) {
    if (epi_same(value->text ? value->text : "", text)) return;
    char *copy = need(self, strdup(text));
    free(value->text);
    value->text = copy;
}

static double number_of(epi_ctx *cx, epi_value v) {
    return v.kind >= EPI_BOOL && v.kind <= EPI_LONG ? (double)v.integer : epi_real(cx, v);
}

static epi_value scalar_token(fmi_instance *self, int index) {
    const epi_shown *v = &self->variables.items[index];
    const fmi_value *value = &self->values[index + 1];
    const double x = value->number;
    if (v->kind == EPI_STRING) return epi_string(&self->cx, value->text ? value->text : "");
    /* What was whole stays so, if it can. */
    const double most = v->start.kind == EPI_LONG ? 0x1p62 : INT32_MAX;
    if (v->start.kind > EPI_LONG || x != floor(x) || fabs(x) > most) return epi_double(x);
    const bool is_small = v->start.kind == EPI_BYTE || v->start.kind == EPI_SHORT;
    return (epi_value){.kind = is_small ? EPI_INT : v->start.kind, .integer = (int64_t)x};
}

epi_value fmi_token(fmi_instance *self, int index) {
    const epi_shown *v = &self->variables.items[index];
    if (v->item < 0) return scalar_token(self, index);
    epi_value *items = EPI_NEW(&self->cx, epi_value, v->length);
    for (int i = 0; i < v->length; i++) items[i] = scalar_token(self, index + i);
    return epi_array(&self->cx, items, v->length);
}

static bool is_changed(fmi_instance *self, int index) {
    const epi_shown *v = &self->variables.items[index];
    for (int i = 0; i < v->length; i++) {
        const epi_value now = scalar_token(self, index + i);
        if (!epi_same(epi_print(&self->cx, now), epi_print(&self->cx, v[i].start)) ||
            (v->kind == EPI_DOUBLE && !isnan(self->values[index + i + 1].number) &&
             number_of(&self->cx, now) != number_of(&self->cx, v[i].start)))
            return true;
    }
    return false;
}

/* Loading */

static void load(fmi_instance *self, epicycle_model **model, const epi_names *settings) {
    epicycle_model *m = *model = need(self, epicycle_model_new(self->registry));
    epicycle_model_on_problem(m, tell, self);
    m->is_exported = true;
    m->core.files.copies = self->copies;
    for (const epi_xml *step = self->recipe->children; step; step = step->next) {
        const char *is = epi_xml_get(step, "is");
        m->as_ptolemy |= epi_same(step->tag, "as-ptolemy");
        if (is && epi_same(step->tag, "solver"))
            fmi_require(self, epicycle_model_set_solver(m, is));
        if (is && epi_same(step->tag, "set"))
            fmi_require(self, epicycle_model_set_parameter(m, is, NULL));
    }
    for (int i = 0; i < settings->count; i++)
        fmi_require(self, epicycle_model_set_parameter(m, settings->items[i], NULL));
    fmi_require(self, epicycle_model_load_file(m, epi_xml_get(self->recipe, "model")));
}

static const char *assignment(epi_ctx *cx, const epi_node *parameter, epi_value v) {
    epi_text text = {.cx = cx};
    epi_text_printf(&text, "%s=", epi_site_path(cx, &parameter->site));
    if (parameter->role == EPI_ROLE_STRING)
        epi_text_printf(&text, "%s", epi_fmu_literal(cx, epi_chars(cx, v)));
    else
        epi_fmu_write_value(&text, v);
    return text.chars;
}

/* A parameter that is left alone still follows those that its expression names. */
static epi_names settings_of(fmi_instance *self) {
    epi_ctx *cx = &self->cx;
    const epi_model *original = &self->original->core;
    epi_names settings = {0};
    for (int i = 0; i < self->variables.count; i += self->variables.items[i].length) {
        const epi_shown *v = &self->variables.items[i];
        if (v->role == EPI_SHOWN_PARAMETER && is_changed(self, i))
            EPI_APPEND(cx, settings,
                       assignment(cx, epi_node_member(original->tree, EPI_PROPERTY, v->source),
                                  fmi_token(self, i)));
    }
    const int start = original->units.items[0]->start_param;
    if (start >= 0 && self->at.start != epi_own_time(cx, original, false, 0))
        EPI_APPEND(cx, settings,
                   assignment(cx, original->params.items[start].node, epi_double(self->at.start)));
    /* The importer says when the run ends. */
    const epi_node *limit =
        epi_node_member(original->units.items[0]->director_node, EPI_PROPERTY, "iterations");
    if (limit && limit->slot >= 0 &&
        !epi_identical(original->params.items[limit->slot].value, epi_int(0)))
        EPI_APPEND(cx, settings, assignment(cx, limit, epi_int(0)));
    return settings;
}

void fmi_drop_run(fmi_instance *self) {
    epicycle_run_free(self->run);
    self->run = NULL;
}

static void drop_model(fmi_instance *self) {
    fmi_drop_run(self);
    if (self->model != self->original) epicycle_model_free(self->model);
    self->model = self->original;
    self->settings = 0;
}

void fmi_make_run(fmi_instance *self) {
    const epi_names settings = settings_of(self);
    uint64_t digest = 0;
    for (int i = 0; i < settings.count; i++)
        digest = epi_hash(digest + 1, settings.items[i], strlen(settings.items[i]));
    fmi_drop_run(self);
    if (digest != self->settings || self->model->phase != EPI_MODEL_LOADED) drop_model(self);
    if (digest != self->settings) load(self, &self->model, &settings);
    self->settings = digest;
    for (int i = 0; i < self->variables.count; i++) {
        const epi_shown *v = &self->variables.items[i];
        if (v->role != EPI_SHOWN_OUTPUT) continue;
        self->signals[i] = epicycle_model_find_signal(self->model, v->source);
        if (self->signals[i] < 0)
            epi_raise(&self->cx, "with these parameters the model has no output '%s'", v->name);
    }
    self->run = need(self, epicycle_run_new(self->model));
    epicycle_run_on_problem(self->run, tell, self);
    epicycle_run_on_text(self->run, print, self);
}

/* The life cycle */

void fmi_reset(fmi_instance *self, void *unused) {
    drop_model(self);
    const double start = epi_own_time(&self->cx, &self->original->core, false, 0);
    self->at = (fmi_progress){start, start, NAN};
    for (int i = 0; i < FMI_HORIZONS; i++) self->at.horizons[i] = NAN;
    for (int i = 0; i < self->variables.count; i++) {
        const epi_value v = self->variables.items[i].start;
        fmi_value *value = &self->values[i + 1];
        fmi_set_text(self, value, v.kind == EPI_STRING ? epi_chars(&self->cx, v) : "");
        value->number = epi_is_present(v) && v.kind != EPI_STRING ? number_of(&self->cx, v) : 0;
    }
}

typedef struct {
    const char *name, *token, *resources;
    bool is_url;
} origin;

static void begin(fmi_instance *self, void *arg) {
    const origin *o = arg;
    epi_ctx *cx = &self->cx;
    epi_use_arena(cx, &self->fixed);
    self->name = epi_format(cx, "%s", self->name);
    if (!o->resources || !*o->resources) epi_raise(cx, "the FMU needs the place of its resources");
    const char *folder =
        o->is_url ? epi_file_path(cx, &(epi_model){0}, o->resources) : o->resources;
    self->copies = epi_resolve_path(cx, epi_format(cx, "%s/" EPI_FMU_COPIES, folder));
    self->registry = need(self, epicycle_registry_new());
    self->recipe = epi_xml_read(cx, epi_format(cx, "%s/" EPI_FMU_RECIPE, folder));
    const char *token = epi_xml_get(self->recipe, "token");
    if (!token || !o->token || !epi_same(token, o->token) || !epi_xml_get(self->recipe, "model"))
        epi_raise(cx, "the FMU's resources do not belong to its modelDescription.xml");
    for (const epi_xml *step = self->recipe->children; step; step = step->next)
        if (epi_same(step->tag, "folder") && epi_xml_get(step, "is"))
            fmi_require(self, epi_names_add(&self->reporter, cx, &self->registry->folders,
                                            epi_xml_get(step, "is"), NULL));
    load(self, &self->original, &(epi_names){0});
    const epi_interface variables = epi_interface_of(cx, &self->original->core);
    self->values = EPI_NEW(cx, fmi_value, variables.count + 1);
    self->signals = EPI_NEW(cx, int, variables.count);
    self->variables = variables;
    fmi_reset(self, NULL);
}

fmi_instance *fmi_new(fmi_instance settings, const char *name, const char *token,
                      const char *resources, bool is_url) {
    fmi_instance *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = settings;
    self->name = name ? name : "";
    self->reporter = (epi_reporter){tell, self};
    self->cx = epi_reporting_ctx(&self->reporter, &self->scratch, EPI_FAULT_USAGE);
    if (fmi_call(self, begin, &(origin){name, token, resources, is_url}) == FMI_OK) return self;
    fmi_free(self);
    return NULL;
}

void fmi_free(fmi_instance *self) {
    if (!self) return;
    drop_model(self);
    epicycle_model_free(self->original);
    epicycle_registry_free(self->registry);
    for (int i = 0; i < self->variables.count; i++) free(self->values[i + 1].text);
    epi_arena_free(&self->fixed);
    free(self);
}

/* Getting and setting */

static const epi_shown *variable_at(fmi_instance *self, const fmi_access *access, size_t i) {
    static const epi_shown time = {"time", EPI_SHOWN_OUTPUT, EPI_DOUBLE};
    const uint32_t reference = access->references[i];
    const epi_shown *v = !reference ? &time
                         : reference <= (uint32_t)self->variables.count
                             ? &self->variables.items[reference - 1]
                             : NULL;
    if (!v || v->kind != access->kind)
        epi_raise(&self->cx, "no variable of this type has the value reference %u", reference);
    return v;
}

void fmi_get(fmi_instance *self, void *arg) {
    const fmi_access *access = arg;
    for (size_t i = 0; i < access->count; i++) {
        const bool is_output = variable_at(self, access, i)->role == EPI_SHOWN_OUTPUT;
        if (is_output && access->references[i] && !self->at.owes_outputs) fmi_settle(self, NULL);
        self->values->number = self->at.time;
        const fmi_value *value = &self->values[access->references[i]];
        if (access->kind == EPI_STRING)
            ((const char **)access->values)[i] = value->text ? value->text : "";
        else if (access->kind == EPI_DOUBLE)
            ((double *)access->values)[i] = value->number;
        else if (access->width == sizeof(bool))
            ((bool *)access->values)[i] = value->number != 0;
        else
            ((int32_t *)access->values)[i] =
                fabs(value->number) < 0x1p31 ? (int32_t)value->number : INT32_MIN;
    }
}

static double number_given(const fmi_access *access, size_t i) {
    if (access->kind == EPI_DOUBLE) return ((const double *)access->values)[i];
    if (access->width == sizeof(bool)) return ((const bool *)access->values)[i];
    const int32_t n = access->kind == EPI_STRING ? 0 : ((const int32_t *)access->values)[i];
    return access->kind == EPI_BOOL ? n != 0 : n;
}

void fmi_set(fmi_instance *self, void *arg) {
    const fmi_access *access = arg;
    for (size_t i = 0; i < access->count; i++) {
        const epi_shown *v = variable_at(self, access, i);
        fmi_value *value = &self->values[access->references[i]];
        const char *text = v->kind == EPI_STRING ? ((const char *const *)access->values)[i] : NULL;
        const double number = number_given(access, i);
        if (v->role == EPI_SHOWN_OUTPUT) epi_raise(&self->cx, "'%s' cannot be set", v->name);
        if (number == value->number && epi_same(text ? text : "", value->text ? value->text : ""))
            continue;
        if (v->role == EPI_SHOWN_PARAMETER && self->at.is_initialized)
            epi_raise(&self->cx, "the parameter '%s' is fixed once the FMU is initialized",
                      v->name);
        fmi_set_text(self, value, text ? text : "");
        value->number = number;
        value->is_new = true;
        if (!self->at.is_initialized) fmi_drop_run(self);
    }
}
