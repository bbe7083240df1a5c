/* For a command that answers with a list, which may be long. It copies what the list needs into
 * rows, and those are then sorted, described and turned into text over as many steps as it takes.
 */
#pragma once

#include "server/command/command.h"

typedef struct vx_rows_def {
    /* Calls vx_call_add_row(). It is run as a command's function is, until it has succeeded. */
    vx_err (*gather)(vx_call *call);
    size_t row_size;
    int (*compare)(const void *left, const void *right); /* NULL keeps the order of adding */
    /* Says the row's lines and returns its JSON; or NULL to leave out one that has since gone. */
    json_t *(*describe)(vx_call *call, const void *row);
    unsigned effort;      /* of describing one; see vx_call_spend() */
    const char *if_empty; /* a line to say then, or NULL */
} vx_rows_def;

/* Gathers, sorts and sends the rows. A command's function only needs to return this. */
vx_err vx_call_answer_rows(vx_call *call, const vx_rows_def *def);

/* For a command without `gather`. True in its first run, in which it must add the rows itself. */
bool vx_call_begin_rows(vx_call *call, const vx_rows_def *def);
/* These are called while the rows are gathered. */
void vx_call_add_row(vx_call *call, const void *row);
/* Overrides the def's effort for each row, where that depends on the server's state. */
void vx_call_weigh_rows(vx_call *call, size_t effort);
/* Takes ownership of `object`, which must have members, as the reply. The list becomes its last
 * member. */
void vx_call_nest_rows(vx_call *call, json_t *object, const char *key);

/* For `describe`. */
bool vx_call_is_at_last_row(const vx_call *call);

void vx_call_end_rows(vx_call *call);
