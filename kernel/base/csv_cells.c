/* What the cells of a table mean: numbers in the spelling of any country, booleans, or text. */
#include "kernel/base/csv_cells.h"

#include <strings.h>

enum { LONGEST_NUMBER = 400 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static inline bool skip(const char **p, const char *prefix) {
    if (**p != *prefix || strncmp(*p, prefix, strlen(prefix)) != 0) return false;
    *p += strlen(prefix);
    return true;
}

/* Spaces, no-break spaces and thin ones. */
static bool skip_space(const char **p) {
    if (!**p || (**p > ' ' && **p <= '~')) return false;
    return skip(p, " ") || skip(p, "\t") || skip(p, "\u00A0") || skip(p, "\u202F") ||
           skip(p, "\u2009");
}

static const char *after_spaces(const char *p) {
    while (skip_space(&p)) continue;
    return p;
}

static bool is_word(const char *text, const char *word) {
    text = after_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*after_spaces(text + strlen(word));
}

bool epi_csv_is_missing(const char *text) {
    static const char *const marks[] = {"",    "NA",   "N/A", "#N/A",   "#NV",   "null",
                                        "nil", "None", "-",   "\u2013", "\u2014"};
    for (int i = 0; i < EPI_COUNT(marks); i++)
        if (is_word(text, marks[i])) return true;
    return false;
}

int epi_csv_boolean(const char *text) {
    return is_word(text, "true") ? 1 : is_word(text, "false") ? 0 : -1;
}

/* Numbers */

/* A copy is never longer than its original, but for "inf". */
typedef struct {
    const char *in;
    char *out;
} copier;

static int copy_digits(copier *c) {
    int count = 0;
    for (; is_digit(*c->in); count++) *c->out++ = *c->in++;
    return count;
}

static void copy_sign(copier *c) {
    if (skip(&c->in, "-") || skip(&c->in, "\u2212"))
        *c->out++ = '-';
    else
        skip(&c->in, "+");
}

/* Digits, perhaps in groups of three. Returns how many, or -1 if they are grouped wrongly. */
static int copy_whole_part(copier *c, char mark) {
    const bool leading_zero = *c->in == '0';
    int count = copy_digits(c);
    if (count == 0 || count > 3 || leading_zero) return count;
    for (const char *p = c->in;; p = c->in) {
        if (!*p || *p == mark) return count;
        const bool parted = skip(&p, mark == '.' ? "," : ".") || skip(&p, "'") ||
                            skip(&p, "\u2019") || skip_space(&p);
        if (!parted || !is_digit(*p)) return count;
        c->in = p;
        if (copy_digits(c) != 3) return -1;
        count += 3;
    }
}

static bool copy_magnitude(copier *c, char mark) {
    int digits = copy_whole_part(c, mark);
    if (digits < 0) return false;
    if (*c->in == mark) {
        c->in++;
        *c->out++ = '.';
        digits += copy_digits(c);
    }
    if (digits && (skip(&c->in, "e") || skip(&c->in, "E"))) {
        *c->out++ = 'e';
        copy_sign(c);
        digits = copy_digits(c);
    }
    *c->out = '\0';
    return digits && !*after_spaces(c->in);
}

/* Spells a number that has this decimal mark plainly. False if the text is no such number. */
static bool respell(const char *text, char mark, char plain[LONGEST_NUMBER + 1]) {
    if (strlen(text) > LONGEST_NUMBER) return false;
    copier c = {after_spaces(text), plain};
    copy_sign(&c);
    if (is_digit(*c.in) || *c.in == mark) return copy_magnitude(&c, mark);
    if (is_word(c.in, "NaN")) return memcpy(plain, "NaN", sizeof "NaN");
    return (is_word(c.in, "inf") || is_word(c.in, "Infinity")) &&
           memcpy(c.out, "Infinity", sizeof "Infinity");
}

typedef enum { NO_NUMBER, POINT, COMMA, EITHER_ALIKE, EITHER_UNLIKE, SPELLINGS } spelling;

static spelling spelling_of(const char *text) {
    char point[LONGEST_NUMBER + 1], comma[LONGEST_NUMBER + 1];
    const bool by_point = respell(text, '.', point), by_comma = respell(text, ',', comma);
    if (by_point && by_comma) return epi_same(point, comma) ? EITHER_ALIKE : EITHER_UNLIKE;
    return by_point ? POINT : by_comma ? COMMA : NO_NUMBER;
}

bool epi_csv_is_number(const char *text) { return spelling_of(text) != NO_NUMBER; }

/* Columns */

typedef struct {
    int cells[SPELLINGS];
    int doubtful_row; /* the first that is EITHER_UNLIKE */
} tally;

static char prevailing_mark(const tally *t) {
    if (!t->cells[POINT] && !t->cells[COMMA]) return '\0';
    return t->cells[COMMA] > t->cells[POINT] ? ',' : '.';
}

/* The mark of a column in which 1.234 or 1,234 is all the evidence. A point in a file that is not
 * parted by semicolons is a decimal point, and a comma in one that is, a decimal comma. */
static char customary_mark(epi_ctx *cx, epi_csv *table, int column, int row, char separator) {
    const char *text = epi_csv_at(table, row, column).text;
    const char mark = strchr(text, ',') ? ',' : '.';
    if ((mark == ',') != (separator == ';'))
        table->header[column].ambiguity = epi_format(
            cx,
            "%s:%d: in column '%s', the '%c' of %s may mark decimals or thousands, and no other "
            "number shows which",
            table->name, table->lines[row], table->header[column].label, mark, text);
    return mark;
}

static epi_csv_content content_of(epi_csv_cell cell) {
    if (cell.number) return EPI_CSV_NUMBERS;
    return epi_csv_boolean(cell.text) >= 0 ? EPI_CSV_BOOLEANS : EPI_CSV_TEXT;
}

static void note_misfit(epi_ctx *cx, epi_csv *table, int column) {
    epi_csv_column *c = &table->header[column];
    for (int row = 0; row < table->rows && !c->misfit; row++) {
        const epi_csv_cell cell = epi_csv_at(table, row, column);
        if (content_of(cell) == c->content || epi_csv_is_missing(cell.text)) continue;
        c->misfit = epi_format(cx, "%s:%d: column '%s' holds %s, but here it has '%.80s'",
                               table->name, table->lines[row], c->label,
                               c->content == EPI_CSV_NUMBERS ? "numbers" : "booleans", cell.text);
    }
}

static void read_column(epi_ctx *cx, epi_csv *table, int column, char mark) {
    int counts[EPI_CSV_BOOLEANS + 1] = {0};
    for (int row = 0; row < table->rows; row++) {
        epi_csv_cell *cell = &table->cells[(size_t)row * (size_t)table->columns + (size_t)column];
        char plain[LONGEST_NUMBER + 1];
        if (respell(cell->text, mark, plain))
            cell->number =
                epi_same(plain, cell->text) ? cell->text : epi_copy_text(cx, plain, strlen(plain));
        if (cell->number || !epi_csv_is_missing(cell->text)) counts[content_of(*cell)]++;
    }
    epi_csv_content content = EPI_CSV_NUMBERS;
    if (counts[EPI_CSV_BOOLEANS] > counts[content]) content = EPI_CSV_BOOLEANS;
    if (counts[EPI_CSV_TEXT] > counts[content]) content = EPI_CSV_TEXT;
    table->header[column].content = content;
    if (content != EPI_CSV_TEXT) note_misfit(cx, table, column);
}

void epi_csv_classify(epi_ctx *cx, epi_csv *table, char separator, char decimal_mark) {
    tally whole = {0}, *tallies = EPI_NEW(cx, tally, table->columns);
    for (int row = 0; !decimal_mark && row < table->rows; row++)
        for (int column = 0; column < table->columns; column++) {
            const char *text = epi_csv_at(table, row, column).text;
            if (!strpbrk(text, ".,")) continue;
            const spelling s = spelling_of(text);
            whole.cells[s] = 1;
            if (tallies[column].cells[s]++ == 0 && s == EITHER_UNLIKE)
                tallies[column].doubtful_row = row;
        }
    for (int column = 0; column < table->columns; column++) {
        const tally *t = &tallies[column];
        char mark = decimal_mark;
        if (!mark) mark = prevailing_mark(t);
        if (!mark && whole.cells[POINT] != whole.cells[COMMA]) mark = prevailing_mark(&whole);
        if (!mark && t->cells[EITHER_UNLIKE])
            mark = customary_mark(cx, table, column, t->doubtful_row, separator);
        if (!mark) mark = '.';
        read_column(cx, table, column, mark);
    }
}
