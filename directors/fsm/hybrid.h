/* What a hybrid machine remembers of the comparisons in its guards. */
#ifndef EPI_DIRECTORS_FSM_HYBRID_H
#define EPI_DIRECTORS_FSM_HYBRID_H

#include "directors/fsm/modal.h"

/* The closeness that `==` allows where no Continuous director gives one. */
#define EPI_GUARD_TOLERANCE 1e-4

/* An equality that does not hold is below or above; an inequality holds or fails. */
typedef enum {
    EPI_SIDE_NONE,
    EPI_SIDE_HOLDS,
    EPI_SIDE_FAILS,
    EPI_SIDE_BELOW,
    EPI_SIDE_ABOVE,
} epi_guard_side;

typedef struct {
    double difference; /* left side less right side */
    int64_t side;      /* an epi_guard_side */
} epi_reading;

typedef struct {
    epi_reading current, previous; /* as last evaluated, and as last committed */
} epi_comparison_record;

static inline epi_comparison_record *epi_record_of(const epi_actor *m,
                                                   const epi_guard_part *clause) {
    return epi_list_at(&epi_state_of(m)->records, clause->record);
}

#endif
