#include "world/storage/history_search.h"

#include "world/storage/history_index.h"
#include "world/storage/history_keys.h"
#include "world/terrain/generator.h"

enum {
    MAX_STAMPS = 1 << 20, /* with more, the index saves too little to be worth the memory */
    BYTES_OF_A_SEEK = 256 /* what finding a record counts for in a slice */
};

typedef struct gathering {
    const vx_history_filter *filter;
    uint64_t first_stamp, end_stamp;
    vx_stamps stamps;
    vx_ivec3 low, high; /* chunks */
    bool jumps;         /* the scan goes on at this region */
    vx_ivec3 region;
} gathering;

static bool is_sought(const gathering *self, vx_ivec3 chunk) {
    for (int axis = 0; axis < 3; axis++)
        if (chunk.v[axis] < self->low.v[axis] || chunk.v[axis] > self->high.v[axis])
            return false;
    return !self->filter->chunks || vx_map_get(self->filter->chunks, vx_key_ivec3(chunk));
}

/* `region` is NULL for an author's list. */
static vx_err take_list(gathering *self, const vx_record *record, const vx_ivec3 *region) {
    VX_TRY(record->damage);
    vx_reader entries = vx_reader_of(record->value);
    for (uint64_t stamp = 0, taken = UINT64_MAX; vx_reader_left(&entries) > 0;) {
        stamp += vx_read_varint(&entries, INT64_MAX);
        const unsigned chunk = (unsigned)vx_read_varint(&entries, VX_REGION_CHUNKS - 1);
        VX_TRY(vx_reader_check(&entries));
        if (stamp == taken || stamp < self->first_stamp || stamp >= self->end_stamp ||
            (region && !is_sought(self, vx_chunk_at_index(*region, chunk))))
            continue;
        if (self->stamps.count == MAX_STAMPS)
            return VX_ERR_LIMIT;
        taken = stamp;
        vx_array_push(&self->stamps, stamp);
    }
    return VX_OK;
}

static vx_err take_authors_list(void *user, const vx_record *record) {
    return take_list(user, record, NULL);
}

static vx_err gather_authors(vx_store *store, gathering *self) {
    for (size_t i = 0; i < self->filter->author_count; i++) {
        const vx_store_key subject = vx_history_author_key(self->filter->authors[i]);
        const vx_store_key first = vx_history_key_in(subject, self->first_stamp);
        VX_TRY(vx_store_scan(store, VX_TABLE_HISTORY, vx_store_key_bytes(&first), subject.size,
                             take_authors_list, self));
    }
    return VX_OK;
}

/* Keys are in the order of x, y and z. At one outside the box, the scan jumps to where the next one
 * inside could be, so a box of any size costs only the regions that have a history. */
static vx_err take_regions_list(void *user, const vx_record *record) {
    gathering *self = user;
    const vx_ivec3 low = vx_region_of_chunk(self->low), high = vx_region_of_chunk(self->high);
    vx_ivec3 at;
    if (record->key.size < VX_HISTORY_SUBJECT_SIZE ||
        !vx_key_region((vx_bytes){record->key.data + 1, VX_REGION_KEY_SIZE}, &at))
        return VX_ERR_CORRUPT;
    if (at.x > high.x)
        return VX_ERR_BUSY;
    if (at.y < low.y || at.y > high.y)
        self->region = vx_i3(at.x + (at.y > high.y), low.y, low.z);
    else if (at.z < low.z || at.z > high.z)
        self->region = vx_i3(at.x, at.y + (at.z > high.z), low.z);
    else
        return take_list(self, record, &at);
    self->jumps = true;
    return VX_ERR_BUSY;
}

static vx_err gather_box(vx_store *store, gathering *self) {
    self->low = vx_chunk_of_block(self->filter->low);
    self->high = vx_chunk_of_block(self->filter->high);
    self->region = vx_region_of_chunk(self->low);
    vx_err err;
    do {
        const vx_store_key first = vx_history_region_key(self->region);
        self->jumps = false;
        err = vx_store_scan(store, VX_TABLE_HISTORY, vx_store_key_bytes(&first), 1,
                            take_regions_list, self);
    } while (self->jumps);
    return err == VX_ERR_BUSY ? VX_OK : err;
}

static int compare_stamps(const void *a, const void *b) {
    const uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;
    return (one > other) - (one < other);
}

/* Keeps the shorter of what two parts of the filter allow. */
static void narrow(vx_store *store, vx_history_search *search, gathering with,
                   vx_err (*gather)(vx_store *store, gathering *self)) {
    if (gather(store, &with) || (search->indexed && with.stamps.count >= search->stamps.count)) {
        vx_array_free(&with.stamps);
        return;
    }
    vx_array_free(&search->stamps);
    search->stamps = with.stamps;
    search->indexed = with.end_stamp;
}

static void plan(vx_store *store, vx_history_search *search, const vx_journal_cursor *cursor) {
    const uint64_t indexed = vx_history_index_end(store);
    const gathering start = {.filter = &search->filter,
                             .first_stamp = cursor->next_stamp,
                             .end_stamp = VX_MIN(indexed, cursor->end_stamp)};
    search->planned = true;
    if (start.end_stamp <= start.first_stamp)
        return;
    if (search->filter.has_box)
        narrow(store, search, start, gather_box);
    if (search->filter.author_count)
        narrow(store, search, start, gather_authors);
    if (search->stamps.count)
        qsort(search->stamps.items, search->stamps.count, sizeof(uint64_t), compare_stamps);
}

vx_err vx_history_read_slice(vx_store *store, vx_history_search *search, vx_journal_cursor *cursor,
                             vx_change_visitor *visit, void *user) {
    if (!search->planned)
        plan(store, search, cursor);
    const vx_stamps *stamps = &search->stamps;
    vx_writer value = {0};
    vx_err err = VX_OK;
    for (size_t bytes = 0; !err && search->next < stamps->count && bytes < cursor->slice_bytes;) {
        const uint64_t stamp = stamps->items[search->next++];
        if (search->next > 1 && stamp == stamps->items[search->next - 2])
            continue;
        cursor->next_stamp = stamp;
        err = vx_journal_read_record(store, cursor, &value, visit, user);
        bytes += BYTES_OF_A_SEEK + value.size;
    }
    vx_writer_free(&value);
    if (err || search->next < stamps->count)
        return err;
    cursor->next_stamp = VX_MAX(cursor->next_stamp, search->indexed);
    return vx_journal_read_slice(store, cursor, visit, user);
}

void vx_history_search_free(vx_history_search *search) {
    vx_array_free(&search->stamps);
}
