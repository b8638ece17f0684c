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
    bool is_prose;   /* a space follows its first separator */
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
    r->is_prose = false;
    r->is_comment = *s->next == '#';
    if (by_spaces && r->is_comment) s->next++;
    do {
        if (by_spaces) s->next += strspn(s->next, " \t");
        if (r->cells.count == 1) r->is_prose = *s->next == ' ';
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
        /* A table that is pasted from Markdown comes between fences. */
        if (r->extent && strncmp(r->cells.items[0], "```", 3) != 0) return true;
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

/* Columns are parted by spaces if that gives a row of words, and numbers in every row below. */
static bool is_spaced(const scanner *s) {
    const sample *m = take_sample(*s, " ");
    int i = m->count - 1;
    while (i > 0 && (count_numbers(&m->rows[i]) || m->rows[i].extent != m->width)) i--;
    if (m->width < 2 || i < 0 || i + 1 == m->count) return false;
    const row *r = &m->rows[i];
    return r->extent == m->width && !count_numbers(r) && count_numbers(r + 1);
}

/* A label above numbers such as 0,5 is one column, whose commas part nothing. */
static bool is_one_column(const scanner *s) {
    const sample *m = take_sample(*s, "\t");
    int i = m->count - 1;
    while (i > 0 && (count_numbers(&m->rows[i]) || epi_csv_is_missing(m->rows[i].cells.items[0])))
        i--;
    for (int above = 0; above <= i; above++)
        if (strchr(m->rows[above].cells.items[0], ',')) return false;
    return i >= 0 && i + 1 < m->count && !count_numbers(&m->rows[i]);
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
    if (best && *best != ',') return best;
    if (is_one_column(s) && !is_spaced(s)) return "\t";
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

/* [s], (m/s) or -, or one of the units that instruments write bare. */
static bool is_unit(const char *text) {
    static const char BARE[] =
        " - % s ms us \u00B5s ns sec Second min h Hz kHz V mV Volt A mA m cm mm "
        "m/s m/s2 m/s^2 kg g N W Pa kPa bar K C \u00B0C degC deg rad rpm dB ";
    const size_t length = strlen(text);
    if (*text == '[' || *text == '(')
        return strchr("])", text[length - 1]) && !strchr("0123456789-", text[1]);
    for (const char *p = BARE; length && (p = strstr(p + 1, text));)
        if (p[-1] == ' ' && p[length] == ' ') return true;
    return !length;
}

/* A bare word is a unit only above a number. */
static bool gives_units(const row *r, const bool *is_numeric) {
    for (int i = 0; i < r->extent; i++) {
        const char *text = r->cells.items[i];
        if (!is_unit(text) || (!strchr("[(-", *text) && !is_numeric[i])) return false;
    }
    return true;
}

/* What the lower half of the sample shows of the data. */
typedef struct {
    int extent, numeric_columns;
    bool *is_numeric; /* by column */
} pattern;

static pattern pattern_of(epi_ctx *cx, const sample *m) {
    int widest = 0;
    for (int i = 0; i < m->count; i++)
        if (m->rows[i].extent > widest) widest = m->rows[i].extent;
    pattern p = {usual_extent(m), 0, EPI_NEW(cx, bool, widest)};
    for (int column = 0; column < widest; column++) {
        int votes = 0;
        /* Lower rows count for more, as titles come first. */
        for (int i = m->count / 2; i < m->count; i++) {
            const row *r = &m->rows[i];
            const char *text = column < r->extent ? r->cells.items[column] : "";
            if (r->is_comment && !column) continue;
            votes += epi_csv_is_number(text) ? 2 * i : epi_csv_is_missing(text) ? 0 : -i;
        }
        p.numeric_columns += p.is_numeric[column] = votes > 0;
    }
    return p;
}

static bool is_year(const char *text) {
    return strlen(text) == 4 && strspn(text, "0123456789") == 4 && strcmp(text, "1800") >= 0 &&
           strcmp(text, "2200") <= 0;
}

/* A row of labels has words where the data has numbers. */
typedef enum { LABELS, DATA, NEITHER } row_kind;

static row_kind kind_of(const row *r, const pattern *p) {
    int words = 0, numbers = 0;
    for (int i = 0; i < r->extent; i++) {
        if (p->numeric_columns && !p->is_numeric[i]) continue;
        numbers += epi_csv_is_number(r->cells.items[i]);
        words += !epi_csv_is_number(r->cells.items[i]) && !epi_csv_is_missing(r->cells.items[i]);
    }
    if (!p->numeric_columns) return numbers ? NEITHER : LABELS;
    return !words ? DATA : numbers ? NEITHER : LABELS;
}

/* Some labels may be numbers, if they are years or if the next row has more numbers. */
static bool has_numbers_for_labels(const row *r, const row *next) {
    const int numbers = count_numbers(r);
    int years = 0;
    for (int i = 1; i < r->extent; i++)
        years += is_year(r->cells.items[i]) &&
                 !(next && i < next->extent && is_year(next->cells.items[i]));
    return numbers < r->extent && (!next || numbers == years || numbers < count_numbers(next));
}

/* Whether one row of labels is a title, and a later one the header. Above one column of numbers or
 * none the later might as well be data, so the earlier must stand apart. */
static bool gives_way(const row *earlier, const row *later, const pattern *p, bool has_settings) {
    const bool reads_as_title =
        p->extent == 1 ? strchr(earlier->cells.items[0], ' ') && !strchr(later->cells.items[0], ' ')
                       : earlier->is_prose && !later->is_prose;
    if (earlier->is_comment && (p->numeric_columns || earlier->cells.items[0][1] == ' '))
        return true;
    if (later->is_comment) return false;
    if (p->numeric_columns)
        return p->numeric_columns > 1 || later->after_gap || reads_as_title || has_settings;
    return later->after_gap && (reads_as_title || has_settings);
}

/* The header is the last row of labels that spans the table, above the first row of data. */
static const row *find_header(const scanner *s, const sample *m, const pattern *p) {
    const row *header = NULL, *first = NULL, *end = m->rows + m->count;
    bool has_settings = false; /* such as `Rate,1000` have come since the header */
    for (const row *r = m->rows; r < end; r++) {
        if (r->extent < p->extent) continue;
        const row_kind kind = kind_of(r, p);
        if (!first) first = r;
        if (count_numbers(r) == r->extent || (header && kind == DATA)) break;
        if (header && (gives_units(r, p->is_numeric) || (r->is_comment && kind != LABELS)))
            continue;
        if (kind == LABELS && (!header || gives_way(header, r, p, has_settings)))
            header = r;
        else if (kind == LABELS && !p->numeric_columns)
            break;
        has_settings = header && header != r && kind == NEITHER;
    }
    if (!first) refuse(s, s->line, "the file has no table in it");
    if (!header && !has_numbers_for_labels(first, first + 1 < end ? first + 1 : NULL))
        refuse(s, first->line,
               "the table begins with numbers; add a header that names its columns, or begin its "
               "labels with a letter");
    if (!header) return first;
    if (!p->numeric_columns && header->is_prose && header + 2 < end && !header[1].is_prose &&
        !header[2].is_prose)
        refuse(s, header->line,
               "this line may be a title or the header; begin a title with '# ', or take the "
               "spaces after the separators out of a header");
    return header;
}

/* The body */

static bool repeats(const row *r, const row *header) {
    for (int i = 0; i < r->extent; i++)
        if (i >= header->extent || !epi_same(r->cells.items[i], header->cells.items[i]))
            return false;
    return r->extent == header->extent && r->extent > 1;
}

/* Whether a row that begins with '#' is a comment, or has a first cell such as #3 or #DIV/0!. */
static bool is_remark(const scanner *s, const row *r, const row *header, const sample *m) {
    if (!r->is_comment) return false;
    const char *text = r->cells.items[0];
    if (is_separator(s, ' ') || text[1] == ' ' || (r->cells.count == 1 && header->cells.count > 1))
        return true;
    if (epi_csv_is_missing(text) || strchr("!?", text[strlen(text) - 1])) return false;
    const row *other = header + 1, *end = m->rows + m->count;
    while (other < end && (other->is_comment || epi_csv_is_missing(other->cells.items[0]) ||
                           is_unit(other->cells.items[0])))
        other++;
    if (other == end) return false;
    if (!epi_csv_is_number(other->cells.items[0]) && epi_csv_boolean(other->cells.items[0]) < 0)
        refuse(
            s, r->line,
            "this row may be a comment or data; begin a comment with '# ', or put the cell '%.80s' "
            "in quotes",
            text);
    return true;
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

static void read_body(scanner *s, const row *header, const sample *m, const pattern *p,
                      epi_csv *table) {
    EPI_VECTOR(epi_csv_cell) cells = {0};
    epi_ints lines = {0};
    for (row r = {0}; scan_row(s, &r);) {
        if (r.line <= header->line || repeats(&r, header)) continue;
        if (r.line == header[header + 1 < m->rows + m->count].line &&
            gives_units(&r, p->is_numeric))
            continue;
        if (is_remark(s, &r, header, m)) continue;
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
    const sample *m = take_sample(s, s.separators);
    const pattern p = pattern_of(cx, m);
    const row *header = find_header(&s, m, &p);
    epi_csv table = {.name = name, .columns = header->cells.count};
    check_row(&s, header, table.columns);
    read_body(&s, header, m, &p, &table);
    label_columns(&s, header, &table);
    epi_csv_classify(cx, &table, *s.separators, o.decimal_mark);
    return table;
}
