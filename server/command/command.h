/* What the function of a command works with. It reads its arguments in order, acts, and answers:
 *
 *     vx_err vx_command_getblock(vx_call *call) {
 *         vx_ivec3 at;
 *         vx_block block;
 *         VX_TRY(vx_arg_block_pos(call, &at));
 *         VX_TRY(vx_call_read_block(call, at, &block));
 *         vx_call_say(call, "%s", ...);
 *         return vx_call_answer(call, json_pack(...));
 *     }
 *
 * A function that has to wait returns what vx_call_wait() gives, and is run again from its top
 * after the next step. So it changes nothing before its last wait, or keeps track in its memory. */
#pragma once

#include "core/array.h"
#include "server/command/registry.h"
#include "server/command/result.h"

/* A waiting command fails after this many steps without progress: one minute. */
enum { VX_CALL_TIMEOUT_STEPS = 60000 / VX_STEP_MS };
/* Effort is estimated time in nanoseconds. It is never measured, so that a command takes the same
 * steps in a replay. */
enum { VX_CALL_EFFORT_PER_STEP = 3000000 };

/* State that a command's function keeps with its call. It ends when the function has finished, or
 * when the call is given up. */
typedef struct vx_call_attachment {
    void (*end)(struct vx_call_attachment *self);
} vx_call_attachment;

struct vx_call {
    vx_commands *commands;
    vx_game *game; /* the world that it runs in, which stays loaded for it */
    vx_accounts *accounts;
    vx_identity caller;  /* a player may leave while the call waits */
    vx_avatar_id avatar; /* a player's */
    vx_call_attachment *attachment;
    vx_call_result result;
    bool acts_as_admin;  /* set by a command that is open to anyone, to have this use audited */
    bool only_reads;     /* set by one for admins that changes nothing, to have it not audited */
    char audit_note[96]; /* extra text for the audit entry */

    /* The rest belongs to call.c and arguments.c. */
    const vx_command *command;
    vx_pos origin; /* the caller's position at the start, which ~ means */
    uint32_t origin_world;
    char world[VX_WORLD_NAME_SIZE]; /* the name of the one that it began in; empty before that */
    bool names_world;               /* the operator gave one */
    bool needs_no_world;
    bool by_web, anonymous;
    vx_token_hash token;
    bool only_listens; /* see vx_call_listen() */
    char **words;
    size_t word_count, first_argument, next_word;
    /* Optional arguments skipped so far, so that errors name the right one. */
    size_t arguments_left_out;
    enum { VX_CALL_RUNNING, VX_CALL_SAVING, VX_CALL_FINISHED } stage;
    bool permitted, waiting, wants_durable;
    unsigned steps_waited;
    uint64_t answered_tick, batch;
    uint64_t number; /* in the recording; 0 if it is in none */
    VX_ARRAY(vx_ivec3) held;
    vx_map held_places; /* each one's index + 1 */
    void *memory;
    int file; /* the caller's, or -1 */
    struct vx_job *job;
    struct vx_rows *rows;
    struct vx_people *people;
};

/* Whether the caller has a role, and so is not the operator. A web caller has one too. */
static inline bool vx_call_by_player(const vx_call *call) {
    return vx_is_player(&call->caller);
}

/* Whether it came with a token, or on the web socket. */
static inline bool vx_call_by_web(const vx_call *call) {
    return call->by_web;
}

static inline bool vx_call_is_anonymous(const vx_call *call) {
    return call->anonymous;
}

/* Whether a player sent it from the game, and so has an avatar. */
static inline bool vx_call_in_chat(const vx_call *call) {
    return vx_call_by_player(call) && !call->by_web;
}

/* The one that it came with, while that is in force; otherwise NULL. */
vx_token *vx_call_token(const vx_call *call);

/* NULL for the operator and for web callers. */
static inline vx_avatar *vx_call_avatar(const vx_call *call) {
    return vx_avatar_get(&call->game->common->avatars, call->avatar);
}

static inline bool vx_call_may(const vx_call *call, const char *permission) {
    return vx_may(call->accounts, &call->caller, permission);
}

/* The author under which the call's edits are journalled. */
static inline uint32_t vx_call_author(const vx_call *call) {
    return vx_call_by_player(call) ? call->caller.number : VX_AUTHOR_SERVER;
}

