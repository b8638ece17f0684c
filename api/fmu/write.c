/* Packing a model, with a ready-made module that runs it, into an FMU. */
#include "actors/fmu/archive.h"
#include "actors/fmu/import.h"
#include "api/fmu/interface.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define MODULE "epicycle-fmu.so"

static const char LICENCES[] =
    "This FMU holds a model, which is its author's, and these programs, which run it.\n\n"
    "  Epicycle                        BSD 2-Clause\n"
    "  GNU Scientific Library (GSL)    GNU GPL 3 or later    https://www.gnu.org/software/gsl\n"
    "  KLU and BTF of SuiteSparse      GNU LGPL 2.1 or later https://suitesparse.com\n"
    "  AMD and COLAMD of SuiteSparse   BSD 3-Clause\n"
    "  SUNDIALS                        BSD 3-Clause          https://computing.llnl.gov/sundials\n"
    "  PCRE2                           BSD 3-Clause          https://www.pcre.org\n\n"
    "Using the FMU, also within your own organisation, puts no duty on you.\n\n"
    "Its binaries are linked with GSL. So whoever passes the FMU on must do so, for the binaries,\n"
    "under the GNU General Public License (https://www.gnu.org/licenses/gpl-3.0.txt): with the "
    "text\n"
    "of that licence and of the others above, with the source of these versions of the programs "
    "or\n"
    "an offer of it, and with no further restriction. The files in `resources` are data that the\n"
    "binaries read. They are plain to read, and keep their author's terms.\n\n"
    "The programs come with no warranty.\n";

/* Those that go along. The C library and libxml2 are left to the system. */
static const char *const libraries[] = {"libgsl",      "libklu",    "libbtf",
                                        "libamd",      "libcolamd", "libsuitesparseconfig",
                                        "libsundials", "libpcre2-8"};

enum { MOST_LIBRARIES = 32 };

typedef struct {
    const char *self; /* the file that this code is in; "" for the program */
    const char *paths[MOST_LIBRARIES];
    int count;
} linkage;

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int note_object(struct dl_phdr_info *object, size_t size, void *user) {
    linkage *l = user;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if ((uintptr_t)LICENCES - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr <
            object->dlpi_phdr[i].p_memsz)
            l->self = object->dlpi_name;
    for (int i = 0; i < EPI_COUNT(libraries) && l->count < MOST_LIBRARIES; i++)
        if (strncmp(file_name(object->dlpi_name), libraries[i], strlen(libraries[i])) == 0)
            l->paths[l->count++] = object->dlpi_name;
    return 0;
}

/* Beside this code in a build tree; once installed, below the library or across from the program.
 */
static const char *find_module(epi_ctx *cx, const char *self) {
    static const char *const folders[] = {".", "epicycle", EPI_MODULES_FROM_PROGRAM};
    const char *own = epi_resolve_path(cx, *self ? self : "/proc/self/exe");
    for (int i = 0; i < EPI_COUNT(folders); i++) {
        const char *path =
            epi_format(cx, "%.*s%s/" MODULE, (int)(file_name(own) - own), own, folders[i]);
        if (epi_file_exists(cx, path)) return path;
    }
    if (epi_file_exists(cx, EPI_MODULES "/" MODULE)) return EPI_MODULES "/" MODULE;
    epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, NULL,
                 "exporting an FMU needs " MODULE ", which is not in " EPI_MODULES
                 "; install Epicycle whole");
}

typedef struct {
    epi_ctx cx;
    epicycle_model *model;
    size_t folder_length; /* of the paths that begin with the model's folder */
    int version;
    epi_archive_files files;
    uint64_t digest;
    epi_text packed;
} job;

static void add_text(job *j, const char *name, epi_text bytes) {
    j->digest = epi_hash(j->digest, bytes.chars, bytes.length);
    EPI_APPEND(&j->cx, j->files, (epi_archive_file){name, bytes});
}

static void add_file(job *j, const char *folder, const char *name, const char *path) {
    name = epi_format(&j->cx, "%s/%s", folder, name);
    for (int i = 0; i < j->files.count; i++)
        if (epi_same(j->files.items[i].name, name)) return;
    add_text(j, name, epi_read_bytes(&j->cx, path, EPI_FILE_SOURCE, SIZE_MAX));
}

static void add_binaries(job *j) {
    epi_ctx *cx = &j->cx;
    linkage l = {""};
    dl_iterate_phdr(note_object, &l);
    const char *folder = epi_format(cx, "binaries/%s", epi_fmu_platform(j->version));
    const char *identifier = epi_fmu_identifier(cx, &j->model->core);
    add_file(j, folder, epi_format(cx, "%s%s", identifier, epi_fmu_extension),
             find_module(cx, l.self));
    for (int i = 0; i < l.count; i++) add_file(j, folder, file_name(l.paths[i]), l.paths[i]);
}

/* In the FMU the model is ./NAME, and so the paths that follow from its own lose their folder. */
static const char *path_within(const job *j, const char *path) {
    const bool follows = strncmp(path, j->model->path, j->folder_length + strlen("./")) == 0;
    return follows ? path + j->folder_length : path;
}

