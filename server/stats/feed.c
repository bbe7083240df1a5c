#include "server/stats/feed.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <time.h>

#include "core/json.h"
#include "core/number.h"
#include "core/text.h"

enum { MAX_KEYS = 3, RUN_DIGITS = 8, ID_SIZE = RUN_DIGITS + 22, MAX_TEXT = 2048 };

static const struct {
    const char *name, *keys[MAX_KEYS + 1];
} forms[] = {
#define FORM(NAME, name, permission, ...) {name, {__VA_ARGS__}},
    VX_FEED_KINDS(FORM)
#undef FORM
};

typedef struct event {
    uint64_t number;
    int64_t unix_ms;
    vx_writer fields; /* its texts, each with its NUL, and then its chunks */
    char *json;       /* made for the first reader, and shared by the rest */
} event;

typedef struct ring {
    event *events; /* by count, which wraps */
    uint64_t count;
    uint64_t dropped; /* the number of the latest that was overwritten */
} ring;

struct vx_feed {
    pthread_mutex_t lock;
    char run[RUN_DIGITS + 1];
    uint64_t latest;
    bool chunks_read;
    ring rings[VX_FEED_KIND_COUNT];
};

vx_feed *vx_feed_create(void) {
    vx_feed *feed = VX_NEW(vx_feed);
    pthread_mutex_init(&feed->lock, NULL);
    snprintf(feed->run, sizeof feed->run, "%08" PRIx32, randombytes_random());
    return feed;
}

static event *event_at(const ring *self, uint64_t place) {
    return &self->events[place % VX_FEED_MAX_EVENTS];
}

static uint64_t first_place(const ring *self) {
    return self->count - VX_MIN(self->count, (uint64_t)VX_FEED_MAX_EVENTS);
}

void vx_feed_destroy(vx_feed *feed) {
    for (ring *each = feed->rings; each < feed->rings + VX_FEED_KIND_COUNT; each++) {
        for (uint64_t place = first_place(each); place < each->count; place++) {
            vx_writer_free(&event_at(each, place)->fields);
            free(event_at(each, place)->json);
        }
        free(each->events);
    }
    pthread_mutex_destroy(&feed->lock);
    free(feed);
}

/* ---- Adding ---- */

