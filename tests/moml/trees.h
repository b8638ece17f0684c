/* Loading a model as far as its tree, and looking at the result. */
#ifndef EPI_TESTS_TREES_H
#define EPI_TESTS_TREES_H

#include "api/catalog.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLAIN(contents)                                                                            \
    "<entity name='m' class='ptolemy.actor.TypedCompositeActor'>" contents "</entity>"

static epi_arena test_arena;
static epi_ctx test_cx = {.arena = &test_arena};

__attribute__((destructor)) static void free_test_arena(void) { epi_arena_free(&test_arena); }

typedef struct {
    const char *path, *text;
    epi_loader *loader;
    const epi_node *tree;
    epi_fault fault;
    const char *problems; /* "line: element: message", a line for each error and warning */
} loaded;

static inline void note(void *user, const epi_problem *p) {
    loaded *model = user;
    model->problems =
        epi_format(&test_cx, "%s%d: %s: %s\n", model->problems, p->line, p->element, p->message);
}

static inline void load_into(void *arg) {
    loaded *model = arg;
    const epi_catalog catalog = epi_built_in_catalog();
    model->loader = epi_loader_new(&test_cx, &catalog);
    model->tree = epi_load_tree(model->loader, model->path, model->text);
}

/* Calls action(&model), and notes what goes wrong. */
static inline loaded attempt(loaded model, void (*action)(void *model)) {
    model.problems = "";
    test_cx.listener = note;
    test_cx.listener_user = &model;
    if (!epi_try(&test_cx, action, &model)) model.fault = test_cx.problem.fault;
    test_cx.listener_user = NULL;
    return model;
}

static inline loaded load_file(const char *path) { return attempt((loaded){path}, load_into); }

static inline loaded load_text(const char *text) {
    return attempt((loaded){"test.xml", text}, load_into);
}

static inline const char *problems_of(const char *text) { return load_text(text).problems; }

static inline const epi_node *tree_of(const char *text) {
    const loaded model = load_text(text);
    CHECK_TEXT(model.problems, "");
    CU_ASSERT_PTR_NOT_NULL_FATAL(model.tree);
    return model.tree;
}

static inline const epi_node *entity_at(const epi_node *tree, const char *path) {
    const epi_node *entity = epi_node_find(tree, EPI_ENTITY, path);
    CU_ASSERT_PTR_NOT_NULL_FATAL(entity);
    return entity;
}

static inline const char *text_at(const epi_node *tree, const char *path) {
    const epi_node *property = tree ? epi_node_find(tree, EPI_PROPERTY, path) : NULL;
    return property && property->text ? property->text : "(none)";
}

/* "a - b", a dash being an empty position. */
static inline const char *names_of(const epi_nodes *nodes) {
    epi_text text = {&test_cx};
    for (int i = 0; i < nodes->count; i++)
        epi_text_printf(&text, "%s%s", i ? " " : "",
                        nodes->items[i] ? nodes->items[i]->site.name : "-");
    return epi_text_chars(&text);
}

static inline const char *links_of(const epi_node *tree, const char *path) {
    const epi_node *port = epi_node_find(tree, EPI_PORT, path);
    return port ? names_of(&port->outside) : "(no port)";
}

static inline void discard(void *path) { remove(path); }

/* Writes a file in a temporary folder that lasts as long as the program. Returns its path. */
static inline const char *save_bytes(const char *name, const char *bytes, size_t size) {
    static char folder[] = "/tmp/epicycle models XXXXXX";
    if (strstr(folder, "XXXXXX")) epi_defer(&test_cx, discard, mkdtemp(folder));
    char *path = epi_format(&test_cx, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    fwrite(bytes, 1, size, file);
    fclose(file);
    epi_defer(&test_cx, discard, path);
    return path;
}

static inline const char *save(const char *name, const char *text) {
    return save_bytes(name, text, strlen(text));
}

#endif
