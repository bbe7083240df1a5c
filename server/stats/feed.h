/* The latest events, numbered, for those who follow the server from outside. Each kind has its own
 * ring, so that a flood of one hides no other. Nothing in the simulation reads it. Any thread. */
#pragma once

#include "core/buffer.h"
#include "core/log.h"
#include "core/vec.h"

/* X(NAME, name, the permission to see it, the keys of its texts) */
/* clang-format off */
#define VX_FEED_KINDS(X) \
    X(CHAT, "chat", "anyone", "name", "text") \
    X(JOIN, "join", "watch", "name") \
    X(LEAVE, "leave", "watch", "name") \
    X(LOG, "log", "server.log", "level", "text") \
    X(AUDIT, "audit", "audit", "who", "action", "outcome") \
    X(MODS, "mods", "server", "name") \
    X(ROLES, "roles", "anyone", NULL) \
    X(CHUNKS, "chunks", "inspect", "world")
/* clang-format on */

typedef enum vx_feed_kind {
#define VX_FEED_CODE(NAME, ...) VX_FEED_##NAME,
    VX_FEED_KINDS(VX_FEED_CODE)
#undef VX_FEED_CODE
        VX_FEED_KIND_COUNT
} vx_feed_kind;

enum {
    VX_FEED_MAX_EVENTS = 2048, /* of each kind */
    VX_FEED_MAX_BATCH = 500,
    VX_FEED_MAX_CHUNKS = 256, /* in one event */
    VX_FEED_RECENT = 200,
};

typedef struct vx_feed vx_feed;

vx_feed *vx_feed_create(void) VX_ALLOCATES;
void vx_feed_destroy(vx_feed *feed);

/* One text for each key of the kind. With a NULL feed these do nothing. */
#define vx_feed_add(feed, kind, ...) vx_feed_add_texts(feed, kind, (const char *[]){__VA_ARGS__})
void vx_feed_add_texts(vx_feed *feed, vx_feed_kind kind, const char *const *texts);
/* No chunks mean all. */
void vx_feed_add_chunks(vx_feed *feed, const char *world, const vx_ivec3 *chunks, size_t count);
/* For vx_log_set_tap(). */
void vx_feed_add_log(void *feed, vx_log_level level, const char *line);
/* Whether anybody has read changed chunks since the last call. */
bool vx_feed_take_interest_in_chunks(vx_feed *feed);

/* A reader's place. Sets of kinds have a bit for each. */
typedef struct vx_feed_cursor {
    uint64_t after;
    bool missed;
} vx_feed_cursor;

vx_feed_cursor vx_feed_end(vx_feed *feed);
/* Before the last VX_FEED_RECENT events of those kinds. */
vx_feed_cursor vx_feed_recent(vx_feed *feed, unsigned kinds);
/* After the event with that id. One of an earlier run leads to the oldest that is kept. */
vx_err vx_feed_seek(vx_feed *feed, const char *id, vx_feed_cursor *cursor);
bool vx_feed_has_news(vx_feed *feed, vx_feed_cursor cursor, unsigned kinds);
/* Appends the JSON {events, last, missed} to `json`, and unless it is NULL a line for each event to
 * `lines`. */
void vx_feed_read(vx_feed *feed, vx_feed_cursor cursor, unsigned kinds, vx_writer *json,
                  vx_writer *lines);
