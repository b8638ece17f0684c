/* A diagram is a list of sheets. Each shows one composite as blocks and wires, or one state machine
 * as states and transitions. */
#ifndef EPI_OUTPUT_SHEET_H
#define EPI_OUTPUT_SHEET_H

#include "kernel/class.h"
#include "output/figure/figure.h"

/* Sizes are in pixels. Boxes and pins lie on a grid, along which wires run. */
enum { EPI_GRID = 10, EPI_PIN_PITCH = 2 * EPI_GRID, EPI_NAME_HEIGHT = 16, EPI_LINE_HEIGHT = 13 };
enum { EPI_NAME_FONT = 11, EPI_BODY_FONT = 11, EPI_PIN_FONT = 9, EPI_MOST_LINES = 9 };

typedef enum {
    EPI_BOX_ACTOR,
    EPI_BOX_COMPOSITE,
    EPI_BOX_PORT, /* of the sheet's own composite */
    EPI_BOX_STATE,
    EPI_BOX_TRANSITION, /* its label */
} epi_box_kind;

typedef struct {
    const char *label; /* NULL where the port needs none */
    bool is_output;
    int net;
    double y; /* from the top of its box */
    const epi_node *port;
} epi_pin;

typedef struct {
    epi_box_kind kind;
    const epi_node *node;
    const char *name; /* written above; may be NULL */
    const char *tip;  /* the whole of a text that its lines may cut short, or NULL */
    EPI_VECTOR(const char *) lines;
    int strong_lines; /* the rest are fainter */
    EPI_VECTOR(epi_pin) pins;
    double label_widths[2];          /* of its input pins, and of its output pins */
    bool initial, final, is_refined; /* of a state */
    int from, to;                    /* of a transition: the boxes of its states */
    double x, y, width, height;
} epi_sheet_box;

/* One end of a wire. */
typedef struct {
    int box, pin;
} epi_net_end;

/* Pins that are joined. If any of them sends, the first does. */
typedef EPI_VECTOR(epi_net_end) epi_net;

typedef struct {
    const epi_node *node;
    const char *title;
    const char *caption; /* the director; may be NULL */
    bool is_machine;
    const epi_node *owner; /* the composite; of a modal model, `node` is its controller */
    int left_out;          /* boxes beyond the limit */
    EPI_VECTOR(epi_sheet_box) boxes;
    EPI_VECTOR(epi_net) nets;
    double width, height; /* after layout */
} epi_sheet;

typedef struct {
    EPI_VECTOR(epi_sheet) sheets; /* outermost first; then one for each MoML class */
    int left_out;
} epi_diagram;

/* What a run was given in place of its directors' own settings; each may be NULL. */
typedef struct {
    const char *solver, *stop_time, *iterations;
} epi_diagram_run;

epi_diagram epi_diagram_of(epi_ctx *cx, const epi_node *tree, epi_diagram_run run);
void epi_sheet_add_blocks(epi_ctx *cx, epi_sheet *sheet);
void epi_sheet_add_states(epi_ctx *cx, epi_sheet *sheet);
/* NULL, and counted as left out, if the sheet is full. It moves when the next is added. */
epi_sheet_box *epi_sheet_add_box(epi_ctx *cx, epi_sheet *sheet, epi_box_kind kind,
                                 const epi_node *node);
/* Adds text to a box, unless it is NULL or blank. */
void epi_box_add_line(epi_ctx *cx, epi_sheet_box *box, const char *prefix, const char *text);
/* Sets the size of a box, which is `extra` wider than its widest line. */
void epi_box_add_equations(epi_ctx *cx, epi_sheet_box *box);
void epi_box_fit(epi_sheet_box *box, double extra, double height);
const char *epi_shown_name(const epi_node *node);
const char *epi_class_label(const epi_node *node);
bool epi_is_drawn_composite(const epi_node *node);
/* Of the copies that a Row stands for, only the first. */
epi_nodes epi_drawn_entities(const epi_node *composite);

static inline epi_point epi_box_centre(const epi_sheet_box *box) {
    return (epi_point){box->x + box->width / 2, box->y + box->height / 2};
}

/* The whole diagram, laid out and drawn; and as text for Graphviz. */
void epi_diagram_write_svg(epi_stream *out, const epi_node *tree);
/* For a page: each sheet apart, marked so that a script can walk them and show a run on them. */
void epi_diagram_write_sheets(epi_stream *out, const epi_node *tree, epi_diagram_run run);
void epi_diagram_write_dot(epi_stream *out, const epi_node *tree);

#endif
