/* LMDB never changes a page in place. So what hung below a lost page is still in the file, and
 * often so is an earlier copy of that page. Checksums tell records from rubbish, and their table
 * too. */
#include "salvage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/file.h"
#include "core/progress.h"
#include "world/storage/builder.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/record.h"
#include "world/storage/save.h"
#include "world/storage/spare.h"

/* What is known of a page. A number between these is the commit that freed it, plus one. */
#define UNCLAIMED UINT64_MAX
#define IN_USE 0

typedef struct gap {
    vx_writer low, high; /* as vx_page_walk's `lost` gives them */
} gap;

typedef struct salvager {
    const char *directory;
    vx_pages pages;
    size_t file_pages;
    uint64_t *states;
    bool free_list_whole;               /* then an unclaimed page belongs to the latest commit */
    VX_ARRAY(gap) gaps[VX_TABLE_COUNT]; /* in order */
    vx_builder *builder;
    vx_findings *notes, *older;
    vx_progress progress;
    uint64_t done, found_again;
    vx_table table;                  /* being copied */
    size_t page;                     /* being sifted */
    vx_writer settings, block_table; /* the best found by sifting, sealed */
    uint64_t settings_tick;
} salvager;

static void add_gap(salvager *self, vx_table table, vx_bytes low, vx_bytes high) {
    gap added = {0};
    vx_write_raw(&added.low, low.data, low.size);
    vx_write_raw(&added.high, high.data, high.size);
    vx_array_push(&self->gaps[table], added);
}

static void forget_gaps(salvager *self, vx_table table) {
    VX_EACH (each, &self->gaps[table]) {
        vx_writer_free(&each->low);
        vx_writer_free(&each->high);
    }
    vx_array_free(&self->gaps[table]);
}

static const gap *gap_around(const salvager *self, vx_table table, vx_bytes key) {
    const gap *gaps = self->gaps[table].items;
    size_t first = 0, end = self->gaps[table].count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (vx_compare_keys(key, vx_writer_bytes(&gaps[middle].low)) < 0)
            end = middle;
        else if (gaps[middle].high.size &&
                 vx_compare_keys(key, vx_writer_bytes(&gaps[middle].high)) >= 0)
            first = middle + 1;
        else
            return &gaps[middle];
    }
    return NULL;
}

/* Whether the latest commit has a record of this key, which is damaged. */
static bool is_damaged_key(const salvager *self, vx_table table, vx_bytes key) {
    const gap *around = gap_around(self, table, key);
    return vx_bytes_equal(vx_writer_bytes(&around->low), key) &&
           around->high.size == key.size + 1 && around->high.data[key.size] == 0 &&
           memcmp(around->high.data, key.data, key.size) == 0;
}

static vx_err mark_in_use(void *user, size_t first, size_t count) {
    salvager *self = user;
    for (size_t page = first; page < VX_MIN(first + count, self->file_pages); page++)
        self->states[page] = IN_USE;
    return VX_OK;
}

static vx_err mark_free(void *user, size_t page, uint64_t commit) {
    salvager *self = user;
    if (page < self->file_pages)
        self->states[page] = commit + 1;
    return VX_OK;
}

static vx_err mark_all_free(void *user, vx_bytes key, vx_bytes value) {
    return vx_pages_list_free(&((salvager *)user)->pages, key, value, mark_free, user);
}

static bool tick_in(vx_bytes sealed, uint64_t *tick) {
    vx_record record = vx_record_open(VX_TABLE_META, vx_text_bytes(VX_SETTINGS_RECORD), sealed);
    vx_save_settings settings;
    if (record.damage || vx_save_settings_decode(record.value, &settings))
        return false;
    *tick = settings.tick;
    return true;
}

/* How good a directory is: the later its world and then the more records it has, the better. */
typedef struct candidate {
    size_t page;
    uint64_t tick, records;
    vx_table table;
} candidate;

static vx_err note_tick(void *user, vx_bytes key, vx_bytes sealed) {
    (void)key;
    return tick_in(sealed, &((candidate *)user)->tick) ? VX_OK : VX_ERR_CORRUPT;
}

