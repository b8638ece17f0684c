/* A plain layered layout, for machines without Graphviz. */
#include "output/diagram/layout.h"

/* Each box goes after all that feed it, and then a source moves up to what it feeds. */
static int *columns_of(epi_ctx *cx, int count, const epi_layout_edges *links) {
    int *column = EPI_NEW(cx, int, count), *latest = EPI_NEW(cx, int, count);
    const epi_layout_edge *const end = links->items + links->count;
    for (bool moved = true; moved;) {
        moved = false;
        for (const epi_layout_edge *link = links->items; link < end; link++) {
            if (column[link->to.box] > column[link->from.box]) continue;
            column[link->to.box] = column[link->from.box] + 1;
            moved = true;
        }
    }
    for (const epi_layout_edge *link = links->items; link < end; link++)
        if (!latest[link->from.box] || column[link->to.box] < latest[link->from.box])
            latest[link->from.box] = column[link->to.box];
    for (int i = 0; i < count; i++)
        if (!column[i] && latest[i]) column[i] = latest[i] - 1;
    return column;
}

/* Level with the mean of the boxes that feed it. */
static double wanted_top(const epi_sheet *sheet, const epi_layout_edges *links, int box) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < links->count; i++) {
        if (links->items[i].to.box != box) continue;
        sum += epi_box_centre(&sheet->boxes.items[links->items[i].from.box]).y;
        count++;
    }
    return count ? sum / count - sheet->boxes.items[box].height / 2 : 0;
}

void epi_lay_out_in_layers(epi_ctx *cx, epi_sheet *sheet, const epi_layout_edges *links) {
    const int count = sheet->boxes.count, *column = columns_of(cx, count, links);
    epi_sheet_box **stack = EPI_NEW(cx, epi_sheet_box *, count);
    double left = 0;
    for (int c = 0; c < count; c++) {
        int height = 0;
        double width = 0, bottom = -INFINITY;
        for (int i = 0; i < count; i++) {
            if (column[i] != c) continue;
            epi_sheet_box *box = &sheet->boxes.items[i];
            box->y = wanted_top(sheet, links, i);
            width = fmax(width, box->width);
            int at = height++;
            for (; at && stack[at - 1]->y > box->y; at--) stack[at] = stack[at - 1];
            stack[at] = box;
        }
        for (int i = 0; i < height; i++) {
            stack[i]->x = left + (width - stack[i]->width) / 2;
            stack[i]->y = fmax(stack[i]->y, bottom + EPI_ROW_GAP);
            bottom = stack[i]->y + stack[i]->height;
        }
        left += width + EPI_COLUMN_GAP;
    }
}
