/* One operation on a mod's shared values or queues, and its answer. Values are texts, and one that
 * starts like a number is one. */
#pragma once

#include "core/array.h"
#include "core/id.h"

enum {
    VX_MAX_SHARED_KEY = 100,
    VX_MAX_SHARED_VALUE = 16384,
    VX_MAX_SHARED_BYTES = 16 << 20, /* of one mod; each value counts 96 and its key too */
    VX_MAX_SHARED_TOP = 100,
};

typedef enum vx_shared_verb {
    VX_SHARED_GET,
    VX_SHARED_SET,
    VX_SHARED_SWAP,
    VX_SHARED_ADD,
    VX_SHARED_TOP,
    VX_SHARED_PUSH,
    VX_SHARED_TAKE,
    VX_SHARED_LENGTH,
} vx_shared_verb;

/* The database's functions use these numbers. */
typedef enum vx_shared_outcome {
    VX_SHARED_DONE,
    VX_SHARED_MISMATCH, /* a swap found something else */
    VX_SHARED_NOT_A_NUMBER,
    VX_SHARED_FULL,
} vx_shared_outcome;

typedef struct vx_shared_row {
    char *label; /* the key in a top list, and the place of an entry */
    char *value;
} vx_shared_row;

/* It owns its texts. */
typedef struct vx_shared_request {
    vx_shared_verb verb;
    char mod[VX_NAMESPACE_SIZE];
    char key[VX_MAX_SHARED_KEY + 1]; /* or the board, or the queue */
    char *value, *expected;          /* NULL is no value */
    int64_t ttl_ms;                  /* 0 is for ever */
    int64_t most;                    /* these two are for a top list */
    bool lowest;

    vx_shared_outcome outcome;
    VX_ARRAY(vx_shared_row) rows; /* after a write, what the key holds, if anything */
} vx_shared_request;

/* False for NULL, and for what is no number. */
bool vx_shared_number(const char *value, double *number);
/* The text of a number. The caller frees it. */
char *vx_shared_number_text(double number);
void vx_shared_add_row(vx_shared_request *request, const char *label, const char *value);
/* Fails, with the reason, for an outcome that is an error. */
vx_err vx_shared_check_outcome(const vx_shared_request *request);
void vx_shared_request_free(vx_shared_request *request);
