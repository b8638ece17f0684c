/* The layout of a table: its separator, its header and its rows. */
#include "kernel/base/csv_cells.h"

#include <stdio.h>
#include <strings.h>

/* The layout is judged by this many rows at the top. */
enum { SAMPLE_ROWS = 200, MOST_CELLS = 1 << 27 };

typedef struct {
    epi_ctx *cx;
    const char *name, *next, *separators;
    int line;
    bool keep_spaces;
} scanner;

typedef struct {
    EPI_VECTOR(const char *) cells;
    int line;
    int extent;      /* up to the last cell that is not empty */
    int open_quote;  /* the line of a quote that is never closed, or 0 */
    bool after_gap;  /* a blank row comes before it */
    bool is_comment; /* it begins with '#' */
} row;

typedef struct {
    row rows[SAMPLE_ROWS];
    int count;
    int width, support; /* the commonest number of cells, and how many rows have it */
} sample;

static _Noreturn void refuse(const scanner *s, int line, const char *format, ...) EPI_PRINTF(3, 4);

static void refuse(const scanner *s, int line, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    epi_raise_at(s->cx, EPI_FAULT_USAGE, NULL, "%s:%d: %s", s->name, line, message);
}

/* Cells and rows */

static bool is_separator(const scanner *s, char c) {
    return c && (c == s->separators[0] || (s->separators[1] && strchr(s->separators, c)));
}
static bool ends_cell(const scanner *s, char c) { return !c || c == '\n' || is_separator(s, c); }
static bool is_padding(const scanner *s, char c) {
    return (c == ' ' || c == '\t') && !is_separator(s, c);
}

static const char *after_padding(const scanner *s, const char *p) {
    while (is_padding(s, *p)) p++;
    return p;
}

static const char *closing_quote(const char *open) {
    const char *p = strchr(open + 1, '"');
    while (p && p[1] == '"') p = strchr(p + 2, '"');
    return p;
}

static const char *unquote(scanner *s, const char *open, const char *close) {
    char *text = epi_alloc(s->cx, (size_t)(close - open)), *out = text;
    for (const char *p = open + 1; p < close; p += 1 + (*p == '"')) {
        s->line += *p == '\n';
        *out++ = *p;
    }
    *out = '\0';
    return text;
}

/* Quotes count only if they enclose the whole cell, so that `5" pipe` is plain text. */
static void scan_cell(scanner *s, row *r) {
    const char *start = after_padding(s, s->next), *end = start;
    const char *close = *start == '"' ? closing_quote(start) : NULL;
    const bool quoted = close && ends_cell(s, *after_padding(s, close + 1));
    if (quoted) {
        EPI_APPEND(s->cx, r->cells, unquote(s, start, close));
        s->next = after_padding(s, close + 1);
    } else {
        while (!ends_cell(s, *end)) end++;
        if (*start == '"' && (!close || close > end) && !r->open_quote) r->open_quote = s->line;
        const char *from = s->keep_spaces ? s->next : start;
        s->next = end;
        while (!s->keep_spaces && end > start && is_padding(s, end[-1])) end--;
        EPI_APPEND(s->cx, r->cells,
                   end > from ? epi_copy_text(s->cx, from, (size_t)(end - from)) : "");
    }
    /* A lone "" is how a table of one column writes an empty cell. */
    if (quoted ? close > start + 1 || r->cells.count == 1 : end > start) r->extent = r->cells.count;
}

static void scan_line(scanner *s, row *r) {
    const bool by_spaces = is_separator(s, ' ');
    r->cells.count = r->extent = r->open_quote = 0;
    r->line = s->line;
    r->is_comment = *s->next == '#';
    if (by_spaces && r->is_comment) s->next++;
    do {
        if (by_spaces) s->next += strspn(s->next, " \t");
        scan_cell(s, r);
    } while (is_separator(s, *s->next) && s->next++);
    if (r->extent == 1 && r->cells.count > 1 && !*r->cells.items[0]) r->extent = 0;
    if (*s->next) s->next++;
    s->line++;
}

/* Reads the next row that is not blank, reusing r's storage. False at the end. */
static bool scan_row(scanner *s, row *r) {
    for (r->after_gap = false; *s->next; r->after_gap = true) {
        scan_line(s, r);
        if (r->extent) return true;
    }
    return false;
}

static void skip_line(scanner *s) {
    s->next += strcspn(s->next, "\n");
    if (*s->next) s->next++;
    s->line++;
}

/* The separator */

