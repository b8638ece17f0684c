/* Which sheets a model has, and what all boxes share. */
#include "output/diagram/sheet.h"

#include "kernel/equations/equations.h"

#include "output/markup.h"

enum { MOST_SHEETS = 40, MOST_BOXES = 150, WIDEST_LINE = 210 };

const char *epi_shown_name(const epi_node *node) {
    return epi_node_display_name(node) ? epi_node_display_name(node) : node->site.name;
}

const char *epi_class_label(const epi_node *node) {
    const char *name = epi_node_origin(node) ? epi_node_origin(node) : epi_class_name(node);
    return !name ? "" : strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

static bool has_class(const epi_node *node, const char *ending) {
    const char *last = epi_class_name(node) ? strrchr(epi_class_name(node), '.') : NULL;
    return last && epi_same(last + 1, ending);
}

static bool is_machine(const epi_node *node) {
    return has_class(node, "FSMActor") || has_class(node, "ModalController");
}

bool epi_is_drawn_composite(const epi_node *node) {
    return epi_def_of(node) && !(node->flags & EPI_NODE_CLASS) &&
           (epi_def_of(node)->traits & EPI_COMPOSITE || is_machine(node));
}

epi_nodes epi_drawn_entities(const epi_node *composite) {
    epi_nodes entities = composite->members[EPI_ENTITY];
    if (has_class(composite, "Row") && entities.count) entities.count = 1;
    return entities;
}

epi_sheet_box *epi_sheet_add_box(epi_ctx *cx, epi_sheet *sheet, epi_box_kind kind,
                                 const epi_node *node) {
    if (sheet->boxes.count == MOST_BOXES) {
        sheet->left_out++;
        return NULL;
    }
    EPI_APPEND(cx, sheet->boxes, (epi_sheet_box){kind, node, .strong_lines = 1});
    return &sheet->boxes.items[sheet->boxes.count - 1];
}

void epi_box_add_line(epi_ctx *cx, epi_sheet_box *box, const char *prefix, const char *text) {
    if (!text || !*epi_trim(cx, text) || box->lines.count == EPI_MOST_LINES) return;
    const char *line =
        box->lines.count == EPI_MOST_LINES - 1 ? "…" : epi_format(cx, "%s%s", prefix, text);
    const double widest = box->kind == EPI_BOX_TRANSITION ? 1.5 * WIDEST_LINE : WIDEST_LINE;
    EPI_APPEND(cx, box->lines, epi_text_fit(cx, line, EPI_BODY_FONT, widest));
}

void epi_box_add_equations(epi_ctx *cx, epi_sheet_box *box) {
    const epi_nodes *texts = &box->node->members[EPI_PROPERTY];
    for (int i = 0; i < texts->count; i++) {
        const epi_node *text = texts->items[i];
        if (!epi_class_name(text) || !epi_same(epi_class_name(text), EPI_EQUATIONS_TEXT)) continue;
        for (char *rest = epi_trim(cx, text->text); rest;)
            epi_box_add_line(cx, box, "", epi_trim(cx, strsep(&rest, "\n")));
    }
}

void epi_box_fit(epi_sheet_box *box, double extra, double height) {
    double width = 0;
    for (int i = 0; i < box->lines.count; i++)
        width = fmax(width, epi_text_width(box->lines.items[i], EPI_BODY_FONT));
    box->width = ceil((width + extra) / EPI_GRID) * EPI_GRID;
    box->height = height;
}

static const char *director_caption(epi_ctx *cx, const epi_node *composite, epi_diagram_run run) {
    static const char *const settings[] = {"ODESolver", "QSSSolver", "period", "iterations",
                                           "stopTime"};
    const epi_node *director = epi_node_director(composite);
    if (!director) return NULL;
    epi_text caption = {.cx = cx};
    epi_text_printf(&caption, "%s", epi_class_label(director));
    for (int i = 0; i < EPI_COUNT(settings); i++) {
        const epi_node *setting = epi_node_member(director, EPI_PROPERTY, settings[i]);
        const bool is_top = !composite->site.parent, is_stop = epi_same(settings[i], "stopTime");
        const char *text = setting && setting->flags & EPI_NODE_GIVEN ? setting->text : NULL;
        if (setting && strstr(settings[i], "Solver") && run.solver && (is_top || text))
            text = is_top ? run.solver : NULL;
        if (is_top && is_stop && run.stop_time) text = run.stop_time;
        if (is_top && epi_same(settings[i], "iterations") && run.iterations) text = run.iterations;
        if (text && *text && (is_top || !is_stop))
            epi_text_printf(&caption, "  ·  %s = %s", settings[i], text);
    }
    return epi_text_fit(cx, epi_text_chars(&caption), EPI_BODY_FONT, 3 * WIDEST_LINE);
}

typedef struct {
    epi_ctx *cx;
    epi_diagram_run run;
    epi_diagram diagram;
    epi_table classes;                      /* that have been met */
    EPI_VECTOR(const epi_node *) instances; /* the first of each */
} survey;

static void add_sheet(survey *s, const epi_node *node, const epi_node *shown, const char *title) {
    epi_sheet sheet = {shown, title, director_caption(s->cx, node, s->run), is_machine(shown),
                       node};
    if (s->diagram.sheets.count == MOST_SHEETS) {
        s->diagram.left_out++;
        return;
    }
    (sheet.is_machine ? epi_sheet_add_states : epi_sheet_add_blocks)(s->cx, &sheet);
    if (sheet.boxes.count || !node->site.parent) EPI_APPEND(s->cx, s->diagram.sheets, sheet);
}

static void meet_class(survey *s, const epi_node *instance) {
    if (epi_table_get(&s->classes, NULL, epi_node_origin(instance))) return;
    epi_table_put(s->cx, &s->classes, NULL, epi_node_origin(instance), s);
    EPI_APPEND(s->cx, s->instances, instance);
}

/* A modal model is shown as its state machine, since its wiring is implied. */
static void visit(survey *s, const epi_node *node, const char *title) {
    const epi_node *controller = epi_node_member(node, EPI_ENTITY, "_Controller");
    add_sheet(s, node, controller ? controller : node, title);
    const epi_nodes members = epi_drawn_entities(node);
    for (int i = 0; i < members.count; i++) {
        const epi_node *member = members.items[i];
        if (member == controller || !epi_is_drawn_composite(member)) continue;
        const char *name = epi_shown_name(member);
        if (epi_node_origin(member))
            meet_class(s, member);
        else
            visit(s, member, node->site.parent ? epi_format(s->cx, "%s › %s", title, name) : name);
    }
}

epi_diagram epi_diagram_of(epi_ctx *cx, const epi_node *tree, epi_diagram_run run) {
    survey s = {cx, run};
    visit(&s, tree, epi_shown_name(tree));
    for (int i = 0; i < s.instances.count; i++) {
        const epi_node *instance = s.instances.items[i];
        visit(&s, instance, epi_format(cx, "class %s", epi_class_label(instance)));
    }
    return s.diagram;
}
