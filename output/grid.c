/* Laying out a table of text. */
#include "output/grid.h"

#include "kernel/base/utf8.h"
#include "output/markup.h"

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++) width += !epi_is_continuation(*text);
    return width;
}

int epi_grid_width(const epi_grid *grid, int column) {
    int widest = 0;
    for (int i = column; i < grid->cells.count; i += grid->columns)
        if (width_of(grid->cells.items[i]) > widest) widest = width_of(grid->cells.items[i]);
    return widest + 2;
}

void epi_grid_write_text(epi_stream *out, const epi_grid *grid) {
    int *widths = EPI_NEW(out->cx, int, grid->columns);
    for (int i = 0; i < grid->columns; i++) widths[i] = epi_grid_width(grid, i);
    for (int i = 0, owed = 0; i < grid->cells.count; i++) {
        const int column = i % grid->columns;
        const int spare = widths[column] - width_of(grid->cells.items[i]);
        const int before = column < grid->labels ? 2 : spare;
        epi_stream_text(out, epi_format(out->cx, "%*s%s%s", owed + before, "", grid->cells.items[i],
                                        column + 1 == grid->columns ? "\n" : ""));
        owed = column + 1 == grid->columns ? 0 : spare - before;
    }
}

void epi_grid_write_html(epi_stream *out, const epi_grid *grid) {
    epi_markup(out, "<div class='grid'><table>\n");
    for (int i = 0; i < grid->cells.count; i++) {
        const int column = i % grid->columns;
        const char *tag = i < grid->columns ? "th" : "td";
        epi_markup(out, column ? "<%s" : "<tr><%s", tag);
        epi_markup(out, column < grid->labels ? " class='label'>%s</%s>" : ">%s</%s>",
                   grid->cells.items[i], tag);
        if (column + 1 == grid->columns) epi_markup(out, "</tr>\n");
    }
    epi_markup(out, "</table></div>\n");
}

static void add_latex(epi_stream *out, const char *text) {
    static const char *const spellings[][2] = {
        {"\\", "\\textbackslash{}"},
        {"^", "\\textasciicircum{}"},
        {"~", "\\textasciitilde{}"},
        {"<", "\\textless{}"},
        {">", "\\textgreater{}"},
        {"|", "\\textbar{}"},
        {"±", "$\\pm$"},
        {"–", "--"},
        {"-", "$-$"},
        {"[", "{[}"},
        {"*", "{*}"},
        {"\n", " "},
    };
    while (*text) {
        int i = 0;
        while (i < EPI_COUNT(spellings) &&
               strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0)
            i++;
        if (i < EPI_COUNT(spellings)) {
            epi_stream_text(out, spellings[i][1]);
            text += strlen(spellings[i][0]);
            continue;
        }
        if (strchr("#$%&_{}", *text)) epi_stream_char(out, '\\');
        epi_stream_char(out, *text++);
    }
}

void epi_grid_write_latex(epi_stream *out, const epi_grid *grid) {
    epi_stream_text(out, "\\begin{tabular}{");
    for (int i = 0; i < grid->columns; i++) epi_stream_char(out, i < grid->labels ? 'l' : 'r');
    epi_stream_text(out, "}\n\\toprule\n");
    for (int i = 0; i < grid->cells.count; i++) {
        add_latex(out, grid->cells.items[i]);
        epi_stream_text(out, (i + 1) % grid->columns ? " & " : " \\\\\n");
        if (i + 1 == grid->columns) epi_stream_text(out, "\\midrule\n");
    }
    epi_stream_text(out, "\\bottomrule\n\\end{tabular}\n");
}