static vx_err count_sound(void *user, vx_bytes key, vx_bytes sealed) {
    candidate *self = user;
    self->records++;
    return vx_record_open(self->table, key, sealed).damage;
}

static bool leads_to_settings(vx_pages *pages, candidate *self) {
    vx_bytes key = vx_text_bytes(VX_SETTINGS_RECORD);
    vx_page_walk walk = {.range = {key, key.size}, .user = self, .record = note_tick};
    return vx_pages_try_directory(pages, self->page) &&
           vx_pages_walk(pages, pages->tables[VX_TABLE_META], &walk) == VX_OK;
}

static bool is_whole(const vx_pages *pages, candidate *self) {
    for (self->table = 0; self->table < VX_TABLE_COUNT; self->table++)
        if (vx_pages_walk(pages, pages->tables[self->table],
                          &(vx_page_walk){.user = self, .record = count_sound}))
            return false;
    return true;
}

/* Without the headers, the directories of several commits lie about. */
static bool find_latest_directory(salvager *self) {
    uint64_t latest = 0;
    for (size_t page = 0; page < self->file_pages; page++) {
        candidate found = {.page = page};
        if (leads_to_settings(&self->pages, &found))
            latest = VX_MAX(latest, found.tick);
    }
    candidate best = {0};
    for (size_t page = 0; page < self->file_pages; page++) {
        candidate found = {.page = page};
        if (leads_to_settings(&self->pages, &found) && found.tick == latest &&
            is_whole(&self->pages, &found) && found.records > best.records)
            best = found;
    }
    return best.records > 0 && vx_pages_try_directory(&self->pages, best.page);
}

static void note(salvager *self, const char *text) {
    vx_findings_add(self->notes, VX_TABLE_COUNT, (vx_bytes){0}, "%s", text);
}

static vx_err find_tables(salvager *self) {
    vx_pages *pages = &self->pages;
    vx_err err = vx_pages_read_headers(pages);
    if (err) {
        note(self, vx_damage_cause());
        pages->page_size = (size_t)sysconf(_SC_PAGESIZE); /* as LMDB chooses it */
    }
    size_t size = (size_t)VX_MAX(lseek(pages->descriptor, 0, SEEK_END), 0);
    self->file_pages = (size + pages->page_size - 1) / pages->page_size;
    self->states = vx_alloc(self->file_pages + 1, sizeof *self->states);
    memset(self->states, 0xff, self->file_pages * sizeof *self->states);
    if (err) {
        pages->page_count = self->file_pages;
    } else {
        self->free_list_whole = !vx_pages_walk(
            pages, pages->free_list, &(vx_page_walk){.user = self, .record = mark_all_free});
        if (!self->free_list_whole)
            note(self, vx_damage_cause());
        err = vx_pages_read_directory(pages);
        if (!err || err == VX_ERR_VERSION)
            return err;
        note(self, vx_damage_cause());
    }
    note(self,
         "the file's index is lost, so losses cannot be named: any chunks, actors and players "
         "may be missing or out of date. Prefer a backup, if there is one");
    vx_findings_add(self->notes, VX_TABLE_ACCESS, (vx_bytes){0},
                    "bans, roles and areas were searched for without the file's index, so some may "
                    "be missing or out of date");
    if (!self->free_list_whole && find_latest_directory(self)) {
        note(self, "the latest commit that is whole was found, and is used");
        return VX_OK;
    }
    memset(pages->tables, 0, sizeof pages->tables);
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        add_gap(self, table, (vx_bytes){0}, (vx_bytes){0});
    return VX_OK;
}

/* A part of the history's index would hide changes, and the server makes a whole one again. */
static bool is_left_out(vx_table table, vx_bytes key) {
    return vx_world_key_of(table, key).table == VX_TABLE_HISTORY;
}