/* Whether an open regular file came with it, and has not been taken yet. */
bool vx_call_has_file(const vx_call *call);
vx_err vx_call_check_file(const vx_call *call);

/* The table's permission has been checked before the function runs. */
vx_err vx_call_check_permission(const vx_call *call, const char *permission);

/* Each takes the next argument. An optional one that was left out leaves the result as it is. A
 * failure is VX_ERR_USAGE, and names the argument as the usage does. */

/* NULL if there is none. */
const char *vx_arg_word(vx_call *call);
/* Returns the next argument without consuming it. */
const char *vx_arg_peek(const vx_call *call);
size_t vx_args_left(const vx_call *call);
vx_err vx_arg_int(vx_call *call, int64_t min, int64_t max, int64_t *value);
/* Three whole numbers inside the world. Here and below, a player may write ~ or ~OFFSET. */
vx_err vx_arg_block_pos(vx_call *call, vx_ivec3 *at);
vx_err vx_arg_float(vx_call *call, double min, double max, double *value);
/* Such as 90s or 2h. */
vx_err vx_arg_duration(vx_call *call, int64_t *ms);
/* All the words that are left, with a space between them. */
vx_err vx_arg_text(vx_call *call, char *text, size_t capacity);
/* Three numbers of metres inside the world. */
vx_err vx_arg_pos(vx_call *call, vx_pos *position);
/* Two opposite corners, in any order; both belong to the box. */
vx_err vx_arg_box(vx_call *call, vx_ivec3 *low, vx_ivec3 *high);
/* An identifier and an orientation. An unknown type is VX_ERR_NOT_FOUND. */
vx_err vx_arg_block(vx_call *call, vx_block *block);

/* Adds a line for people. Whatever could drive a terminal is escaped. */
void vx_call_say(vx_call *call, const char *format, ...) VX_PRINTF(2);
/* Adds a "name value" line for each member of `object`. */
void vx_call_say_fields(vx_call *call, json_t *object);
/* Takes ownership of `json` as the machine-readable reply, and returns VX_OK. */
vx_err vx_call_answer(vx_call *call, json_t *json);
/* The same, but the reply is held back until all changes so far are on the disk. */
vx_err vx_call_answer_when_durable(vx_call *call, json_t *json);

/* Has the function run again after the next step. On a time-out, `what` completes the message "gave
 * up waiting for ". */
vx_err vx_call_wait(vx_call *call, const char *what) __attribute__((warn_unused_result));
/* Likewise, but fails at once if the disk is failing. */
vx_err vx_call_wait_for_disk(vx_call *call) __attribute__((warn_unused_result));
/* Waits one step, without counting toward the time-out. For work that is making progress. */
vx_err vx_call_wait_a_step(vx_call *call) __attribute__((warn_unused_result));
/* Likewise, for a call that changes nothing: it keeps no idle server awake, and its further runs
 * are not recorded. */
vx_err vx_call_listen(vx_call *call) __attribute__((warn_unused_result));
/* Call it before a piece of long work. It waits if all calls together have used up this step's
 * effort. */
vx_err vx_call_spend(vx_call *call, size_t effort) __attribute__((warn_unused_result));
/* Reports progress to the caller, and restarts the time-out if `done` has grown. */
void vx_call_progress(vx_call *call, uint64_t done, uint64_t total);
/* State that lasts between runs of the function. It starts as zeroes. */
void *vx_call_memory(vx_call *call, size_t size);

/* For a command that is the whole server's, and goes on even if its world closes. From its next run
 * on, `game` is the main world. */
void vx_call_leave_world(vx_call *call);

/* Goes on in another world. It must hold no chunk. */
void vx_call_move_to(vx_call *call, vx_game *game);

/* Has the chunk loaded, and keeps it so until it is released or the call ends. */
void vx_call_hold_chunk(vx_call *call, vx_ivec3 chunk);
void vx_call_release_chunk(vx_call *call, vx_ivec3 chunk);
/* Holds the chunk and waits for it. It fails for a damaged one. */
vx_err vx_call_need_chunk(vx_call *call, vx_ivec3 chunk);
vx_err vx_call_read_block(vx_call *call, vx_ivec3 at, vx_block *block);
/* Waits until the actor store knows of every stored actor. */
vx_err vx_call_need_all_actors(vx_call *call);
