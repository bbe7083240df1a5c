/* The countdown to a stop or a restart. It tells the players; the host acts once it has run out. */
#pragma once

#include "server/accounts/lists.h"

typedef enum vx_ending { VX_ENDING_NONE, VX_ENDING_STOP, VX_ENDING_RESTART } vx_ending;

enum { VX_MAX_COUNTDOWN_HOURS = 24, VX_COUNTDOWN_TEXT_SIZE = VX_MAX_REASON + 64 };

typedef struct vx_countdown {
    /* Set by the owner. */
    const vx_time *now;
    void (*tell_all)(void *user, const char *text);
    void *user;

    vx_ending ending;
    uint64_t due_ms;
    uint64_t told_s; /* the time that was left when it was last announced */
    char reason[VX_MAX_REASON + 1];
} vx_countdown;

/* Replaces any that is running. */
void vx_countdown_begin(vx_countdown *self, vx_ending ending, uint64_t delay_ms,
                        const char *reason);
void vx_countdown_cancel(vx_countdown *self);
void vx_countdown_step(vx_countdown *self);

/* Rounded up. */
uint64_t vx_countdown_seconds_left(const vx_countdown *self);
/* VX_ENDING_NONE until it has run out. */
vx_ending vx_countdown_outcome(const vx_countdown *self);
/* These two return `text`: "The server restarts in 5 minutes: REASON", and the last words. */
const char *vx_countdown_text(const vx_countdown *self, char text[VX_COUNTDOWN_TEXT_SIZE]);
const char *vx_countdown_goodbye(const vx_countdown *self, bool restarting,
                                 char text[VX_COUNTDOWN_TEXT_SIZE]);
