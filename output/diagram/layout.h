/* Placing the boxes of a sheet, and routing its wires. */
#ifndef EPI_OUTPUT_LAYOUT_H
#define EPI_OUTPUT_LAYOUT_H

#include "output/diagram/sheet.h"

/* Says that one box should lie left of another. A pin is -1 where there is none. */
typedef struct {
    epi_net_end from, to;
} epi_layout_edge;
typedef EPI_VECTOR(epi_layout_edge) epi_layout_edges;

/* Places every box on the grid, clear of the others, and sets the sheet's size. */
void epi_sheet_lay_out(epi_ctx *cx, epi_sheet *sheet);

/* The room to leave between columns and between rows. */
enum { EPI_COLUMN_GAP = 50, EPI_ROW_GAP = 40 };
/* Returns false if Graphviz is not there, or fails. */
bool epi_lay_out_by_graphviz(epi_ctx *cx, epi_sheet *sheet, const epi_layout_edges *links);
/* `links` must have no cycle. */
void epi_lay_out_in_layers(epi_ctx *cx, epi_sheet *sheet, const epi_layout_edges *links);

/* Draws the nets of a sheet that has been laid out. */
void epi_draw_wires(epi_stream *out, const epi_sheet *sheet);

static inline void epi_box_centre_at(epi_sheet_box *box, epi_point centre) {
    box->x = centre.x - box->width / 2;
    box->y = centre.y - box->height / 2;
}

#endif
