#include "server/cluster/shared_local.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/text.h"
#include "server/game/saving.h"

/* A value's name is "=KEY", and an entry's is ">QUEUE\nPLACE". Each holds "EXPIRY TEXT". */
enum { NAME_SIZE = VX_MAX_DATA_KEY + 1 };

typedef struct local_data {
    vx_data_place place;
    int64_t now_ms;
} local_data;

/* NULL for none, and for one that has expired or is damaged. */
static const char *live_text(const local_data *data, const vx_data_entry *entry) {
    if (!entry || !entry->value)
        return NULL;
    char *end;
    const int64_t expiry_ms = strtoll(entry->value, &end, 10);
    return *end == ' ' && (!expiry_ms || expiry_ms > data->now_ms) ? end + 1 : NULL;
}

static vx_text_cursor seek(const local_data *data, const char *name) {
    return vx_text_index_seek(&data->place.bucket->entries, name);
}

/* NULL once the names no longer start with `prefix`. */
static const vx_data_entry *next(const local_data *data, vx_text_cursor *cursor,
                                 const char *prefix) {
    const vx_data_entry *entry = vx_text_index_next(&data->place.bucket->entries, cursor);
    return entry && strncmp(entry->key, prefix, strlen(prefix)) == 0 ? entry : NULL;
}

static const vx_data_entry *next_live(const local_data *data, vx_text_cursor *cursor,
                                      const char *prefix) {
    const vx_data_entry *entry = next(data, cursor, prefix);
    while (entry && !live_text(data, entry))
        entry = next(data, cursor, prefix);
    return entry;
}

static void remove_entry(const local_data *data, const vx_data_entry *entry) {
    char name[NAME_SIZE];
    vx_text_copy(name, sizeof name, entry->key);
    (void)vx_mod_data_put(&data->place, name, NULL); /* only growth fails */
}

static void remove_expired(const local_data *data) {
    vx_text_cursor cursor = {0};
    for (const vx_data_entry *entry; (entry = next(data, &cursor, ""));) {
        if (!entry->value || live_text(data, entry))
            continue;
        char name[NAME_SIZE];
        vx_text_copy(name, sizeof name, entry->key);
        remove_entry(data, entry);
        cursor = seek(data, name);
    }
}

/* What has expired goes when its room is needed. */
static void put(const local_data *data, const char *name, const char *text,
                vx_shared_request *request) {
    const int64_t expiry_ms = request->ttl_ms ? data->now_ms + request->ttl_ms : 0;
    char *stored = text ? vx_format("%" PRId64 " %s", expiry_ms, text) : NULL;
    if (vx_mod_data_put(&data->place, name, stored)) {
        remove_expired(data);
        if (vx_mod_data_put(&data->place, name, stored))
            request->outcome = VX_SHARED_FULL;
    }
    free(stored);
}

static bool is_same(const char *left, const char *right) {
    double left_number, right_number;
    if (vx_shared_number(left, &left_number) && vx_shared_number(right, &right_number))
        return left_number == right_number;
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static void add(const local_data *data, const char *name, const char *held,
                vx_shared_request *request) {
    double before = 0, amount = 0;
    if ((held && !vx_shared_number(held, &before)) || !vx_shared_number(request->value, &amount)) {
        request->outcome = VX_SHARED_NOT_A_NUMBER;
        return;
    }
    char *sum = vx_shared_number_text(before + amount);
    put(data, name, sum, request);
    free(sum);
}

static const char *text_of(const local_data *data, const char *name) {
    return live_text(data, vx_text_index_get(&data->place.bucket->entries, name));
}

static void use_value(const local_data *data, vx_shared_request *request) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "=%s", request->key);
    if (request->verb == VX_SHARED_ADD)
        add(data, name, text_of(data, name), request);
    else if (request->verb == VX_SHARED_SWAP && !is_same(text_of(data, name), request->expected))
        request->outcome = VX_SHARED_MISMATCH;
    else if (request->verb != VX_SHARED_GET)
        put(data, name, request->value, request);
    const char *held = text_of(data, name);
    if (held)
        vx_shared_add_row(request, "", held);
}

static void list_top(const local_data *data, vx_shared_request *request) {
    struct {
        const vx_data_entry *entry;
        double score;
    } best[VX_MAX_SHARED_TOP + 1];
    size_t count = 0;
    char prefix[NAME_SIZE];
    snprintf(prefix, sizeof prefix, "=%s:", request->key);
    vx_text_cursor cursor = seek(data, prefix);
    for (const vx_data_entry *entry; (entry = next(data, &cursor, prefix));) {
        double score;
        if (!vx_shared_number(live_text(data, entry), &score))
            continue;
        score = request->lowest ? -score : score;
        size_t rank = count;
        for (; rank && best[rank - 1].score < score; rank--)
            best[rank] = best[rank - 1];
        best[rank].entry = entry;
        best[rank].score = score;
        count += count < (size_t)request->most;
    }
    for (size_t i = 0; i < count; i++)
        vx_shared_add_row(request, best[i].entry->key + 1, live_text(data, best[i].entry));
}

/* The name that follows the queue's last, found by halving since the index only reads forward. */
static void name_new_entry(const local_data *data, const char *prefix, char name[NAME_SIZE]) {
    uint64_t low = 0, high = UINT64_C(1) << 60;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        snprintf(name, NAME_SIZE, "%.102s%016" PRIx64, prefix, middle);
        vx_text_cursor cursor = seek(data, name);
        if (next(data, &cursor, prefix))
            low = middle + 1;
        else
            high = middle;
    }
    snprintf(name, NAME_SIZE, "%.102s%016" PRIx64, prefix, low);
}

static void use_queue(const local_data *data, vx_shared_request *request) {
    char prefix[NAME_SIZE], text[NAME_SIZE];
    snprintf(prefix, sizeof prefix, ">%s\n", request->key);
    vx_text_cursor cursor = seek(data, prefix);
    if (request->verb == VX_SHARED_PUSH) {
        name_new_entry(data, prefix, text);
        put(data, text, request->value, request);
    } else if (request->verb == VX_SHARED_TAKE) {
        const vx_data_entry *first = next_live(data, &cursor, prefix);
        if (!first)
            return;
        vx_shared_add_row(request, "", live_text(data, first));
        remove_entry(data, first);
    } else {
        size_t length = 0;
        while (next_live(data, &cursor, prefix))
            length++;
        snprintf(text, sizeof text, "%zu", length);
        vx_shared_add_row(request, "", text);
    }
}

vx_err vx_shared_run_locally(vx_game *game, vx_shared_request *request) {
    const vx_shared_verb verb = request->verb;
    if (verb != VX_SHARED_GET && verb != VX_SHARED_TOP && verb != VX_SHARED_LENGTH)
        VX_TRY(vx_saving_check_room(game));
    char owner[VX_NAMESPACE_SIZE + 1];
    snprintf(owner, sizeof owner, "%s+", request->mod); /* which is no mod's name */
    const local_data data = {{.store = vx_game_store(game),
                              .bucket = vx_mod_data_bucket(&game->common->mod_data, owner),
                              .mod = owner,
                              .max_bytes = VX_MAX_SHARED_BYTES},
                             game->common->now->unix_ms};
    if (verb == VX_SHARED_TOP)
        list_top(&data, request);
    else if (verb == VX_SHARED_PUSH || verb == VX_SHARED_TAKE || verb == VX_SHARED_LENGTH)
        use_queue(&data, request);
    else
        use_value(&data, request);
    return VX_OK;
}
