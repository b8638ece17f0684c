/* Tables as people save them. */
#include "kernel/base/csv.h"
#include "tests/support/test.h"

#include <stdio.h>

typedef struct {
    epi_ctx *cx;
    const char *bytes;
    size_t size;
    const epi_csv_options *options;
    epi_text shown;
} trial;

static void show(void *arg) {
    trial *t = arg;
    const char *text = epi_decode_text(t->cx, "f.csv", t->bytes, t->size);
    const epi_csv table = epi_csv_parse(t->cx, "f.csv", text, t->options);
    for (int c = 0; c < table.columns; c++) {
        const epi_csv_column *column = &table.header[c];
        if (column->misfit || column->ambiguity)
            epi_raise(t->cx, "%s", column->misfit ? column->misfit : column->ambiguity);
        epi_text_printf(&t->shown, "%s%s:", c ? " | " : "", column->label);
        for (int r = 0; r < table.rows; r++) {
            const epi_csv_cell cell = epi_csv_at(&table, r, c);
            epi_text_printf(&t->shown, cell.number ? " %s" : " <%s>",
                            cell.number ? cell.number : cell.text);
        }
    }
}

/* "label: 1.5 <text> | label: ...", or what is wrong. */
static const char *shown(const char *bytes, size_t size, const epi_csv_options *options) {
    static char result[2048];
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    trial t = {&cx, bytes, size, options, {.cx = &cx}};
    const bool read = epi_try(&cx, show, &t);
    snprintf(result, sizeof result, "%s", read ? epi_text_chars(&t.shown) : cx.problem.message);
    epi_arena_free(&arena);
    return result;
}

#define TABLE(bytes) shown(bytes, sizeof(bytes) - 1, NULL)
#define TABLE_WITH(bytes, ...) shown(bytes, sizeof(bytes) - 1, &(epi_csv_options){__VA_ARGS__})

TEST(one_table_in_many_forms) {
    const char *want = "t: 0.5 1 | x: -2 3.25";
    CHECK_TEXT(TABLE("t,x\n0.5,-2\n1,3.25"), want);
    CHECK_TEXT(TABLE("\xEF\xBB\xBFt,x\r\n0.5,-2\r\n\r\n1,3.25\r\n,\r\n"), want);
    CHECK_TEXT(TABLE("t;x\r0,5;\u22122\r1;3,25\r"), want);
    CHECK_TEXT(TABLE("\"t\"\t\"x\"\n\"0.5\"\t\"-2\"\n+1\t 3.25 \n"), want);
    CHECK_TEXT(TABLE("sep=;\nt;x;\n0.5;-2;\n1;3.25;\n"), want);
    CHECK_TEXT(TABLE("# t x\n 0.5  -2\n 1    3.25\n"), want);
    CHECK_TEXT(TABLE(",t,x\n,0.5,-2\n# a remark\n,t,x\n,1,3.25\n"), want);
    CHECK_TEXT(TABLE("t,x\n[s],-\n0.5,-2\n1,3.25\n"), want);
}

TEST(titles_above_the_header) {
    const char *want = "t: 0 1 | x: 2 3";
    CHECK_TEXT(TABLE("Drop test\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Drop test;\n;\nt;x\n0;2\n1;3\n"), want);
    CHECK_TEXT(TABLE("Drop test, second day\n\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Rate,100\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Results, run 4\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Results,run 4\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Device,Scope1\nRate,1000\n\nt,x\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Device,Scope1\nRate,1000\nt,x\ns,mV\n0,2\n1,3\n"), want);
    CHECK_TEXT(TABLE("Device,Scope1\nRate,1000\n\ntime,v\n0,1.5"), "time: 0 | v: 1.5");
    CHECK_TEXT(TABLE("```csv\nt,x\n0,2\n1,3\n```\n"), want);
    CHECK_TEXT(TABLE("Drop test\ne\n1\n2\n"), "e: 1 2");
    CHECK_TEXT(TABLE_WITH("1,1\nt,x\n0,2\n1,3\n", .skipped_lines = 1), want);
}

TEST(titles_above_words) {
    const char *want = "name: <a> <b> | colour: <red> <blue>";
    CHECK_TEXT(TABLE("name,colour\na,red\n\nb,blue\n"), want);
    CHECK_TEXT(TABLE("name, colour\na, red\nb, blue\n"), want);
    CHECK_TEXT(TABLE("Results, run 4\n\nname,colour\na,red\nb,blue\n"), want);
    CHECK_TEXT(TABLE("# Results, run 4\nname,colour\na,red\nb,blue\n"), want);
    CHECK_TEXT(TABLE("Device,Scope1\nRate,1000\n\nname,colour\na,red\nb,blue\n"), want);
    CHECK_CONTAINS(TABLE("Results, run 4\nname,colour\na,red\nb,blue\n"),
                   "f.csv:1: this line may be a title or the header");
    CHECK_TEXT(TABLE("Results, run 4\nname,v\na,1\nb,2\n"), "name: <a> <b> | v: 1 2");
}

