/* The countdown to a stop or a restart. It tells the players; the host acts once it has run out. */
#pragma once

#include "server/accounts/lists.h"

typedef struct vx_sessions vx_sessions;

typedef enum vx_ending { VX_ENDING_NONE, VX_ENDING_STOP, VX_ENDING_RESTART } vx_ending;

enum { VX_MAX_COUNTDOWN_HOURS = 24, VX_COUNTDOWN_TEXT_SIZE = VX_MAX_REASON + 64 };

typedef struct vx_countdown {
    vx_ending ending;
    uint64_t due_ms;
    uint64_t told_s; /* the time that was left when it was last announced */
    char reason[VX_MAX_REASON + 1];
} vx_countdown;

const vx_countdown *vx_countdown_of(const vx_sessions *sessions);
/* Replaces any that is running. */
void vx_countdown_begin(vx_sessions *sessions, vx_ending ending, uint64_t delay_ms,
                        const char *reason);
void vx_countdown_cancel(vx_sessions *sessions);
void vx_countdown_step(vx_sessions *sessions);

/* Rounded up. */
uint64_t vx_countdown_seconds_left(const vx_sessions *sessions);
/* VX_ENDING_NONE until it has run out. */
vx_ending vx_countdown_outcome(const vx_sessions *sessions);
/* These two return `text`: "The server restarts in 5 minutes: REASON", and the last words. */
const char *vx_countdown_text(const vx_sessions *sessions, char text[VX_COUNTDOWN_TEXT_SIZE]);
const char *vx_countdown_goodbye(const vx_sessions *sessions, bool restarting,
                                 char text[VX_COUNTDOWN_TEXT_SIZE]);
