/* Reading the options of a figure. */
#include "output/figure/order.h"

#include "kernel/value/decimal.h"

#include <math.h>

static const double PER_MILLIMETRE = 96 / 25.4;
enum { NARROWEST = 40, LARGEST = 1000 }; /* millimetres */

bool epi_range_parse(const char *text, epi_range *range) {
    const char *colon = strchr(text, ':'), *end = text;
    if (!colon) return false;
    epi_range r = {colon > text, colon[1] != '\0'};
    if (r.has_low) r.low = epi_strtod(text, &end);
    if (end != colon) return false;
    if (r.has_high) r.high = epi_strtod(colon + 1, &end);
    if ((r.has_high && *end) || !isfinite(r.low + r.high)) return false;
    if (r.has_low && r.has_high && r.low >= r.high) return false;
    *range = r;
    return true;
}

static void set_range(epi_ctx *cx, epi_range *range, const char *text) {
    if (!epi_range_parse(text, range))
        epi_raise(cx, "'%s' is not a range; write LOW:HIGH, or leave one end out, as in 0:", text);
}

static void set_size(epi_ctx *cx, epi_size *size, const char *text) {
    const char *end;
    const double width = epi_strtod(text, &end);
    const bool has_height = *end == 'x';
    const double height = has_height ? epi_strtod(end + 1, &end) : width;
    if ((*end && !epi_same(end, "mm")) || !(width >= NARROWEST && width <= LARGEST) ||
        !(height >= NARROWEST / 2.0 && height <= LARGEST))
        epi_raise(cx,
                  "'%s' is not a size; give a width of %d to %d millimetres, and perhaps a height, "
                  "as in 89 or 89x60",
                  text, NARROWEST, LARGEST);
    *size = (epi_size){width * PER_MILLIMETRE, has_height ? height * PER_MILLIMETRE : 0};
}

static void set_scales(epi_ctx *cx, epi_figure_order *order, const char *axes) {
    if (!epi_same(axes, "none") && axes[strspn(axes, "xy")])
        epi_raise(cx, "'%s' names no axes; write x, y, xy or none", axes);
    order->has_scales = true;
    order->x_log = strchr(axes, 'x');
    order->y_log = strchr(axes, 'y');
}

static void add_panel(epi_ctx *cx, epi_figure_order *order, char *list) {
    epi_name_list names = {0};
    while (list) EPI_APPEND(cx, names, epi_trim(cx, strsep(&list, ",")));
    EPI_APPEND(cx, order->panels, names);
}

void epi_order_set(epi_ctx *cx, epi_figure_order *order, const char *option, const char *value) {
    char *text = epi_format(cx, "%s", value);
    const struct {
        const char *option, **field;
    } texts[] = {{"x", &order->x},
                 {"by", &order->by},
                 {"title", &order->title},
                 {"x-label", &order->x_label},
                 {"y-label", &order->y_label}};
    for (int i = 0; i < EPI_COUNT(texts); i++)
        if (epi_same(option, texts[i].option)) {
            *texts[i].field = text;
            return;
        }
    if (epi_same(option, "y"))
        add_panel(cx, order, text);
    else if (epi_same(option, "x-range"))
        set_range(cx, &order->x_range, text);
    else if (epi_same(option, "y-range"))
        set_range(cx, &order->y_range, text);
    else if (epi_same(option, "log"))
        set_scales(cx, order, text);
    else if (epi_same(option, "size"))
        set_size(cx, &order->size, text);
    else if (epi_same(option, "heat-map"))
        order->heat_map = true;
    else
        epi_raise(cx, "a figure has no option '%s'", option);
    if ((order->x_log && order->x_range.has_low && order->x_range.low <= 0) ||
        (order->y_log && order->y_range.has_low && order->y_range.low <= 0))
        epi_raise(cx, "the range of a logarithmic axis must lie above zero");
}

static void apply_to(epi_axis *axis, const char *label, epi_range range, bool has_scale, bool log) {
    if (label) axis->label = label;
    if (axis->names) return;
    if (range.has_low || range.has_high) axis->range = range;
    if (has_scale) axis->logarithmic = log;
}

void epi_order_apply(const epi_figure_order *order, epi_panel *panel) {
    apply_to(&panel->x, order->x_label, order->x_range, order->has_scales, order->x_log);
    apply_to(panel->heat_map ? &panel->heat_map->colours : &panel->y, order->y_label,
             order->y_range, order->has_scales, order->y_log);
}