static vx_err copy_record(void *user, vx_bytes key, vx_bytes sealed) {
    salvager *self = user;
    vx_progress_update(&self->progress, ++self->done);
    VX_TRY(vx_tool_interrupted());
    if (is_left_out(self->table, key))
        return VX_OK;
    vx_record record = vx_record_open(self->table, key, sealed);
    if (record.damage != VX_ERR_CORRUPT)
        return record.damage ? record.damage
                             : vx_builder_add(self->builder, self->table, key, sealed);
    vx_findings_add(self->notes, self->table, key, "set aside: %s", vx_damage_cause());
    uint8_t next[VX_STORE_MAX_KEY + 1] = {0};
    memcpy(next, key.data, key.size);
    add_gap(self, self->table, key, (vx_bytes){next, key.size + 1});
    return VX_OK;
}

static vx_err note_gap(void *user, vx_bytes low, vx_bytes high) {
    salvager *self = user;
    vx_findings_add_range(self->notes, self->table, low, high);
    if (!low.size && !high.size) /* it covers any before it */
        forget_gaps(self, self->table);
    add_gap(self, self->table, low, high);
    return VX_OK;
}

/* An earlier copy of any other kind of record may be of something that was deleted on purpose. */
static bool older_is_better_than_none(const salvager *self, vx_table table, vx_bytes key) {
    const vx_world_key own = vx_world_key_of(table, key);
    if (own.table == VX_TABLE_AREAS)
        return is_damaged_key(self, table, key);
    if (own.table == VX_TABLE_META)
        return vx_bytes_equal(own.key,
                              own.world ? vx_text_bytes(VX_SETTINGS_RECORD) : VX_FORMAT_KEY);
    table = own.table;
    return table == VX_TABLE_WORLDS || table == VX_TABLE_RECIPES || table == VX_TABLE_REGIONS ||
           table == VX_TABLE_CHUNKS || table == VX_TABLE_JOURNAL || table == VX_TABLE_PLAYERS;
}

/* These two say themselves which copy is the latest. */
static bool keep_if_vital(salvager *self, vx_bytes key, vx_bytes sealed) {
    vx_writer *best;
    bool better;
    if (vx_bytes_equal(key, vx_text_bytes(VX_SETTINGS_RECORD))) {
        uint64_t tick = 0;
        best = &self->settings;
        better = tick_in(sealed, &tick) && (!best->size || tick > self->settings_tick);
        self->settings_tick = VX_MAX(self->settings_tick, tick);
    } else if (vx_bytes_equal(key, vx_text_bytes(VX_BLOCK_TABLE_RECORD))) {
        best = &self->block_table;
        better = sealed.size > best->size;
    } else {
        return false;
    }
    if (better) {
        best->size = 0;
        vx_write_raw(best, sealed.data, sealed.size);
    }
    return true;
}

static vx_err add_found(salvager *self, vx_table table, vx_bytes key, vx_bytes sealed) {
    if (is_left_out(table, key) || (table == VX_TABLE_META && keep_if_vital(self, key, sealed)))
        return VX_OK;
    const vx_table kind = vx_world_key_of(table, key).table;
    bool known_free = self->states[self->page] != UNCLAIMED;
    bool latest = self->free_list_whole && !known_free;
    if (!latest && (known_free || kind == VX_TABLE_META || kind == VX_TABLE_TOKENS) &&
        !older_is_better_than_none(self, table, key))
        return VX_OK;
    vx_err err = vx_builder_add(self->builder, table, key, sealed);
    if (err)
        return err == VX_ERR_EXISTS ? VX_OK : err;
    self->found_again++;
    bool never_changes =
        kind == VX_TABLE_META || kind == VX_TABLE_RECIPES || kind == VX_TABLE_JOURNAL;
    if (!latest && !never_changes)
        vx_findings_add(self->older, table, key, "taken from a copy that may be out of date");
    return VX_OK;
}

static vx_err sift_record(void *user, vx_bytes key, vx_bytes sealed) {
    salvager *self = user;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        if (!gap_around(self, table, key) || !vx_record_checksum_holds(table, key, sealed))
            continue;
        VX_TRY(vx_record_open(table, key, sealed).damage);
        return add_found(self, table, key, sealed);
    }
    return VX_OK;
}

static vx_err take_spare(void *user, vx_bytes key, vx_bytes sealed) {
    if (!vx_record_open(VX_TABLE_META, key, sealed).damage)
        keep_if_vital(user, key, sealed);
    return VX_OK;
}