TEST(no_row_of_data_is_taken_for_the_header) {
    CHECK_CONTAINS(TABLE("name,v\na,oops\nb,2\nc,3\n"), "f.csv:2: column 'v' holds numbers");
    CHECK_CONTAINS(TABLE("t,x\n0,1\nbad,bad\n2,3\n4,5\n"), "f.csv:3: column 't' holds numbers");
    CHECK_CONTAINS(TABLE("name,v\na,1\nb,2\n\nsummary,w\nmean,1.5\n"), "f.csv:5: column 'v'");
}

TEST(comments) {
    CHECK_TEXT(TABLE("a,b\n#1,2\n#3,4\n5,6"), "a: 5 | b: 6");
    CHECK_TEXT(TABLE("id,b\n#1,2\n#3,4\n"), "id: <#1> <#3> | b: 2 4");
    CHECK_TEXT(TABLE("a,b\n#N/A,2\n5,6"), "a: <#N/A> 5 | b: 2 6");
    CHECK_CONTAINS(TABLE("a,b\n#DIV/0!,2\n5,6\n7,8"), "f.csv:2: column 'a' holds numbers");
    CHECK_CONTAINS(TABLE("colour,b\n#f00,2\nred,6"), "f.csv:2: this row may be a comment or data");
    CHECK_TEXT(TABLE("colour,b\n\"#f00\",2\nred,6"), "colour: <#f00> <red> | b: 2 6");
}

TEST(spaces_and_years) {
    CHECK_TEXT(TABLE("time name v\n0 a 1.5\n1 b 2.5"), "time: 0 1 | name: <a> <b> | v: 1.5 2.5");
    CHECK_TEXT(TABLE("name\nrun 1\nrun 2\n"), "name: <run 1> <run 2>");
    CHECK_TEXT(TABLE("name,2020,2021\nx,1.5,2.5"), "name: <x> | 2020: 1.5 | 2021: 2.5");
    CHECK_CONTAINS(TABLE("a,1,2\nb,3,4"), "add a header");
}

TEST(other_encodings_are_named) {
    CHECK_TEXT(TABLE("\u20AC\u00B0\n1\n"), "\u20AC\u00B0: 1");
    CHECK_CONTAINS(TABLE("\xFF\xFE\xB0\0\n\0"), "another encoding than UTF-8");
    CHECK_CONTAINS(TABLE("\x80\xB0\n1\n"), "save it as UTF-8");
}

TEST(no_cell_leaves_its_column) {
    CHECK_TEXT(TABLE("a,b,c\n1,,3\n,5\n"), "a: 1 <> | b: <> 5 | c: 3 <>");
    CHECK_TEXT(TABLE("a,b\n\"x,\"\"y\"\"\nz\",5\" pipe\n"), "a: <x,\"y\"\nz> | b: <5\" pipe>");
    CHECK_TEXT(TABLE("id,tags\n1,a;b\n2,c;d\n"), "id: 1 2 | tags: <a;b> <c;d>");
    CHECK_TEXT(TABLE(",x\n0,5\n"), "column1: 0 | x: 5");
    CHECK_TEXT(TABLE("x\n1\n\"\"\n2\n"), "x: 1 <> 2");
    CHECK_CONTAINS(TABLE("a,b\n1,2\n3,4\n5,6,7\n"),
                   "f.csv:4: the row has 3 cells but the header has 2");
    CHECK_CONTAINS(TABLE("a,b\n1,2\n3,\"x\n5,6\n"), "f.csv:3: a quote is opened");
}

TEST(decimal_marks) {
    CHECK_TEXT(TABLE("a;b\n1.234,5;1.234\n"), "a: 1234.5 | b: 1234");
    CHECK_TEXT(TABLE("a,b\n\"1,234\",0.5\n"), "a: 1234 | b: 0.5");
    CHECK_TEXT(TABLE("a;b\n1 234,5;1,234\n"), "a: 1234.5 | b: 1.234");
    CHECK_CONTAINS(TABLE("a;b\n1;1.234\n"), "may mark decimals or thousands");
    CHECK_CONTAINS(TABLE("a,b\n1,\"1,234\"\n"), "may mark decimals or thousands");
    CHECK_TEXT(TABLE_WITH("a;b\n1;1.234\n", .decimal_mark = ','), "a: 1 | b: 1234");
    CHECK_TEXT(TABLE("e\n0,5\n1\n0,75"), "e: 0.5 1 0.75");
    CHECK_TEXT(TABLE_WITH("x\n1,5\n2,5\n", .separators = ";"), "x: 1.5 2.5");
}

TEST(what_is_no_table) {
    CHECK_CONTAINS(TABLE("\n\n"), "no table");
    CHECK_CONTAINS(TABLE("1,2\n3,4\n"), "add a header");
    CHECK_CONTAINS(TABLE("a,a\n1,2\n"), "two columns are labelled 'a'");
    CHECK_CONTAINS(TABLE_WITH("a;b\n1;2\n", .separators = ","), "parted by ';'");
}