static sample *take_sample(scanner s, const char *separators) {
    sample *m = EPI_NEW(s.cx, sample, 1);
    s.separators = separators;
    while (m->count < SAMPLE_ROWS && scan_row(&s, &m->rows[m->count])) m->count++;
    for (int i = 0; i < m->count; i++) {
        int support = 0;
        for (int j = 0; j < m->count; j++)
            support += m->rows[j].cells.count == m->rows[i].cells.count && !m->rows[j].open_quote;
        /* Of equals the later wins, as titles come first. */
        if (support < m->support) continue;
        m->support = support;
        m->width = m->rows[i].cells.count;
    }
    return m;
}

static int count_numbers(const row *r) {
    int count = 0;
    for (int i = 0; i < r->extent; i++) count += epi_csv_is_number(r->cells.items[i]);
    return count;
}

/* How well a separator explains the sample: by the rows that it cuts to one width. */
static int merit(const sample *m) { return m->width > 1 ? m->support : 0; }

/* Columns are parted by spaces only if that leaves nothing but numbers in the last row. */
static bool is_spaced(const scanner *s) {
    const sample *m = take_sample(*s, " ");
    const row *last = &m->rows[m->count ? m->count - 1 : 0];
    if (last->extent < 2 || count_numbers(last) < last->extent) return false;
    for (int i = 0; i < m->count; i++)
        if (m->rows[i].extent == last->extent && !count_numbers(&m->rows[i])) return true;
    return false;
}

/* The comma loses ties, since it is also a decimal mark. NULL for a single column. */
static const char *find_separator(const scanner *s) {
    static const char *const candidates[] = {"\t", ";", "|", ","};
    const char *best = NULL;
    int best_merit = 0;
    for (int i = 0; i < EPI_COUNT(candidates); i++) {
        const int m = merit(take_sample(*s, candidates[i]));
        if (m <= best_merit) continue;
        best = candidates[i];
        best_merit = m;
    }
    return best ? best : is_spaced(s) ? " " : NULL;
}

static void choose_separator(scanner *s, const char *given) {
    /* Excel's way of naming the separator. */
    if (strncasecmp(s->next, "sep=", 4) == 0 && s->next[4] && s->next[5] == '\n') {
        if (!given) given = epi_copy_text(s->cx, s->next + 4, 1);
        skip_line(s);
    }
    const char *found = find_separator(s);
    s->separators = given ? given : found ? found : ",";
    if (!given || !found || strstr(given, found)) return;
    const sample *m = take_sample(*s, given);
    if (m->count && m->rows[0].extent == 1 && strstr(m->rows[0].cells.items[0], found) &&
        merit(m) < m->count / 2 + 1 && *found != ' ')
        refuse(s, m->rows[0].line, "the cells are parted by '%s', not by the separator '%s'", found,
               given);
}

/* The header */

static int usual_extent(const sample *m) {
    int best = 0, most = 0;
    for (int i = 0; i < m->count; i++) {
        int support = 0;
        for (int j = 0; j < m->count; j++) support += m->rows[j].extent == m->rows[i].extent;
        if (support < most) continue;
        most = support;
        best = m->rows[i].extent;
    }
    return best;
}

/* The header is the first row that spans the table and is all words. Such a row is a title instead
 * if it is a comment or a gap follows it, and another comes before the numbers begin. */
static const row *find_header(const scanner *s, const sample *m) {
    const int extent = usual_extent(m);
    const row *header = NULL, *fallback = NULL;
    for (const row *r = m->rows; r < m->rows + m->count; r++) {
        if (r->extent < extent) continue;
        const int numbers = count_numbers(r);
        if (!fallback) fallback = r;
        if (numbers == r->extent || (header && numbers)) break;
        if (numbers) continue;
        const bool numbers_follow = r + 1 < m->rows + m->count && count_numbers(r + 1);
        if (!header || header->is_comment || (r->after_gap && numbers_follow)) header = r;
    }
    if (header) return header;
    if (!fallback) refuse(s, s->line, "the file has no table in it");
    /* Some labels may be numbers, such as years, if the row differs in that from the next. */
    const bool last = fallback + 1 == m->rows + m->count;
    if (count_numbers(fallback) < fallback->extent &&
        (last || count_numbers(fallback) < count_numbers(fallback + 1)))
        return fallback;
    refuse(s, fallback->line,
           "the table begins with numbers; add a header that names its columns%s",
           extent == 2 && is_separator(s, ',')
               ? " or, if it is one column with decimal commas, give a semicolon as the separator"
               : "");
}

/* The body */

