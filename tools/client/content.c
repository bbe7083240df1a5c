#include <unistd.h>

#include "client/state.h"

enum {
    MAX_CACHE_BYTES = 512 << 20,
    READ_PER_UPDATE = 256 * 1024, /* from the cache; hashing it takes about a millisecond */
    COST_OF_A_LOOK = 8 * 1024,    /* what opening a file counts for in that */
    FETCH_INTERVAL_MS = 25,       /* keeps well within the server's rate of requests */
};

_Static_assert((int)VX_CONTENT_TEXTURE == VX_FILE_TEXTURE &&
                   (int)VX_CONTENT_MODEL == VX_FILE_MODEL &&
                   (int)VX_CONTENT_ANIMATION == VX_FILE_ANIMATION &&
                   (int)VX_CONTENT_SOUND == VX_FILE_SOUND &&
                   (int)VX_CONTENT_OGG_SOUND == VX_FILE_OGG_SOUND,
               "the public kinds are those of the wire");

typedef enum offer_state { GONE, WANTED, COMING, HAD, FAILED } offer_state;

/* A name that the server has listed. */
typedef struct vx_offer {
    vx_content_kind kind;
    vx_id id;
    size_t index;
    offer_state state;
    uint32_t version, size; /* the first grows each time that the name is listed */
    vx_hash hash;
    vx_writer data; /* the latest version to have arrived, with a NUL after it */
} vx_offer;

void vx_content_start(vx_content *content, const char *user_dir) {
    if (user_dir)
        content->disk_cache = vx_disk_cache_open(user_dir, MAX_CACHE_BYTES);
}

void vx_content_free(vx_content *content) {
    VX_EACH (offer, &content->offers) {
        vx_writer_free(&(*offer)->data);
        free(*offer);
    }
    vx_array_free(&content->offers);
    vx_map_free(&content->by_name);
    if (content->reading.offer)
        close(content->descriptor);
    vx_writer_free(&content->reading.data);
    for (size_t i = 0; i < content->fetch_count; i++)
        vx_writer_free(&content->fetches[i].data);
    vx_file_free(&content->held_types);
    vx_writer_free(&content->new_types);
    vx_disk_cache_close(&content->disk_cache);
}

/* `sign` is 1 or -1, which the unsigned sums take by wrapping. */
static void count(vx_content_progress *progress, const vx_offer *offer, int sign) {
    uint32_t files = (uint32_t)sign;
    uint64_t bytes = (uint64_t)sign * offer->size;
    if (offer->state == FAILED) {
        progress->files_failed += files;
    } else if (offer->state != GONE) {
        progress->files_wanted += files;
        progress->bytes_wanted += bytes;
    }
    if (offer->state == HAD) {
        progress->files_had += files;
        progress->bytes_had += bytes;
    }
}

static void set_state(vx_content *content, vx_offer *offer, offer_state state) {
    count(&content->progress, offer, -1);
    offer->state = state;
    count(&content->progress, offer, 1);
}

/* Takes `data`, which may be empty. */
static void replace_data(vx_client *client, vx_offer *offer, vx_writer data) {
    if (!offer->data.size && !data.size)
        return;
    vx_writer old = offer->data;
    offer->data = data;
    client->content.bytes_held += data.size - old.size;
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_CONTENT,
                                             .name = offer->id.text,
                                             .content = offer->kind});
    vx_writer_free(&old);
}

/* ---- The listing ---- */

static vx_err find_or_add(vx_content *content, const vx_content_packet *entry, vx_offer **found) {
    vx_id id;
    VX_TRY(vx_id_parse(entry->id, NULL, &id));
    vx_key key = vx_content_key(entry->kind, id.text);
    *found = vx_map_get(&content->by_name, key);
    if (*found)
        return VX_OK;
    if (content->offers.count == VX_MAX_CONTENT_NAMES)
        return vx_fail(VX_ERR_LIMIT, "more than %d files are listed", VX_MAX_CONTENT_NAMES);
    *found = VX_NEW(vx_offer);
    **found = (vx_offer){.kind = entry->kind, .id = id, .index = content->offers.count};
    vx_array_push(&content->offers, *found);
    vx_map_put(&content->by_name, key, *found);
    return VX_OK;
}

vx_err vx_client_on_content(vx_client *client, const vx_packet *packet) {
    const vx_content_packet *entry = &packet->content;
    vx_content *content = &client->content;
    if (!client->def.content || entry->kind >= VX_FILE_KINDS)
        return VX_OK;
    vx_hash hash = {0};
    if (entry->hash.size)
        VX_TRY(vx_hash_parse(entry->hash, &hash));
    vx_offer *offer;
    VX_TRY(find_or_add(content, entry, &offer));
    content->listed = false;
    if (offer->state != FAILED && offer->size == entry->size && vx_hash_equal(&offer->hash, &hash))
        return VX_OK;
    set_state(content, offer, GONE);
    offer->version++;
    offer->size = entry->size;
    offer->hash = hash;
    if (!entry->hash.size) {
        replace_data(client, offer, (vx_writer){0});
    } else if (entry->size == 0 || entry->size > vx_file_rules[entry->kind].max_size ||
               content->progress.bytes_wanted + entry->size > VX_MAX_CONTENT_BYTES) {
        set_state(content, offer, FAILED);
    } else {
        set_state(content, offer, WANTED);
        content->first_wanted = VX_MIN(content->first_wanted, offer->index);
    }
    return VX_OK;
}

vx_err vx_client_on_content_listed(vx_client *client, const vx_packet *packet) {
    (void)packet;
    client->content.listed = true;
    return VX_OK;
}

/* ---- Gathering a file, from the cache or from the server ---- */

