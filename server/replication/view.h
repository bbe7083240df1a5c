/* The ball of chunks around one player, and which of them their client has. */
#pragma once

#include "core/allowance.h"
#include "core/array.h"
#include "proto/packets.h"
#include "server/game/load_area.h"
#include "world/block_data/block_data.h"

enum { VX_VIEW_WRAP = 32, VX_FIELD_WRAP = 4 };

typedef struct vx_sent_field {
    vx_ivec3 chunk;
    uint32_t size; /* in bytes, as sent */
    uint64_t revision;
} vx_sent_field;

/* The state of a chunk's offer to a client that has a cache. */
typedef enum vx_offer_state {
    VX_OFFER_DUE,     /* it has just come into view */
    VX_OFFER_MADE,    /* the client has it, or its `cache_miss` is on the way */
    VX_OFFER_DOUBTED, /* the client waits for a more detailed offer */
    VX_OFFER_OVER,    /* it has been sent whole */
} vx_offer_state;

typedef struct vx_view_offers {
    vx_allowance recheck_rate; /* of chunks hashed again because the client asks */
    uint8_t states[VX_VIEW_WRAP][VX_VIEW_WRAP][VX_VIEW_WRAP];
} vx_view_offers;

/* All zeroes is closed. */
typedef struct vx_view {
    vx_ivec3 centre;
    int distance;
    vx_view_offers *offers; /* the viewer owns it; NULL unless the client has a cache */
    int offered_radius;     /* no ring up to this one needs an offer */
    size_t first_unsent;    /* in the sphere's order */
    int64_t byte_credit;
    const vx_block_data *texts;   /* NULL unless the client is sent those on blocks */
    VX_ARRAY(vx_ivec3) texts_due; /* the chunks that have been sent, but not their texts */
    /* For changed fields: what its connection can take, and its share among those near it. */
    vx_allowance field_rate, field_share;
    /* A box of chunks whose fields the client had, all of them, at that epoch of the world. */
    struct {
        bool holds;
        vx_ivec3 low, high;
        uint64_t epoch;
    } fields_had;
    /* Both are indexed by coordinates that wrap. A sent chunk is kept up to date until it is one
     * further than `distance`, so that pacing along a border sends nothing twice. */
    uint32_t sent[VX_VIEW_WRAP][VX_VIEW_WRAP];
    vx_sent_field fields[VX_FIELD_WRAP][VX_FIELD_WRAP][VX_FIELD_WRAP];
} vx_view;

static inline bool vx_view_within(const vx_view *view, vx_ivec3 chunk, int distance) {
    return vx_i3_length_squared(vx_i3_sub(chunk, view->centre)) <= (int64_t)distance * distance;
}

/* For a chunk that is known to be near enough. */
static inline bool vx_view_bit(const vx_view *view, vx_ivec3 chunk) {
    const int mask = VX_VIEW_WRAP - 1;
    return view->sent[chunk.z & mask][chunk.y & mask] >> (chunk.x & mask) & 1;
}

static inline bool vx_view_was_sent(const vx_view *view, vx_ivec3 chunk) {
    return vx_view_within(view, chunk, view->distance + 1) && vx_view_bit(view, chunk);
}

static inline vx_sent_field *vx_view_field(vx_view *view, vx_ivec3 chunk) {
    const int mask = VX_FIELD_WRAP - 1;
    return &view->fields[chunk.z & mask][chunk.y & mask][chunk.x & mask];
}

static inline uint8_t *vx_view_offer(vx_view *view, vx_ivec3 chunk) {
    const int mask = VX_VIEW_WRAP - 1;
    return &view->offers->states[chunk.z & mask][chunk.y & mask][chunk.x & mask];
}

bool vx_view_texts_are_due(const vx_view *view, vx_ivec3 chunk);
void vx_view_mark_sent(vx_view *view, vx_ivec3 chunk);
/* The chunk will be sent again, whole, if it is in range. */
void vx_view_mark_unsent(vx_view *view, vx_ivec3 chunk);

/* Forgets every chunk and field. What the client has used of its rates stays. */
void vx_view_close(vx_view *view);
/* Forgets the chunks that fall out of range. False if nothing changed. */
bool vx_view_move(vx_view *view, const vx_sphere *sphere, vx_load_area to);