static bool repeats(const row *r, const row *header) {
    for (int i = 0; i < r->extent; i++)
        if (i >= header->extent || !epi_same(r->cells.items[i], header->cells.items[i]))
            return false;
    return r->extent == header->extent && r->extent > 1;
}

/* A row such as `[s],[m/s],-` below the header. */
static bool gives_units(const row *r) {
    for (int i = 0; i < r->extent; i++) {
        const char *text = r->cells.items[i];
        if (epi_same(text, "-")) continue;
        const bool bracketed =
            (*text == '[' || *text == '(') && strchr("])", text[strlen(text) - 1]);
        if (*text && (!bracketed || strchr("0123456789-", text[1]))) return false;
    }
    return true;
}

/* A comment, as opposed to a row whose first cell is #3 or #N/A. */
static bool is_remark(const scanner *s, const row *r, int columns) {
    if (!r->is_comment) return false;
    return is_separator(s, ' ') || strncmp(r->cells.items[0], "# ", 2) == 0 ||
           (r->cells.count == 1 && columns > 1);
}

static void check_row(const scanner *s, const row *r, int columns) {
    if (r->open_quote)
        refuse(s, r->open_quote,
               "a quote is opened and not closed at the end of its cell; write a quote inside a "
               "cell twice");
    if (r->extent > columns)
        refuse(s, r->line,
               "the row has %d cells but the header has %d; put quotes around any cell that "
               "contains '%s'",
               r->extent, columns, s->separators);
}

static void read_body(scanner *s, const row *header, epi_csv *table) {
    EPI_VECTOR(epi_csv_cell) cells = {0};
    epi_ints lines = {0};
    for (row r = {0}; scan_row(s, &r);) {
        if (r.line <= header->line || repeats(&r, header) || (!lines.count && gives_units(&r)))
            continue;
        if (is_remark(s, &r, table->columns)) continue;
        check_row(s, &r, table->columns);
        if (cells.count > MOST_CELLS)
            refuse(s, r.line, "the table has more than %d cells", MOST_CELLS);
        for (int i = 0; i < table->columns; i++)
            EPI_APPEND(s->cx, cells, (epi_csv_cell){i < r.cells.count ? r.cells.items[i] : ""});
        EPI_APPEND(s->cx, lines, r.line);
    }
    table->cells = cells.items;
    table->lines = lines.items;
    table->rows = lines.count;
}

/* Labels */

static bool is_empty_column(const epi_csv *table, int column) {
    for (int r = 0; r < table->rows; r++)
        if (*epi_csv_at(table, r, column).text) return false;
    return true;
}

/* Labels the columns, numbering those that have no label, and drops those that have nothing. */
static void label_columns(const scanner *s, const row *header, epi_csv *table) {
    epi_ints kept = {0};
    epi_table seen = {0};
    table->header = EPI_NEW(s->cx, epi_csv_column, table->columns);
    for (int i = 0; i < table->columns; i++) {
        const char *label = header->cells.items[i];
        /* NumPy writes the header as a comment. */
        if (i == 0 && header->is_comment && strncmp(label, "# ", 2) == 0) label++;
        label = epi_trim(s->cx, label);
        if (!*label && is_empty_column(table, i)) continue;
        if (!*label) label = epi_format(s->cx, "column%d", i + 1);
        if (epi_table_get(&seen, NULL, label))
            refuse(s, header->line, "two columns are labelled '%s'; rename one", label);
        epi_table_put(s->cx, &seen, NULL, label, table);
        table->header[kept.count].label = label;
        EPI_APPEND(s->cx, kept, i);
    }
    epi_csv_cell *out = table->cells;
    for (int r = 0; r < table->rows; r++)
        for (int i = 0; i < kept.count; i++) *out++ = epi_csv_at(table, r, kept.items[i]);
    table->columns = kept.count;
}

epi_csv epi_csv_parse(epi_ctx *cx, const char *name, const char *text,
                      const epi_csv_options *options) {
    const epi_csv_options o = options ? *options : (epi_csv_options){0};
    scanner s = {cx, name, text, "", 1, o.keep_spaces};
    while (s.line <= o.skipped_lines && *s.next) skip_line(&s);
    choose_separator(&s, o.separators && *o.separators ? o.separators : NULL);
    const row *header = find_header(&s, take_sample(s, s.separators));
    epi_csv table = {.name = name, .columns = header->cells.count};
    check_row(&s, header, table.columns);
    read_body(&s, header, &table);
    label_columns(&s, header, &table);
    epi_csv_classify(cx, &table, *s.separators, o.decimal_mark);
    return table;
}
