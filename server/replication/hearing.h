/* Tells each player of the sounds within their hearing range. */
#pragma once

#include "core/allowance.h"
#include "world/sound/voice_grid.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* For each player. Where there are more, the nearest are sent. */
enum {
    VX_SOUNDS_PER_STEP = 8,
    VX_MINOR_SOUNDS_PER_STEP = 1,
    VX_MINOR_SOUNDS_PER_SECOND = 16,
    VX_MINOR_SOUND_BURST = 4,
    VX_SOURCES_HEARD = VX_MAX_AUDIBLE,
    VX_SOURCE_STARTS_PER_SEND = 4,
};

/* One step's sounds, the same for all players. All zeroes at the start. */
typedef struct vx_soundscape {
    vx_voice_grid once, minor, sources;
} vx_soundscape;

/* One player's. All zeroes at the start. */
typedef struct vx_hearing {
    unsigned minor_count, source_count;
    vx_allowance minor_allowance;
    vx_voice minor[VX_MINOR_SOUNDS_PER_STEP * 2]; /* held until the player's next send slot */
    uint64_t sources[VX_SOURCES_HEARD];           /* the handles that the client is playing */
} vx_hearing;

void vx_soundscape_build(vx_soundscape *soundscape, const vx_level *level);
void vx_soundscape_free(vx_soundscape *soundscape);

/* Call it in every step, after the snapshot if the step is the player's send slot. */
void vx_hearing_send(vx_replication *replication, vx_viewer *viewer, vx_pos ear, bool in_send_slot);