static void add_list(epi_text *xml, const char *tag, const epi_names *list) {
    for (const char **item = list->items; item && *item; item++) {
        epi_text_printf(xml, "  <%s", tag);
        epi_add_attribute(xml, "is", *item);
        epi_text_printf(xml, "/>\n");
    }
}

/* Returns the token. */
static const char *add_resources(job *j) {
    epi_ctx *cx = &j->cx;
    const epicycle_model *model = j->model;
    for (int i = 0; i < model->core.files.inputs.count; i++) {
        const char *path = model->core.files.inputs.items[i];
        if (epi_file_exists(cx, path))
            add_file(j, "resources/" EPI_FMU_COPIES, epi_copy_name(cx, path_within(j, path)), path);
    }
    epi_text lists = {.cx = cx}, xml = {.cx = cx};
    if (model->registry) add_list(&lists, "folder", &model->registry->folders);
    add_list(&lists, "set", &model->overrides);
    add_list(&lists, "solver", &model->solvers);
    if (model->as_ptolemy) epi_text_printf(&lists, "  <as-ptolemy/>\n");
    const char *token =
        epi_format(cx, "{epicycle-%016llx}",
                   (unsigned long long)epi_hash(j->digest, lists.chars, lists.length));
    epi_text_printf(&xml, "<recipe token=\"%s\"", token);
    epi_add_attribute(&xml, "model", path_within(j, model->path));
    epi_text_printf(&xml, ">\n%s</recipe>\n", epi_text_chars(&lists));
    add_text(j, "resources/" EPI_FMU_RECIPE, xml);
    return token;
}

static void refuse_custom_actors(job *j) {
    const epicycle_registry *registry = j->model->registry;
    const epi_model *model = &j->model->core;
    for (int i = 0; registry && i < model->units.count; i++)
        for (int k = 0; k < registry->types.count; k++)
            if (model->units.items[i]->def == registry->types.items[k])
                epi_raise_at(&j->cx, EPI_FAULT_UNSUPPORTED, &model->units.items[i]->node->site,
                             "an FMU cannot hold an actor that is written in C; make it a class, "
                             "or an FMU of its own");
}

static void pack(void *arg) {
    job *j = arg;
    refuse_custom_actors(j);
    add_binaries(j);
    const char *token = add_resources(j);
    add_text(j, "modelDescription.xml",
             epi_describe_fmu(&j->cx, &j->model->core, j->version, token));
    epi_text licences = {.cx = &j->cx};
    epi_text_printf(&licences, "%s", LICENCES);
    add_text(j, "documentation/licenses/license.txt", licences);
    j->packed = epi_archive_pack(&j->cx, &j->files);
}

/* "./" marks the paths that follow from the model's own. */
static epicycle_status load(job *j, const char *path) {
    j->folder_length = (size_t)(file_name(path) - path);
    char *marked = NULL;
    if (asprintf(&marked, "%.*s./%s", (int)j->folder_length, path, file_name(path)) < 0)
        return epi_refuse(&j->model->reporter, "out of memory");
    j->model->is_exported |= j->model->phase == EPI_MODEL_EMPTY;
    const epicycle_status status = epicycle_model_load_file(j->model, marked);
    free(marked);
    return status;
}

static void pass_on(void *reporter, const epicycle_problem *problem) {
    epi_reporter_tell(reporter, &problem->is);
    ((epi_reporter *)reporter)->failing = false;
}

static epicycle_status check(epicycle_model *model) {
    epicycle_run *run = epicycle_run_new(model);
    if (!run) return epi_refuse(&model->reporter, "out of memory");
    epicycle_run_on_problem(run, pass_on, &model->reporter);
    const epicycle_status status = epicycle_run_check(run);
    epicycle_run_free(run);
    return status;
}

epicycle_status epicycle_model_write_fmu(epicycle_model *model, const char *path,
                                         const char *fmu_path, int version) {
    if (version != 2 && version != 3)
        return epi_refuse(&model->reporter, "the version of FMI must be 2 or 3, not %d", version);
    if (epi_is_fmu_path(path)) return epi_refuse(&model->reporter, "%s is an FMU already", path);
    epi_arena arena = {0};
    job j = {epi_reporting_ctx(&model->reporter, &arena, EPI_FAULT_USAGE), model,
             .version = version, .digest = EPI_HASH_START};
    epicycle_file *file = NULL;
    epicycle_status status = load(&j, path);
    if (!status) status = check(model);
    if (!status && !(file = epicycle_model_open_file(model, fmu_path))) status = EPICYCLE_BAD_USAGE;
    if (!status) status = epi_guard(&model->reporter, &j.cx, pack, &j);
    if (!status) epicycle_file_write(file, j.packed.chars, j.packed.length);
    if (!status) status = epicycle_file_close(file);
    epicycle_file_free(file);
    epi_arena_free(&arena);
    return status;
}
