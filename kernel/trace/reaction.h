/* A compiled instant: what it reads, a program, and what it does. */
#ifndef EPI_KERNEL_TRACE_REACTION_H
#define EPI_KERNEL_TRACE_REACTION_H

#include "kernel/lower/lowering.h"
#include "kernel/tape/registers.h"
#include "kernel/trace.h"

/* A value that the program needs. A token must be of the kind that it was traced with. */
typedef struct {
    const void *address;
    uint8_t type, kind; /* an epi_field and an epi_kind */
    int32_t index;      /* of an item, or of a register */
    int32_t place;      /* a term while it is traced, and then its register */
    epi_peek *peek;     /* its actor is the address */
} epi_load;

/* A term of a program, whose operands are the numbers of earlier ones. */
typedef struct {
    int32_t op, operands[3], is_result;
} epi_reaction_step;

/* A program, and its registers. */
typedef struct {
    epi_program *program;
    double *values;
    epi_ints constants;   /* their registers */
    const double *tenant; /* the constants that are there now */
    /* For finding it again: */
    const epi_reaction_step *steps;
    size_t size;
    int *places; /* by number */
} epi_reaction_code;

typedef struct {
    epi_reaction_code *code;
    double *constants;
    EPI_VECTOR(epi_load) loads; /* the plain doubles come first */
    EPI_VECTOR(epi_assumption) assumptions;
    EPI_VECTOR(epi_effect) effects;
    int doubles;
    int verdict; /* the register that says whether it holds */
} epi_reaction;

/* Where a reaction runs. */
typedef struct {
    epi_time now;
    double resolution;
    const epi_registers *registers; /* of the director's own tape, which must be current */
} epi_scene;

/* Returns false if the value is not one that a reaction can take. */
bool epi_load_value(const epi_scene *scene, const epi_load *load, double *value);
/* Runs the program, which changes nothing else, and returns whether the reaction holds. */
bool epi_reaction_holds(const epi_reaction *r, const epi_scene *scene);
/* Only right after it has been found to hold. */
void epi_reaction_apply(const epi_reaction *r, epi_time now);

/* The effect that writes a value back to where it would be loaded from. */
epi_effect epi_store_effect(const epi_load *load);

#endif