static vx_incoming expect(vx_offer *offer) {
    vx_incoming file = {
        .offer = offer, .version = offer->version, .size = offer->size, .hash = offer->hash};
    crypto_hash_sha256_init(&file.digest);
    return file;
}

static bool is_current(const vx_incoming *file) {
    return file->version == file->offer->version;
}

static void gather(vx_incoming *file, const uint8_t *data, size_t size) {
    if (!file->data.data)
        file->data = (vx_writer){vx_alloc(file->size + 1, 1), 0, file->size + 1};
    vx_write_raw(&file->data, data, size);
    crypto_hash_sha256_update(&file->digest, data, size);
}

static bool verify(vx_incoming *file) {
    vx_hash actual;
    crypto_hash_sha256_final(&file->digest, actual.bytes);
    return file->data.size == file->size && vx_hash_equal(&actual, &file->hash);
}

/* Uses the file up. */
static void deliver(vx_client *client, vx_incoming *file, bool sound) {
    vx_content *content = &client->content;
    bool usable =
        sound && content->bytes_held - file->offer->data.size + file->size <= VX_MAX_CONTENT_BYTES;
    if (is_current(file))
        set_state(content, file->offer, usable ? HAD : FAILED);
    if (is_current(file) && usable)
        replace_data(client, file->offer, file->data);
    else
        vx_writer_free(&file->data);
}

vx_err vx_client_on_piece(vx_client *client, const vx_packet *packet) {
    const vx_piece_packet *piece = &packet->piece;
    vx_content *content = &client->content;
    vx_incoming *first = &content->fetches[0];
    if (!content->fetches_sent || !vx_bytes_equal(piece->hash, vx_hash_bytes(&first->hash)))
        return vx_fail(VX_ERR_INVALID, "that is not the next file that was asked for");
    if (piece->offset != first->data.size || piece->data.size > first->size - piece->offset)
        return vx_fail(VX_ERR_INVALID, "%zu bytes at %u do not fit %s", piece->data.size,
                       piece->offset, first->offer->id.text);
    gather(first, piece->data.data, piece->data.size);
    content->progress.bytes_downloaded += piece->data.size;
    if (piece->data.size && first->data.size < first->size)
        return VX_OK;

    vx_incoming file = *first;
    content->fetches_sent--;
    memmove(first, first + 1, --content->fetch_count * sizeof *first);
    bool sound = verify(&file);
    if (sound)
        vx_disk_cache_put(&content->disk_cache, &file.hash, vx_writer_bytes(&file.data));
    deliver(client, &file, sound);
    return VX_OK;
}

/* Returns how many bytes it read. */
static size_t read_from_disk_cache(vx_client *client) {
    vx_content *content = &client->content;
    vx_incoming *reading = &content->reading;
    uint8_t buffer[32 * 1024];
    ssize_t size = read(content->descriptor, buffer,
                        VX_MIN(sizeof buffer, reading->size - reading->data.size));
    if (size > 0)
        gather(reading, buffer, (size_t)size);
    if (size <= 0 || reading->data.size == reading->size) {
        vx_incoming file = *reading;
        *reading = (vx_incoming){0};
        close(content->descriptor);
        if (verify(&file)) {
            deliver(client, &file, true);
        } else {
            vx_writer_free(&file.data);
            if (is_current(&file))
                content->fetches[content->fetch_count++] = expect(file.offer);
        }
    }
    return (size_t)VX_MAX(size, 0);
}

/* False if nothing is wanted, or if it could not be asked for should the cache not have it. */
static bool look_for_next(vx_content *content) {
    while (content->first_wanted < content->offers.count && content->fetch_count < VX_MAX_FETCHES) {
        vx_offer *offer = content->offers.items[content->first_wanted++];
        if (offer->state != WANTED)
            continue;
        set_state(content, offer, COMING);
        content->descriptor = vx_disk_cache_take(&content->disk_cache, &offer->hash);
        if (content->descriptor >= 0)
            content->reading = expect(offer);
        else
            content->fetches[content->fetch_count++] = expect(offer);
        return true;
    }
    return false;
}

static void send_fetches(vx_client *client) {
    vx_content *content = &client->content;
    if (content->fetches_sent == content->fetch_count || client->now_ms < content->next_fetch_ms)
        return;
    vx_hash hashes[VX_MAX_FETCHES];
    size_t asked = 0;
    while (content->fetches_sent < content->fetch_count)
        hashes[asked++] = content->fetches[content->fetches_sent++].hash;
    vx_write_fetch(vx_client_outbox(client),
                   &(vx_fetch_packet){{(const uint8_t *)hashes, asked * sizeof(vx_hash)}});
    content->next_fetch_ms = client->now_ms + FETCH_INTERVAL_MS;
}

void vx_content_advance(vx_client *client) {
    for (size_t spent = 0;
         client->phase == VX_CLIENT_ARRIVING || client->phase == VX_CLIENT_PLAYING;) {
        if (spent < READ_PER_UPDATE && client->content.reading.offer) {
            spent += read_from_disk_cache(client);
        } else if (spent < READ_PER_UPDATE && look_for_next(&client->content)) {
            spent += COST_OF_A_LOOK;
        } else {
            send_fetches(client);
            return;
        }
    }
}

const uint8_t *vx_client_content(const vx_client *client, vx_content_kind kind, const char *id,
                                 size_t *size) {
    const vx_offer *offer = vx_map_get(&client->content.by_name, vx_content_key(kind, id));
    *size = offer ? offer->data.size : 0;
    return *size ? offer->data.data : NULL;
}

vx_content_progress vx_client_content_progress(const vx_client *client) {
    vx_content_progress progress = client->content.progress;
    progress.complete = !client->def.content ||
                        (client->content.listed && progress.files_had == progress.files_wanted);
    return progress;
}
