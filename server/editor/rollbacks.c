#include "server/editor/rollbacks.h"

#include "world/storage/keys.h"

typedef struct vx_listed_rollback listed;

typedef struct reading {
    vx_rollbacks *rollbacks;
    uint32_t world;
} reading;

void vx_rollback_write(vx_store *store, const vx_rollback *rollback, const char *who) {
    vx_writer fields = {0};
    vx_write_varint(&fields, rollback->author);
    vx_write_svarint(&fields, rollback->from_ms);
    vx_write_svarint(&fields, rollback->to_ms);
    vx_write_u64(&fields, rollback->end_stamp);
    vx_write_ivec3(&fields, rollback->box.low);
    vx_write_ivec3(&fields, rollback->box.high);
    vx_write_varint(&fields, vx_store_world(store));
    vx_author_write_with(store, VX_AUTHOR_ROLLBACK + rollback->number, who,
                         vx_writer_bytes(&fields));
    vx_writer_free(&fields);
}

/* The changes of a rollback whose record is damaged, or only a name, count as ordinary edits. */
static vx_err read_rollback(void *user, const vx_record *record) {
    const reading *self = user;
    uint32_t own;
    vx_reader fields;
    if (record->damage || vx_author_record_open(record, &own, &fields) || own < VX_AUTHOR_ROLLBACK)
        return VX_OK;
    vx_rollback rollback = {.number = own - VX_AUTHOR_ROLLBACK};
    rollback.author = (uint32_t)vx_read_varint(&fields, own - 1);
    rollback.from_ms = vx_read_svarint(&fields);
    rollback.to_ms = vx_read_svarint(&fields);
    rollback.end_stamp = vx_read_u64(&fields);
    rollback.box.low = vx_read_ivec3(&fields);
    rollback.box.high = vx_read_ivec3(&fields);
    const uint64_t world = vx_reader_left(&fields) ? vx_read_varint(&fields, UINT32_MAX) : 0;
    if (!fields.failure && world == self->world)
        vx_rollbacks_add(self->rollbacks, rollback);
    else if (!fields.failure)
        vx_map_put(&self->rollbacks->elsewhere, vx_key_number(own), (void *)(uintptr_t)(world + 1));
    return VX_OK;
}

vx_err vx_rollbacks_load(vx_store *store, vx_rollbacks *rollbacks) {
    const vx_store_key first = vx_number_key(VX_AUTHOR_ROLLBACK);
    return vx_store_scan(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&first), 0, read_rollback,
                         &(reading){rollbacks, vx_store_world(store)});
}

void vx_rollbacks_add(vx_rollbacks *rollbacks, vx_rollback rollback) {
    void *place = (void *)(uintptr_t)(rollbacks->all.count + 1);
    void *earlier = vx_map_put(&rollbacks->by_author, vx_key_number(rollback.author), place);
    vx_map_put(&rollbacks->by_number, vx_key_number(VX_AUTHOR_ROLLBACK + rollback.number), place);
    vx_array_push(&rollbacks->all, ((listed){rollback, (uintptr_t)earlier}));
}

void vx_rollbacks_free(vx_rollbacks *rollbacks) {
    vx_array_free(&rollbacks->all);
    vx_map_free(&rollbacks->by_author);
    vx_map_free(&rollbacks->by_number);
    vx_map_free(&rollbacks->elsewhere);
}

static const listed *at_place(const vx_rollbacks *rollbacks, size_t place) {
    return place ? &rollbacks->all.items[place - 1] : NULL;
}

static const listed *look_up(const vx_rollbacks *rollbacks, const vx_map *map, uint32_t author) {
    return at_place(rollbacks, (uintptr_t)vx_map_get(map, vx_key_number(author)));
}

const vx_rollback *vx_rollbacks_find(const vx_rollbacks *rollbacks, uint32_t author) {
    const listed *found = look_up(rollbacks, &rollbacks->by_number, author);
    return found ? &found->rollback : NULL;
}

bool vx_rollback_is_elsewhere(const vx_rollbacks *rollbacks, uint32_t author, uint32_t *world) {
    const uintptr_t found = (uintptr_t)vx_map_get(&rollbacks->elsewhere, vx_key_number(author));
    *world = (uint32_t)(found - 1);
    return found != 0;
}

const vx_rollback *vx_rollbacks_latest_of(const vx_rollbacks *rollbacks, uint32_t author) {
    const listed *found = look_up(rollbacks, &rollbacks->by_author, author);
    return found ? &found->rollback : NULL;
}

bool vx_rollback_covers(const vx_rollback *rollback, const vx_journal_entry *entry) {
    const bool by_author = rollback->author == VX_EVERY_AUTHOR ? entry->author < VX_AUTHOR_ROLLBACK
                                                               : entry->author == rollback->author;
    return by_author && entry->stamp < rollback->end_stamp && entry->unix_ms >= rollback->from_ms &&
           entry->unix_ms <= rollback->to_ms &&
           vx_block_boxes_overlap(rollback->box, (vx_block_box){entry->at, entry->at});
}

/* Those of the author alone, and then those of everyone. `after` is NULL for the first. */
static const listed *next_aimed_at(const vx_rollbacks *rollbacks, uint32_t author,
                                   const listed *after) {
    const listed *next = after ? at_place(rollbacks, after->earlier)
                               : look_up(rollbacks, &rollbacks->by_author, author);
    if (next || (after && after->rollback.author == VX_EVERY_AUTHOR))
        return next;
    return look_up(rollbacks, &rollbacks->by_author, VX_EVERY_AUTHOR);
}

bool vx_rollbacks_cover(const vx_rollbacks *rollbacks, const vx_journal_entry *entry) {
    for (const listed *each = next_aimed_at(rollbacks, entry->author, NULL); each;
         each = next_aimed_at(rollbacks, entry->author, each))
        if (vx_rollback_covers(&each->rollback, entry))
            return true;
    return false;
}

/* Raises `latest` to the number of the last rollback that has had a say. */
static uint32_t taken_back_since(const vx_rollbacks *rollbacks, const vx_journal_entry *entry,
                                 uint32_t *latest) {
    uint32_t since = VX_NOT_TAKEN_BACK;
    for (const listed *each = next_aimed_at(rollbacks, entry->author, NULL); each;
         each = next_aimed_at(rollbacks, entry->author, each)) {
        if (!vx_rollback_covers(&each->rollback, entry))
            continue;
        uint32_t settled = each->rollback.number;
        const vx_journal_entry own = {.author = VX_AUTHOR_ROLLBACK + settled, .at = entry->at};
        if (taken_back_since(rollbacks, &own, &settled) == VX_NOT_TAKEN_BACK)
            since = VX_MIN(since, settled);
        *latest = VX_MAX(*latest, settled);
    }
    return since;
}

uint32_t vx_rollbacks_taken_back_since(const vx_rollbacks *rollbacks,
                                       const vx_journal_entry *entry) {
    return taken_back_since(rollbacks, entry, &(uint32_t){0});
}
