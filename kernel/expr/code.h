/* Register code. Instructions hold no pointers, so a function token can carry them, also into a
 * checkpoint: their layout and numbers must stay as they are. */
#ifndef EPI_KERNEL_CODE_H
#define EPI_KERNEL_CODE_H

#include "kernel/expr/names.h"

/* Where a value is: a space in the low bits, and above them a byte offset into it. */
typedef uint32_t epi_operand;
typedef enum {
    EPI_IN_REGISTERS,
    EPI_IN_CONSTANTS,
    EPI_IN_PARAMS,
    EPI_IN_LOCALS,
    EPI_SPACES
} epi_space;

static inline epi_space epi_operand_space(epi_operand o) { return o % EPI_SPACES; }
static inline uint32_t epi_operand_index(epi_operand o) { return o / (uint32_t)sizeof(epi_value); }

/* Each epi_operator is an opcode as well: result = a op b. The two logical ones are halves of a
 * short circuit: result = a, and if that decides it, go to instruction b. */
typedef enum {
    EPI_DO_WIDEN = EPI_BIT_NOT + 1, /* a, converted to the lub of its type and b's */
    EPI_DO_REAL,                    /* built-in `id` of a, at once if a is a double */
    EPI_DO_REALS,                   /* likewise, of a and b */
    EPI_DO_MOVE,
    EPI_DO_JUMP,   /* to b */
    EPI_DO_UNLESS, /* go to b unless a */
    EPI_DO_RETURN,
    /* These take b arguments, in registers from `result` on, and a constant a. */
    EPI_DO_HOST, /* a is its index */
    EPI_DO_EVAL,
    EPI_DO_BUILTIN,
    EPI_DO_MEMBER, /* a is the name */
    EPI_DO_SUBSCRIPT,
    EPI_DO_ARRAY,
    EPI_DO_MATRIX, /* a is the number of columns */
    EPI_DO_RANGES,
    EPI_DO_RECORD,  /* a is a record that holds, in each field, the number of its argument */
    EPI_DO_CLOSURE, /* a is the function without its captures */
    EPI_DO_TEXT,
} epi_vm_action;

typedef struct {
    uint8_t op;
    bool is_ordinary; /* its arithmetic, as opposed to Ptolemy II's */
    int16_t id;
    uint32_t result; /* a register */
    epi_operand a, b;
} epi_vm_instruction;

static inline epi_dialect epi_dialect_of(const epi_vm_instruction *in) {
    return in->is_ordinary ? EPI_DIALECT_PLAIN : EPI_DIALECT_PTOLEMY;
}

struct epi_code {
    const epi_vm_instruction *instructions;
    const epi_value *constants;
    int instruction_count, constant_count, register_count;
    const epi_scope *scope; /* for eval */
};

/* Any operation that needs no frame and does not jump: the slow path of a run, and all of folding.
 */
epi_value epi_perform(epi_ctx *cx, const epi_vm_instruction *in, epi_value extra,
                      const epi_value *arguments, int count);

/* Code as three tokens: its instructions, constants and number of registers. */
enum { EPI_CODE_TOKENS = 3 };
void epi_code_store(epi_ctx *cx, const epi_code *code, epi_value *tokens);
static inline epi_code epi_code_load(const epi_value *tokens) {
    return (epi_code){epi_box_bytes(tokens[0].box), tokens[1].box->items,
                      .register_count = (int)tokens[2].integer};
}

/* epi_try for work done ahead of its time. It counts as failed too if it draws a random number or
 * reads an element of the model, and leaves no trace of either. */
bool epi_try_early(epi_ctx *cx, void (*body)(void *arg), void *arg);

/* The function eval. */
epi_value epi_eval_call(epi_ctx *cx, const char *text, epi_dialect dialect, const epi_scope *scope,
                        const epi_frame *frame);

/* The function token for `expr`, less the values of the captures that this leaves in *body. */
epi_value epi_function_template(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope,
                                const epi_body_scope **body);
/* epi_expr_type where a type only refines a result: general if there is none to be had. */
const epi_type *epi_type_if_any(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope);

#endif
