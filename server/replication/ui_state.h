/* What one client has been sent of forms, name tags, actions and particles. */
#pragma once

#include "core/allowance.h"
#include "core/array.h"
#include "core/buffer.h"

enum {
    VX_PARTICLE_RANGE = 64, /* m */
    VX_PARTICLE_BYTES_PER_SEND = 320,
    VX_PARTICLES_PER_SECOND = 2000, /* and as many at once */
    VX_NAME_TAG_MARGIN = 16,        /* m beyond the greatest range, at which a tag is sent */
    VX_NAME_TAGS_PER_SCAN = 64,
};

typedef struct vx_sent_tag {
    uint64_t actor;
    uint64_t revision; /* 0 if it must be sent again */
    bool held;         /* by the client. Only a scan lists those that are not */
    uint8_t waited;    /* scans since it changed */
    /* Within a scan. */
    uint8_t metres;
    uint16_t place; /* among all tags */
} vx_sent_tag;

typedef VX_ARRAY(vx_sent_tag) vx_sent_tags;

/* All zeroes at the start. */
typedef struct vx_sent_ui {
    vx_writer particles; /* packets for its next send slot */
    vx_allowance particle_rate;
    uint32_t form, form_revision;
    uint32_t actions_revision, locales_revision;
    vx_sent_tags tags; /* by actor */
} vx_sent_ui;