static void add(vx_feed *feed, vx_feed_kind kind, const char *const *texts, vx_bytes more) {
    if (!feed)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    pthread_mutex_lock(&feed->lock);
    ring *self = &feed->rings[kind];
    if (!self->events)
        self->events = vx_alloc(VX_FEED_MAX_EVENTS, sizeof(event));
    event *made = event_at(self, self->count++);
    self->dropped = made->number;
    free(made->json);
    *made = (event){++feed->latest, (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000,
                    .fields = made->fields};
    made->fields.size = 0;
    for (size_t i = 0; forms[kind].keys[i]; i++)
        vx_write_raw(&made->fields, texts[i], strlen(texts[i]) + 1);
    if (more.size)
        vx_write_raw(&made->fields, more.data, more.size);
    pthread_mutex_unlock(&feed->lock);
}

void vx_feed_add_texts(vx_feed *feed, vx_feed_kind kind, const char *const *texts) {
    add(feed, kind, texts, (vx_bytes){0});
}

void vx_feed_add_chunks(vx_feed *feed, const char *world, const vx_ivec3 *chunks, size_t count) {
    add(feed, VX_FEED_CHUNKS, &world, (vx_bytes){(const uint8_t *)chunks, count * sizeof *chunks});
}

void vx_feed_add_log(void *feed, vx_log_level level, const char *line) {
    vx_feed_add(feed, VX_FEED_LOG, vx_log_level_names[level], line);
}

bool vx_feed_take_interest_in_chunks(vx_feed *feed) {
    pthread_mutex_lock(&feed->lock);
    const bool read = feed->chunks_read;
    feed->chunks_read = false;
    pthread_mutex_unlock(&feed->lock);
    return read;
}

/* ---- Reading ---- */

static const char *id_of(const vx_feed *feed, uint64_t number, char id[ID_SIZE]) {
    snprintf(id, ID_SIZE, "%s-%" PRIu64, feed->run, number);
    return id;
}

static void add_chunks(json_t *json, const char *from, const char *end) {
    json_t *chunks = json_array();
    for (vx_ivec3 chunk; from < end; from += sizeof chunk) {
        memcpy(&chunk, from, sizeof chunk);
        json_array_append_new(chunks, json_pack("[iii]", chunk.x, chunk.y, chunk.z));
    }
    json_object_set_new(json, "all", json_boolean(!json_array_size(chunks)));
    json_object_set_new(json, "chunks", chunks);
}

static const char *json_of(const vx_feed *feed, vx_feed_kind kind, event *self) {
    if (self->json)
        return self->json;
    char id[ID_SIZE], text[MAX_TEXT];
    json_t *json = json_pack("{ss sI ss}", "id", id_of(feed, self->number, id), "time",
                             (json_int_t)self->unix_ms, "kind", forms[kind].name);
    const char *field = (const char *)self->fields.data;
    for (const char *const *key = forms[kind].keys; *key; key++, field += strlen(field) + 1)
        json_object_set_new(json, *key, json_string(vx_text_escape(text, sizeof text, field)));
    if (kind == VX_FEED_CHUNKS)
        add_chunks(json, field, (const char *)self->fields.data + self->fields.size);
    self->json = vx_json_format(json, VX_JSON_ASCII);
    json_decref(json);
    return self->json;
}

vx_feed_cursor vx_feed_end(vx_feed *feed) {
    pthread_mutex_lock(&feed->lock);
    const vx_feed_cursor cursor = {.after = feed->latest};
    pthread_mutex_unlock(&feed->lock);
    return cursor;
}

vx_feed_cursor vx_feed_recent(vx_feed *feed, unsigned kinds) {
    pthread_mutex_lock(&feed->lock);
    vx_feed_cursor cursor = {.after = feed->latest};
    uint64_t taken[VX_FEED_KIND_COUNT] = {0};
    for (int left = VX_FEED_RECENT; left--;) {
        uint64_t newest = 0, *from = NULL;
        for (vx_feed_kind kind = 0; kind < VX_FEED_KIND_COUNT; kind++) {
            const ring *self = &feed->rings[kind];
            if (!(kinds >> kind & 1) || taken[kind] == self->count)
                continue;
            const uint64_t number = event_at(self, self->count - taken[kind] - 1)->number;
            from = number > newest ? &taken[kind] : from;
            newest = VX_MAX(newest, number);
        }
        if (!from)
            break;
        ++*from;
        cursor.after = newest - 1;
    }
    pthread_mutex_unlock(&feed->lock);
    return cursor;
}

vx_err vx_feed_seek(vx_feed *feed, const char *id, vx_feed_cursor *cursor) {
    int64_t number;
    if (strspn(id, "0123456789abcdef") != RUN_DIGITS || id[RUN_DIGITS] != '-' ||
        vx_parse_int(id + RUN_DIGITS + 1, 0, INT64_MAX, &number))
        return vx_fail(VX_ERR_USAGE, "\"%.40s\" is neither an event's id nor a kind", id);
    const bool known =
        strncmp(id, feed->run, RUN_DIGITS) == 0 && (uint64_t)number <= vx_feed_end(feed).after;
    *cursor = (vx_feed_cursor){known ? (uint64_t)number : 0, !known};
    return VX_OK;
}

bool vx_feed_has_news(vx_feed *feed, vx_feed_cursor cursor, unsigned kinds) {
    bool news = cursor.missed;
    pthread_mutex_lock(&feed->lock);
    feed->chunks_read |= kinds >> VX_FEED_CHUNKS & 1;
    for (vx_feed_kind kind = 0; kind < VX_FEED_KIND_COUNT; kind++) {
        const ring *self = &feed->rings[kind];
        news |= kinds >> kind & 1 && self->count &&
                event_at(self, self->count - 1)->number > cursor.after;
    }
    pthread_mutex_unlock(&feed->lock);
    return news;
}

static uint64_t place_after(const ring *self, uint64_t number) {
    uint64_t place = self->count;
    while (place > first_place(self) && event_at(self, place - 1)->number > number)
        place--;
    return place;
}

/* VX_FEED_KIND_COUNT once every place is at its ring's end. */
static vx_feed_kind next_kind(const vx_feed *feed, const uint64_t places[VX_FEED_KIND_COUNT]) {
    vx_feed_kind next = VX_FEED_KIND_COUNT;
    uint64_t oldest = UINT64_MAX;
    for (vx_feed_kind kind = 0; kind < VX_FEED_KIND_COUNT; kind++) {
        const ring *self = &feed->rings[kind];
        if (places[kind] < self->count && event_at(self, places[kind])->number < oldest) {
            oldest = event_at(self, places[kind])->number;
            next = kind;
        }
    }
    return next;
}

static void write_texts(vx_writer *out, const char *first, const char *second) {
    vx_write_raw(out, first, strlen(first));
    vx_write_raw(out, second, strlen(second));
}

void vx_feed_read(vx_feed *feed, vx_feed_cursor cursor, unsigned kinds, vx_writer *json,
                  vx_writer *lines) {
    pthread_mutex_lock(&feed->lock);
    feed->chunks_read |= kinds >> VX_FEED_CHUNKS & 1;
    uint64_t places[VX_FEED_KIND_COUNT];
    for (vx_feed_kind kind = 0; kind < VX_FEED_KIND_COUNT; kind++) {
        const ring *self = &feed->rings[kind];
        places[kind] = kinds >> kind & 1 ? place_after(self, cursor.after) : self->count;
        cursor.missed |= kinds >> kind & 1 && self->dropped > cursor.after;
    }
    write_texts(json, "{\"events\": ", "[");
    /* An event of chunks takes as long to spell out as many others. */
    size_t weight = 0;
    vx_feed_kind kind;
    while ((kind = next_kind(feed, places)) != VX_FEED_KIND_COUNT && weight < VX_FEED_MAX_BATCH) {
        event *next = event_at(&feed->rings[kind], places[kind]++);
        write_texts(json, weight ? ", " : "", json_of(feed, kind, next));
        if (lines)
            write_texts(lines, next->json, "\n");
        weight += 1 + (kind == VX_FEED_CHUNKS ? next->fields.size / (4 * sizeof(vx_ivec3)) : 0);
        cursor.after = next->number;
    }
    char id[ID_SIZE];
    write_texts(json, "], \"last\": \"",
                id_of(feed, kind == VX_FEED_KIND_COUNT ? feed->latest : cursor.after, id));
    write_texts(json, "\", \"missed\": ", cursor.missed ? "true}" : "false}");
    pthread_mutex_unlock(&feed->lock);
}
