/* The steps of a script: how each is written, and what it does. */
#pragma once

#include "bot/walker.h"
#include "core/array.h"
#include "core/id.h"

typedef struct vx_step {
    const struct vx_step_rule *rule;
    unsigned line;
    bool optional; /* written after `try`: its failure does not end the script */
    int32_t at[3];
    double point[3];
    int64_t number;
    vx_id id;
    char *text; /* owned; the rest of the line, for steps that take text */
} vx_step;

enum { VX_REMEMBERED_CHAT = 64, VX_REMEMBERED_SOUNDS = 256, VX_REMEMBERED_MESSAGES = 256 };

typedef struct vx_heard_message {
    vx_id channel;
    char *text; /* owned */
} vx_heard_message;

/* A scripted bot. `task` belongs to the step in hand, and is all zeroes when that starts. */
typedef struct vx_scripted_bot {
    vx_client *client;
    const char *name;
    uint64_t now_ms, started_ms, next_touch_ms, next_item_request_ms, seed;
    uint32_t timeout_ms;
    VX_ARRAY(char *) chat;  /* lines that no step has matched yet; the oldest make way */
    VX_ARRAY(vx_id) sounds; /* likewise, but each identifier once */
    VX_ARRAY(vx_heard_message) messages; /* like `chat` */
    char refusal[VX_ERROR_MESSAGE_SIZE]; /* of the step before, if the server refused it */
    char stay[VX_ERROR_MESSAGE_SIZE];    /* why a transfer failed, until a step has matched it */
    struct {
        uint32_t request;
        vx_walker walker;
        int64_t steps;
        uint64_t last_step; /* once it has stopped moving: what the server has yet to confirm */
        float record;       /* the best progress so far */
        int64_t record_step;
        double previous[3];
        float covered;
        bool given_up;
        bool moved; /* to another world or server, which ends a walk */
        uint32_t command;
        bool answered, command_failed;
        char answer[VX_ERROR_MESSAGE_SIZE / 2];
        bool said, echoed;
        char objection[VX_ERROR_MESSAGE_SIZE]; /* why the server did not pass a line on */
    } task;
} vx_scripted_bot;

typedef struct vx_step_rule {
    const char *name;
    /* A letter for each argument, in capitals if it may be left out: b three block coordinates,
     * p three decimals, i an identifier, n a count, l a light level, o an orientation, t the rest
     * of the line. */
    const char *arguments;
    const char *usage;
    /* Called after every update until it sets `done` or fails. */
    vx_err (*poll)(vx_scripted_bot *bot, const vx_step *step, bool *done);
    /* For steps that move: gives one 16 ms step's controls, or false when the bot has arrived. */
    bool (*steer)(vx_scripted_bot *bot, const vx_step *step, const vx_client_player *player,
                  vx_controls *controls);
    const char *help; /* for --help and docs/reference/bot.md */
} vx_step_rule;

/* Ended by a row without a name. */
extern const vx_step_rule vx_step_rules[];

/* Ends a step that waits for `met`, or fails it with `what` once it is overdue. */
vx_err vx_step_await(const vx_scripted_bot *bot, bool met, const char *what, bool *done);
/* The same for the verdict on task.request. */
vx_err vx_step_await_verdict(const vx_scripted_bot *bot, bool *done);

/* Call it before each 16 ms step. */
void vx_performer_steer(vx_scripted_bot *bot, const vx_step *step);
void vx_performer_hear(vx_scripted_bot *bot, const char *sender, const char *chat);
void vx_performer_hear_sound(vx_scripted_bot *bot, const char *id);
void vx_performer_free(vx_scripted_bot *bot);
