/* Actors that look back from the current block into earlier ones. */
#include "actors/signal/block.h"
#include "kernel/trace.h"

typedef struct {
    epi_list block, past;
    int taps; /* of a filter: how many the past was kept for */
} window;

/* Counted from the start of the block; `zero` stands for whatever is out of reach. */
static epi_value sample(const window *w, int64_t index, epi_value zero) {
    const epi_list *list = index < 0 ? &w->past : &w->block;
    if (index < 0) index += epi_list_count(list);
    return index >= 0 && index < epi_list_count(list) ? *epi_list_token(list, (int)index) : zero;
}

static void slide(epi_ctx *cx, window *w, int reach) {
    for (int i = 0; i < epi_list_count(&w->block); i++) {
        epi_list_push_token(cx, &w->past, *epi_list_token(&w->block, i));
        if (epi_list_count(&w->past) > reach) epi_list_shift(&w->past);
    }
}

static void start(epi_actor *a, void *state) { epi_list_clear(&((window *)state)->past); }

enum { READ, WRITE, OFFSET, USE_PAST };

static const epi_port_def chop_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, .rate = "numberToRead"},
    [OUTPUT] = {"output", EPI_OUT, .rate = "numberToWrite"},
};
static const epi_param_def chop_params[] = {
    [READ] = {"numberToRead", "128", "int", EPI_POSITIVE},
    [WRITE] = {"numberToWrite", "64", "int", EPI_POSITIVE},
    [OFFSET] = {"offset", "0", "int"},
    [USE_PAST] = {"usePastInputs", "true", "boolean"},
};

static void fire_chop(epi_actor *a, void *state) {
    window *w = state;
    const epi_value zero = epi_zero(a->cx, epi_block_read(a, &w->block, epi_param_int(a, READ))[0]);
    for (int64_t i = 0; i < epi_param_int(a, WRITE); i++)
        epi_send(a, OUTPUT, sample(w, i - epi_param_int(a, OFFSET), zero));
}

static void commit_chop(epi_actor *a, void *state) {
    if (epi_param_bool(a, USE_PAST))
        slide(a->cx, state, epi_param_int(a, OFFSET));
    else
        start(a, state);
}

const epi_class epi_chop_class = {
    .name = "ptolemy.domains.sdf.lib.Chop",
    .doc = "Writes a block of another size for each block read, shifted by an offset and padded "
           "with earlier inputs or zeros.",
    EPI_PORTS(chop_ports),
    EPI_PARAMS(chop_params),
    .state = EPI_SHAPE(window, 0, 2),
    .start = start,
    .fire = fire_chop,
    .commit = commit_chop,
};

enum { TAPS, INTERPOLATION, DECIMATION, PHASE };

static const epi_port_def fir_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, .rate = "decimation"},
    [OUTPUT] = {"output", EPI_OUT, .rate = "interpolation"},
};
static const epi_param_def fir_params[] = {
    [TAPS] = {"taps", "{1.0}"},
    [INTERPOLATION] = {"interpolation", "1", "int", EPI_POSITIVE},
    [DECIMATION] = {"decimation", "1", "int", EPI_POSITIVE},
    [PHASE] = {"decimationPhase", "0", "int", EPI_NON_NEGATIVE},
};

static void fire_fir(epi_actor *a, void *state) {
    epi_ctx *cx = a->cx;
    window *w = state;
    const int up = epi_param_int(a, INTERPOLATION), down = epi_param_int(a, DECIMATION);
    const int phase = epi_param_int(a, PHASE), count = epi_length(cx, epi_param_value(a, TAPS));
    if (phase >= down)
        epi_fail(a, "decimationPhase %d must be less than decimation %d", phase, down);
    if (count == 0) epi_fail(a, "taps is empty; give at least one, such as {1.0}");
    if (count != w->taps) epi_list_clear(&w->past);
    w->taps = count;
    const epi_value *taps = epi_items(cx, epi_param_value(a, TAPS));
    const epi_value zero = epi_zero(cx, epi_block_read(a, &w->block, down)[0]);
    for (int64_t k = 0; k < up; k++) {
        const int64_t n = k * down + down - 1 - phase;
        epi_value sum = epi_zero(cx, taps[0]);
        for (int64_t tap = n % up, at = n / up; tap < count; tap += up, at--)
            sum = epi_arithmetic(a, EPI_ADD, sum,
                                 epi_arithmetic(a, EPI_MULTIPLY, taps[tap], sample(w, at, zero)));
        epi_send(a, OUTPUT, sum);
    }
}

static void commit_fir(epi_actor *a, void *state) { slide(a->cx, state, ((window *)state)->taps); }

static bool trace_fir(epi_lowering *l, epi_actor *a) {
    window *w = a->state;
    epi_tape *tape = epi_lower_tape(l);
    if (epi_any_param_varies(a) || epi_param_int(a, INTERPOLATION) != 1 ||
        epi_param_int(a, DECIMATION) != 1 || !w->taps || epi_list_count(&w->past) != w->taps)
        return false;
    const epi_value *taps = epi_items(a->cx, epi_param_value(a, TAPS));
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    epi_symbolic sum = epi_symbolic_constant(tape, epi_zero(a->cx, taps[0]));
    for (int k = 0; k < w->taps; k++) {
        const epi_symbolic product = epi_symbolic_binary_in(
            tape, a->unit->dialect, EPI_MULTIPLY, epi_symbolic_constant(tape, taps[k]),
            k ? epi_trace_item(l, &w->past, w->taps - k) : x);
        sum = epi_symbolic_binary_in(tape, a->unit->dialect, EPI_ADD, sum, product);
    }
    epi_lower_out(l, OUTPUT, 0, sum);
    return epi_trace_slide(l, &w->past, x, w->taps);
}

static const epi_tracing fir_tracing = {trace_fir, .is_timeless = true};

const epi_class epi_fir_class = {
    .name = "ptolemy.domains.sdf.lib.FIR",
    .doc = "A finite impulse response filter, which can also change the sample rate by "
           "interpolation / decimation.",
    EPI_PORTS(fir_ports),
    EPI_PARAMS(fir_params),
    .types = "output >= input; output >= elem(taps)",
    .state = EPI_SHAPE(window, 0, 2),
    .start = start,
    .fire = fire_fir,
    .commit = commit_fir,
    .tracing = &fir_tracing,
};
