/* The classes that models may name: built in, on the class path, or from a plugin. */
#include "api/registry.h"

#include "actors/fmu/import.h"
#include "api/catalog.h"
#include "api/inlet.h"

#include <dlfcn.h>
#include <errno.h>
#include <gsl/gsl_errno.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *epicycle_version(void) { return EPI_VERSION; }

/* GSL's default handler aborts. One that the host program has installed is its own affair. */
static void start_libraries(void) {
    gsl_error_handler_t *hosts = gsl_set_error_handler_off();
    if (hosts) gsl_set_error_handler(hosts);
    xmlInitParser();
}

void epi_start_libraries(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libraries);
}

epicycle_registry *epicycle_registry_new(void) {
    epi_start_libraries();
    epicycle_registry *registry = calloc(1, sizeof *registry);
    if (!registry) return NULL;
    registry->cx = epi_reporting_ctx(&registry->reporter, &registry->arena, EPI_FAULT_USAGE);
    registry->files.arena = &registry->arena;
    registry->cx.files = &registry->files;
    return registry;
}

void epicycle_registry_free(epicycle_registry *registry) {
    if (registry) epi_arena_free(&registry->arena);
    free(registry);
}

const epicycle_problem *epicycle_registry_error(const epicycle_registry *registry) {
    return epi_reporter_error(&registry->reporter);
}

epicycle_status epicycle_registry_add_folder(epicycle_registry *registry, const char *folder) {
    struct stat entry;
    const int error = stat(folder, &entry) ? errno : S_ISDIR(entry.st_mode) ? 0 : ENOTDIR;
    if (error)
        return epi_refuse(&registry->reporter, "cannot put %s on the class path: %s", folder,
                          strerror(error));
    return epi_names_add(&registry->reporter, &registry->cx, &registry->folders, folder, NULL);
}

void epicycle_registry_forbid_native(epicycle_registry *registry) { registry->no_native = true; }

typedef struct {
    epicycle_registry *registry;
    const char *path;
    epicycle_status (*entry)(epicycle_registry *registry);
} plugin;

static void unload(void *library) { dlclose(library); }

static void open_plugin(void *arg) {
    plugin *p = arg;
    epi_ctx *cx = &p->registry->cx;
    if (p->registry->no_native)
        epi_raise(cx, "the plugin %s is native code, which has been forbidden", p->path);
    /* A name without a slash would be sought among the system's libraries. */
    const char *path = strchr(p->path, '/') ? p->path : epi_format(cx, "./%s", p->path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) epi_raise(cx, "cannot load the plugin %s", dlerror());
    epi_defer(cx, unload, library);
    epi_note_file(cx, path, EPI_FILE_SOURCE, NULL, 0);
    const void *entry = dlsym(library, "epicycle_plugin");
    if (!entry) epi_raise(cx, "%s is not a plugin: it has no function epicycle_plugin", p->path);
    memcpy(&p->entry, &entry, sizeof p->entry);
}

epicycle_status epicycle_registry_load_plugin(epicycle_registry *registry, const char *path) {
    plugin p = {registry, path};
    const epicycle_status status = epi_guard(&registry->reporter, &registry->cx, open_plugin, &p);
    if (status) return status;
    const bool accepted = p.entry(registry) == EPICYCLE_OK;
    if (registry->is_faulty)
        return epi_refuse(&registry->reporter, "the plugin %s failed: %s", path,
                          registry->reporter.error.is.message);
    return accepted ? EPICYCLE_OK : epi_refuse(&registry->reporter, "the plugin %s failed", path);
}

const epi_catalog *epi_registry_catalog(epi_ctx *cx, const epicycle_registry *registry) {
    if (registry && registry->is_faulty)
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "an actor type is faulty: %s",
                     registry->reporter.error.is.message);
    const int count = registry ? registry->types.count : 0;
    const epi_class **added = EPI_NEW(cx, const epi_class *, count + 4);
    for (int i = 0; i < count; i++) added[i] = registry->types.items[i];
    added[count] = &epi_inlet_class;
    added[count + 1] = &epi_held_inlet_class;
    if (registry && registry->no_native) added[count + 2] = &epi_forbidden_fmu_class;

    epi_catalog *catalog = EPI_NEW(cx, epi_catalog, 1);
    *catalog = epi_built_in_catalog();
    EPI_VECTOR(const epi_class *const *) families = {0};
    EPI_APPEND(cx, families, added);
    for (int i = 0; catalog->families[i]; i++) EPI_APPEND(cx, families, catalog->families[i]);
    EPI_APPEND(cx, families, NULL);
    catalog->families = families.items;
    catalog->class_path = registry ? registry->folders.items : NULL;
    return catalog;
}
