/* What a bot sees and counts, as JSON. The caller owns each result. */
#pragma once

#include <jansson.h>

#include "client/client.h"

/* The figures that add up over a swarm: X(member of vx_client_stats, help). */
/* clang-format off */
#define VX_REPORT_COUNTS(X) \
    X(steps, "Steps taken") \
    X(steps_checked, "Steps that were predicted, and then compared with the server") \
    X(steps_blind, "Steps that were not predicted") \
    X(corrections, "Times that the predicted state changed") \
    X(snapshots, "Snapshots decoded") \
    X(snapshots_incomplete, "Snapshots that were not acknowledged") \
    X(snapshot_entries, "Updates of actors") \
    X(chunks_received, "Chunks that came from the server") \
    X(chunks_from_cache, "Chunks taken from the cache") \
    X(chunks_held, "Chunks held now") \
    X(chunk_bytes, "Bytes of terrain, with the cache's packets in both directions") \
    X(content_files, "Files of content that are here") \
    X(content_bytes, "Their size") \
    X(content_downloaded, "Bytes of content that had to be fetched") \
    X(block_changes, "Single changes of blocks") \
    X(edits_accepted, "Edits that the server accepted") \
    X(edits_refused, "Edits that it refused") \
    X(transfers, "Changes of server") \
    X(bytes_received, "Bytes in all messages") \
    X(actors_in_view, "Actors in view now")
/* clang-format on */

enum {
    VX_HAS_ACTOR = 1,
    VX_HAS_REQUEST = 2,
    VX_HAS_AT = 4,
    VX_HAS_DISTANCE = 8,
    VX_HAS_POSITION = 16
};

typedef struct vx_report_form {
    const char *event;       /* NULL for a kind that is not reported */
    const char *name, *text; /* the keys under which the event's strings appear, or NULL */
    unsigned has;
    const char *notes; /* for docs/reference/bot.md */
} vx_report_form;

/* By vx_client_event_kind. */
extern const vx_report_form vx_report_forms[];
extern const size_t vx_report_form_count;

/* NULL for chunks, which are too many to list. */
json_t *vx_report_event(const vx_client *client, const vx_client_event *event);
/* The player, the actors in view and the figures. */
json_t *vx_report_status(const vx_client *client);
json_t *vx_report_stats(const vx_client_stats *stats);
/* Adds counts, and keeps the larger of the largest correction and of the round trip. */
void vx_stats_add(vx_client_stats *total, const vx_client_stats *stats);