static int likeliest_first(const void *a, const void *b, void *user) {
    const uint64_t *states = user;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    if (states[first] != states[second])
        return states[first] > states[second] ? -1 : 1;
    return (first < second) - (first > second);
}

static vx_err add_vital(salvager *self, const char *name, const vx_writer *sealed) {
    if (sealed->size == 0)
        return VX_OK;
    vx_err err =
        vx_builder_add(self->builder, VX_TABLE_META, vx_text_bytes(name), vx_writer_bytes(sealed));
    self->found_again += !err;
    return err == VX_ERR_EXISTS ? VX_OK : err;
}

static vx_err sift_loose_pages(salvager *self) {
    VX_ARRAY(size_t) loose = {0};
    for (size_t page = 0; page < self->file_pages; page++)
        if (self->states[page] != IN_USE)
            vx_array_push(&loose, page);
    if (loose.count > 1)
        qsort_r(loose.items, loose.count, sizeof *loose.items, likeliest_first, self->states);
    vx_progress progress = vx_progress_begin("searching", loose.count);
    vx_err err = VX_OK;
    for (size_t i = 0; i < loose.count && !err; i++) {
        vx_progress_update(&progress, i);
        self->page = loose.items[i];
        err = vx_pages_salvage(&self->pages, self->page, sift_record, self);
        if (!err)
            err = vx_tool_interrupted();
    }
    vx_progress_end(&progress);
    vx_array_free(&loose);
    VX_TRY(err);
    if (self->done + self->found_again == 0) /* the spare alone would make a new world */
        return vx_fail(VX_ERR_CORRUPT, "not one record is left in %s", self->pages.path);
    (void)vx_spare_read(self->directory, take_spare, self);
    VX_TRY(add_vital(self, VX_SETTINGS_RECORD, &self->settings));
    VX_TRY(add_vital(self, VX_BLOCK_TABLE_RECORD, &self->block_table));
    vx_findings_add(self->notes, VX_TABLE_COUNT, (vx_bytes){0},
                    "records found again in other pages of the file: %" PRIu64, self->found_again);
    return VX_OK;
}

static vx_err copy_all(salvager *self) {
    VX_TRY(find_tables(self));
    const vx_page_walk walk = {
        .user = self, .record = copy_record, .pages = mark_in_use, .lost = note_gap};
    bool has_gaps = false;
    vx_err err = VX_OK;
    self->progress = vx_progress_begin("copying", 0);
    for (self->table = 0; self->table < VX_TABLE_COUNT && !err; self->table++) {
        err = vx_pages_walk(&self->pages, self->pages.tables[self->table], &walk);
        has_gaps |= self->gaps[self->table].count > 0;
    }
    vx_progress_end(&self->progress);
    VX_TRY(err);
    if (has_gaps)
        VX_TRY(sift_loose_pages(self));
    vx_writer format = {0};
    vx_format_record_seal(&format);
    err = vx_builder_add(self->builder, VX_TABLE_META, VX_FORMAT_KEY, vx_writer_bytes(&format));
    vx_writer_free(&format);
    return err == VX_ERR_EXISTS ? VX_OK : err;
}

vx_err vx_salvage(const char *from_directory, const char *to_directory, vx_findings *notes,
                  vx_findings *older) {
    char *file = vx_format("%s/" VX_DATA_FILE, from_directory);
    salvager self = {.pages = {.descriptor = open(file, O_RDONLY | O_CLOEXEC), .path = file},
                     .directory = from_directory,
                     .notes = notes,
                     .older = older};
    vx_err err = self.pages.descriptor < 0 ? vx_file_fail("read", file)
                                           : vx_builder_open(to_directory, &self.builder);
    if (!err)
        err = vx_builder_finish(self.builder, copy_all(&self));
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        forget_gaps(&self, table);
    if (self.pages.descriptor >= 0)
        close(self.pages.descriptor);
    vx_writer_free(&self.settings);
    vx_writer_free(&self.block_table);
    free(self.states);
    free(file);
    return err;
}
