/* The daemon is asked for every tile with the version that is cached, so it checks the caller and
 * draws only what has changed. Public tiles are cached apart, and are served for a while unasked.
 */
#include "web/map_tiles.h"

#include <jansson.h>
#include <microhttpd.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <uv.h>

#include "core/map.h"

enum {
    CACHED_TILES = 1024, /* for staff, and as many public ones */
    PUBLIC_UNASKED_SECONDS = 10,
    MAX_PATH = 128,
    TILE_WORDS = 6,
};

typedef struct tile {
    vx_key key;
    unsigned users;
    uint64_t used; /* orders the tiles by their latest use */
    /* It guards the rest, and is held while the daemon draws, so that it draws once for all. */
    pthread_mutex_t lock;
    json_int_t version;
    uint64_t confirmed_ns;
    vx_writer png;
} tile;

typedef struct cache {
    pthread_mutex_t lock;
    uint64_t uses;
    size_t count;
    tile tiles[CACHED_TILES];
} cache;

static cache staff_cache = {.lock = PTHREAD_MUTEX_INITIALIZER},
             public_cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* NULL if it is not there, and either `adds` is false or every tile is in use. */
static tile *take(cache *self, vx_key key, bool adds) {
    pthread_mutex_lock(&self->lock);
    tile *found = NULL, *oldest = NULL;
    for (tile *each = self->tiles; each < self->tiles + self->count && !found; each++) {
        if (each->key.low == key.low && each->key.high == key.high)
            found = each;
        else if (!each->users && (!oldest || each->used < oldest->used))
            oldest = each;
    }
    if (!found && adds && self->count < CACHED_TILES) {
        oldest = &self->tiles[self->count++];
        pthread_mutex_init(&oldest->lock, NULL);
    }
    if (!found && adds && (found = oldest)) {
        found->key = key;
        found->version = 0;
        vx_writer_free(&found->png);
    }
    if (found) {
        found->users++;
        found->used = ++self->uses;
    }
    pthread_mutex_unlock(&self->lock);
    if (found)
        pthread_mutex_lock(&found->lock);
    return found;
}

static void give_back(cache *self, tile *taken) {
    const bool is_empty = !taken->version;
    pthread_mutex_unlock(&taken->lock);
    pthread_mutex_lock(&self->lock);
    taken->users--;
    if (is_empty) /* so that refused requests push no tile out */
        taken->used = 0;
    pthread_mutex_unlock(&self->lock);
}

static void keep(tile *kept, const json_t *answer) {
    const json_t *png = json_object_get(answer, "png");
    kept->version = json_integer_value(json_object_get(answer, "version"));
    kept->confirmed_ns = uv_hrtime();
    if (!json_is_string(png))
        return;
    const size_t length = json_string_length(png);
    kept->png.size = 0;
    uint8_t *bytes = vx_write_space(&kept->png, length);
    if (sodium_base642bin(bytes, length, json_string_value(png), length, NULL, &kept->png.size,
                          NULL, sodium_base64_VARIANT_ORIGINAL))
        kept->png.size = 0;
}

static void reply_tile(vx_web_request *request, const tile *shown) {
    char tag[32];
    snprintf(tag, sizeof tag, "\"%" JSON_INTEGER_FORMAT "\"", shown->version);
    const char *known = vx_web_header(request, "If-None-Match");
    if (known && strcmp(known, tag) == 0)
        vx_web_reply(request, MHD_HTTP_NOT_MODIFIED, "image/png", (vx_bytes){0});
    else
        vx_web_reply(request, MHD_HTTP_OK, "image/png", vx_writer_bytes(&shown->png));
    vx_web_add_header(request, "ETag", tag);
    vx_web_add_header(request, "Cache-Control", "private, no-cache");
}

/* False, without a reply, if the caller is not staff and so must ask for the public tile. */
static bool serve_from(vx_web_request *request, const char *token, char *const words[TILE_WORDS],
                       vx_key key) {
    cache *self = token ? &staff_cache : &public_cache;
    tile *cached = take(self, key, true);
    if (!cached) {
        vx_web_reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS,
                           "too many tiles are wanted at once");
        return true;
    }
    bool replies = true;
    if (!token && cached->version &&
        uv_hrtime() - cached->confirmed_ns < PUBLIC_UNASKED_SECONDS * UINT64_C(1000000000)) {
        reply_tile(request, cached);
    } else {
        char version[24];
        snprintf(version, sizeof version, "%" JSON_INTEGER_FORMAT, cached->version);
        const char *all[] = {"server", "map",    "tile",   words[0], words[1],
                             words[2], words[3], words[4], words[5], version};
        vx_web_answer answer =
            vx_web_ask(request->site->socket_dir, token, NULL, all, VX_COUNT(all));
        json_t *json = answer.status == MHD_HTTP_OK ? json_loads(answer.json, 0, NULL) : NULL;
        replies = !token || !json_is_true(json_object_get(json, "public"));
        if (json && replies)
            keep(cached, json);
        /* While the daemon is busy, an old public tile is better than none. */
        if (replies &&
            (json || (!token && cached->version && answer.status == MHD_HTTP_TOO_MANY_REQUESTS)))
            reply_tile(request, cached);
        else if (replies)
            vx_web_reply_answer(request, &answer);
        json_decref(json);
        vx_web_answer_free(&answer);
    }
    give_back(self, cached);
    return replies;
}

/* The public page says so, since its visitor may have a cookie, and one that has ended. */
static const char *token_of(const vx_web_request *request) {
    return vx_web_query(request, "public") ? NULL : request->token;
}

static void pass_on(vx_web_request *request, const char *const *words, size_t count) {
    vx_web_answer answer =
        vx_web_ask(request->site->socket_dir, token_of(request), NULL, words, count);
    vx_web_reply_answer(request, &answer);
    vx_web_answer_free(&answer);
}

void vx_web_show_map(vx_web_request *request) {
    pass_on(request, (const char *[]){"server", "map", "info"}, 3);
}

void vx_web_show_map_part(vx_web_request *request) {
    char path[MAX_PATH], *rest = path, *words[TILE_WORDS] = {0};
    const size_t length = (size_t)snprintf(path, sizeof path, "%s", request->rest);
    const bool fits = length < sizeof path,
               is_png = fits && length > 4 && strcmp(path + length - 4, ".png") == 0;
    if (is_png)
        path[length - 4] = '\0';
    size_t count = 0;
    while (rest && count < TILE_WORDS)
        words[count++] = strsep(&rest, "/");
    const vx_key key = vx_key_string(request->rest);
    if (fits && !is_png && count == 1)
        pass_on(request, (const char *[]){"server", "map", "world", words[0]}, 4);
    else if (!is_png || rest || count != TILE_WORDS)
        vx_web_reply_error(request, MHD_HTTP_NOT_FOUND,
                           "a tile is /api/v1/map/WORLD/SIDE/CUT/LEVEL/X/Y.png");
    else if (!serve_from(request, token_of(request), words, key))
        serve_from(request, NULL, words, key);
}
