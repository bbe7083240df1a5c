/* What is wrong with a running world, for the log, `status`, /healthz and the metrics. The store
 * owns the list. Any thread. It depends on timing, so the simulation must not act on it. */
#pragma once

#include "world/storage/batch.h"

typedef enum vx_problem_kind {
    VX_PROBLEM_DAMAGE, /* stored data cannot be read */
    VX_PROBLEM_GUARD,  /* a mod that guards an action has failed, so the action is refused */
    VX_PROBLEM_KINDS
} vx_problem_kind;

enum { VX_MAX_PROBLEMS = 256 }; /* of each kind; further ones are neither logged nor counted */

typedef struct vx_problems vx_problems;

vx_problems *vx_problems_create(void) VX_ALLOCATES;
void vx_problems_destroy(vx_problems *problems);
vx_problems *vx_store_problems(vx_store *store);

/* Logs damage, unless the same words were reported before. It counts until the store is closed.
 * vx_store_get() and vx_store_scan() report what they meet, so this is for other readers, such as
 * those of a snapshot. It leaves vx_error_message() as it is, which may be an argument. */
void vx_store_report_damage(vx_store *store, const char *format, ...) VX_PRINTF(2);

/* Damage to one record, which counts until that is replaced or deleted. The first takes the cause
 * from the error message, and adds nothing to an earlier report. The second has the last word. */
void vx_store_report_record(vx_store *store, vx_table table, vx_bytes key);
void vx_store_explain_record(vx_store *store, vx_table table, vx_bytes key, const char *format, ...)
    VX_PRINTF(4);
/* For a batch that has become durable. */
void vx_problems_forget_replaced(vx_problems *problems, const vx_batch *batch);

/* What reports call a world. NULL forgets the name. */
void vx_problems_name_world(vx_problems *problems, uint32_t world, const char *name);

/* Counts the checks of the whole world that have come to their end. */
void vx_problems_note_check(vx_problems *problems);
uint64_t vx_problems_checks(const vx_problems *problems);

/* For a problem that can end. `subject`, such as a mod's name, tells it from others of its kind.
 * Setting logs `message` as an error, unless the subject has that message already. */
void vx_problems_set(vx_problems *problems, vx_problem_kind kind, const char *subject,
                     const char *message);
void vx_problems_clear(vx_problems *problems, vx_problem_kind kind, const char *subject);

typedef struct vx_problem_summary {
    size_t count;
    char first[VX_ERROR_MESSAGE_SIZE]; /* the oldest one's message, escaped; or "" */
} vx_problem_summary;

vx_problem_summary vx_problems_summary(vx_problems *problems, vx_problem_kind kind);
