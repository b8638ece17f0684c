/* Reading and writing files from a model, in a folder made for the purpose. */
#include "api/catalog.h"
#include "tests/actors/rig.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/epicycle-files-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}
static void remove_folder(void) { nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

/* Tests work in `inside`, so that the folder itself is out of bounds. */
__attribute__((constructor)) static void enter_folder(void) {
    if (!mkdtemp(folder) || chdir(folder) || mkdir("inside", 0700) || chdir("inside")) abort();
    atexit(remove_folder);
}

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *contents(const char *path) {
    static char text[1024];
    FILE *file = fopen(path, "r");
    if (!file) return "no file";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

TEST(lines) {
    put("in.txt", "skip\r\none\r\n\r\ntwo\r\n");
    CHECK_TEXT(SOURCE("LineReader fileOrURL='$CWD/in.txt' numberOfLinesToSkip='1'", 9),
               "\"one\" \"\" \"two\"");
    CHECK_TEXT(rig_values(rig("LineReader fileOrURL='$CWD/in.txt'", "endOfFile", 9, NULL, NULL)),
               "false false false true");
    CU_ASSERT_EQUAL(rig("LineReader fileOrURL='$CWD/none.txt'", "output", 1, NULL, NULL).fault,
                    EPI_FAULT_USAGE);
}

#define READER "CSVReader fileOrURL='$CWD/in.csv'"

TEST(the_type_of_a_row_comes_from_the_file) {
    put("in.csv", "t;name;on;stamp\n1;a;TRUE;9007199254740993\n;2;false;1\n0,5;c;;2\n");
    CHECK_TEXT(SOURCE(READER, 9), "[t = 1.0, name = \"a\", on = true, stamp = 9007199254740993L] "
                                  "[t = nil, name = \"2\", on = false, stamp = 1L] [t = 0.5, name "
                                  "= \"c\", on = nil, stamp = 2L]");
    put("in.csv", "t\n1\n2\n3o\n");
    CHECK_CONTAINS(SOURCE(READER, 9), "in.csv:4: column 't' holds numbers, but here it has '3o'");
}

static const char *read_as(const char *type) {
    char xml[RIG_SIZE] = "";
    rig_add(
        xml,
        "<model name='m'><director class='SDF' iterations='9'/>"
        "<entity name='A' class='CSVReader' fileOrURL='$CWD/in.csv'><port name='output' "
        "type='%s'/></entity>"
        "<entity name='Out' class='Recorder'/><connect from='A.output' to='Out.input'/></model>",
        type);
    return rig_values(simulate(xml, NULL));
}

TEST(a_declared_type_governs_the_cells) {
    put("in.csv", "id,count,pair\n007,010,\"{1, 2}\"\n");
    CHECK_TEXT(read_as("{id = string, count = int, pair = arrayType(double)}"),
               "[id = \"007\", count = 10, pair = {1.0, 2.0}]");
    CHECK_CONTAINS(read_as("{cuont = int}"), "did you mean 'count'");
    CHECK_CONTAINS(read_as("{pair = int}"), "in.csv:2: column 'pair' has '{1, 2}'");
}

static const char *writer_model(char *xml, const char *writer, const char *values) {
    rig_add(xml,
            "<model name='m'><director class='SDF' iterations='9'/><entity name='In' "
            "class='Sequence' values='%s'/>"
            "<entity name='A' %s/><connect from='In.output' to='A.input'/></model>",
            values, writer);
    return xml;
}

static outcome written(const char *writer, const char *values, const simulation *how) {
    char xml[RIG_SIZE] = "";
    return simulate(writer_model(xml, writer, values), how);
}

TEST(what_is_written_reads_back) {
    const char *row = "{{s = \"a,\\\"b\\\"\", x = 0.1 + 0.2, \"y,z\" = {1, 2}}}";
    CHECK_TEXT(written("class='CSVWriter' fileName='$CWD/in.csv'", row, NULL).error, "");
    CHECK_TEXT(contents("in.csv"), "s,x,\"y,z\"\n\"a,\"\"b\"\"\",0.30000000000000004,\"{1, 2}\"\n");
    CHECK_TEXT(SOURCE(READER, 9), "[s = \"a,\\\"b\\\"\", x = 0.3, \"y,z\" = \"{1, 2}\"]");
}

TEST(appending_repeats_no_header) {
    for (int i = 0; i < 2; i++)
        written("class='CSVWriter' fileName='$CWD/log.csv' append='true'", "{{n = 5L}}", NULL);
    CHECK_TEXT(contents("log.csv"), "n\n5\n5\n");
}

#define LINES_TO(name) "class='LineWriter' fileName='" name "'"

TEST(a_model_writes_only_below_the_working_directory) {
    const simulation anywhere = {.run.write_anywhere = true};
    CU_ASSERT_FATAL(symlink("..", "up") == 0 && symlink("../out.txt", "dangling") == 0);
    CHECK_CONTAINS(written(LINES_TO("$CWD/../out.txt"), "{1}", NULL).error,
                   "outside the working directory");
    CHECK_CONTAINS(written(LINES_TO("$CWD/up/out.txt"), "{1}", NULL).error,
                   "outside the working directory");
    CHECK_CONTAINS(written(LINES_TO("$CWD/dangling"), "{1}", NULL).error,
                   "outside the working directory");
    CHECK_TEXT(contents("../out.txt"), "no file");
    CHECK_TEXT(written(LINES_TO("$CWD/../out.txt"), "{1}", &anywhere).error, "");
    CHECK_TEXT(contents("../out.txt"), "1\n");
    if (access("/dev/full", W_OK) == 0)
        CU_ASSERT_EQUAL(written(LINES_TO("/dev/full"), "{1}", &anywhere).fault, EPI_FAULT_USAGE);
}

static void copy_midway(void *arg) {
    epi_ctx *cx = arg;
    epi_model *model = (epi_model *)cx->arena;
    const epi_catalog catalog = epi_built_in_catalog();
    epi_loader *loader = epi_loader_new(cx, &catalog);
    const char *xml = "<model name='m'><director class='SDF' iterations='9'/>"
                      "<entity name='In' class='CSVReader' fileOrURL='in.csv'/><entity name='Out' "
                      "class='CSVWriter' fileName='copy.csv'/>"
                      "<connect from='In.output' to='Out.input'/></model>";
    model->path = "m.xml";
    epi_elaborate(model, loader, epi_load_tree(loader, model->path, xml), &(epi_elab_options){0});
    epi_run *run = epi_run_create(model, &(epi_settings){0});
    CU_ASSERT(epi_run_advance(run, 1, EPI_NEVER));
    epi_run *copy = epi_run_copy(run);
    epi_run_destroy(run);
    CU_ASSERT(copy && epi_run_advance(copy, 9, EPI_NEVER) && epi_run_finish(copy));
    epi_run_destroy(copy);
}

TEST(a_clone_goes_on_where_the_run_was) {
    put("in.csv", "x\n1.5\n2.5\n3.5\n");
    epi_model model = {0};
    epi_ctx cx = {.arena = &model.arena};
    CU_ASSERT(epi_try(&cx, copy_midway, &cx));
    epi_arena_free(&model.arena);
    CHECK_TEXT(contents("copy.csv"), "x\n1.5\n2.5\n3.5\n");
}
