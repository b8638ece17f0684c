/* A state machine as boxes: one for each state, and one for the label of each transition. */
#include "output/diagram/sheet.h"

static bool is_marked(const epi_node *node, const char *flag) {
    const char *text = epi_node_text(node, flag);
    return text && epi_same(text, "true");
}

static void add_state(epi_ctx *cx, epi_sheet *sheet, const epi_node *state) {
    epi_sheet_box *box = epi_sheet_add_box(cx, sheet, EPI_BOX_STATE, state);
    if (!box) return;
    const char *initial = epi_node_text(sheet->node, "initialStateName");
    const char *refinement = epi_node_text(state, "refinementName");
    box->initial =
        is_marked(state, "isInitialState") || (initial && epi_same(initial, state->site.name));
    box->is_refined = refinement && *refinement;
    box->final = is_marked(state, "isFinalState");
    epi_box_add_line(cx, box, "", epi_shown_name(state));
    if (box->is_refined && !epi_same(refinement, state->site.name))
        epi_box_add_line(cx, box, "› ", refinement);
    epi_box_add_equations(cx, box);
    epi_box_fit(box, 50, box->lines.count > 2 ? 20 * box->lines.count : 40);
}

/* The box of the state that holds the transition by its port `side`, or -1. */
static int state_at(const epi_sheet *sheet, const epi_node *transition, const char *side) {
    for (int i = 0; i < transition->outside.count; i++) {
        const epi_node *port = transition->outside.items[i];
        for (int b = 0; port && epi_same(port->site.name, side) && b < sheet->boxes.count; b++)
            if (sheet->boxes.items[b].node == epi_node_parent(port)) return b;
    }
    return -1;
}

static void add_actions(epi_ctx *cx, epi_sheet_box *box, const char *prefix, const char *actions) {
    char *rest = actions ? epi_trim(cx, actions) : NULL;
    while (rest) epi_box_add_line(cx, box, prefix, strsep(&rest, ";"));
}

/* A long guard is broken before its logical operators. */
static void add_guard(epi_ctx *cx, epi_sheet_box *box, const char *guard) {
    enum { SHORT_LINE = 24 };
    while (guard && *guard) {
        size_t length = strnlen(guard, SHORT_LINE);
        while (guard[length] &&
               !(strchr("&|", guard[length]) && guard[length + 1] == guard[length]))
            length++;
        epi_box_add_line(cx, box, "", epi_copy_text(cx, guard, length));
        guard += length;
    }
    if (!box->lines.count) epi_box_add_line(cx, box, "", "true");
    box->strong_lines = box->lines.count;
}

static void add_transition(epi_ctx *cx, epi_sheet *sheet, const epi_node *transition) {
    static const char *const flags[][2] = {
        {"preemptive", "preemptive"},     {"immediate", "immediate"},
        {"defaultTransition", "default"}, {"nondeterministic", "nondeterministic"},
        {"history", "history"},           {"error", "error"},
        {"termination", "termination"},
    };
    const int from = state_at(sheet, transition, "outgoingPort");
    const int to = state_at(sheet, transition, "incomingPort");
    if (from < 0 || to < 0) return;
    epi_sheet_box *box = epi_sheet_add_box(cx, sheet, EPI_BOX_TRANSITION, transition);
    if (!box) return;
    box->tip = epi_node_text(transition, "guardExpression");
    box->from = from;
    box->to = to;
    add_guard(cx, box, epi_node_text(transition, "guardExpression"));
    epi_text marks = {.cx = cx};
    for (int i = 0; i < EPI_COUNT(flags); i++)
        if (is_marked(transition, flags[i][0])) epi_text_printf(&marks, "[%s] ", flags[i][1]);
    epi_box_add_line(cx, box, "", epi_text_chars(&marks));
    add_actions(cx, box, "output ", epi_node_text(transition, "outputActions"));
    add_actions(cx, box, "set ", epi_node_text(transition, "setActions"));
    epi_box_fit(box, 14, box->lines.count * EPI_LINE_HEIGHT + 8);
}

void epi_sheet_add_states(epi_ctx *cx, epi_sheet *sheet) {
    const epi_nodes *states = &sheet->node->members[EPI_ENTITY];
    const epi_nodes *transitions = &sheet->node->members[EPI_RELATION];
    for (int i = 0; i < states->count; i++)
        if (epi_def_of(states->items[i]) && epi_def_of(states->items[i])->traits & EPI_PASSIVE)
            add_state(cx, sheet, states->items[i]);
    bool has_initial = false;
    for (int i = 0; i < sheet->boxes.count; i++) has_initial |= sheet->boxes.items[i].initial;
    if (!has_initial && sheet->boxes.count) sheet->boxes.items->initial = true;
    for (int i = 0; i < transitions->count; i++) add_transition(cx, sheet, transitions->items[i]);
}
