#include "world/storage/pages.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"
#include "world/storage/record.h"

/* The layout of LMDB's data version 1, in the machine's own sizes and byte order. */
#define HEADER_MAGIC 0xbeefc0deu

enum { BRANCH = 1, LEAF = 2, OVERFLOW = 4, HEADER = 8 }; /* kinds of page */
enum { VALUE_ELSEWHERE = 1, VALUE_IS_TREE = 2 };         /* kinds of entry in a leaf */
enum { NUMBERED_KEYS = 0x08, MADE_AS_FILE = 0x4000 };    /* flags of the free list */
enum { HEADER_PAGES = 2, MIN_PAGE_SIZE = 4096, MAX_PAGE_SIZE = 32768, MAX_DEPTH = 32 };
enum { MERGED_NEIGHBOURS = 2 }; /* on each side of a page */
enum { TRAIL_DEPTH = 5 };       /* enough for billions of records */

/* LMDB does not write a page that was freed by the commit that made it, so a sound file can end
 * before its last page. */
enum { MAX_UNWRITTEN_PAGES = 1 << 24 };

typedef struct page_head {
    size_t number;
    uint16_t unused, kind;
    union {
        struct {
            uint16_t offsets_end, entries_start;
        };
        uint32_t run; /* of an overflow page */
    };
} page_head;

typedef struct entry_head {
    uint32_t size; /* in a branch, this and `kind` are a page's number */
    uint16_t kind, key_size;
} entry_head;

typedef struct stored_tree {
    uint32_t page_size; /* only in the free list's */
    uint16_t flags, depth;
    size_t branches, leaves, overflows, records, root;
} stored_tree;

typedef struct file_header {
    page_head page;
    uint32_t magic, version;
    size_t address, map_size;
    stored_tree free_list, directory;
    size_t last_page, commit;
} file_header;

typedef struct entry {
    entry_head head;
    vx_bytes key, value; /* the value as it is in the page */
    size_t size;
} entry;

#define damaged(pages, format, ...)                                                        \
    vx_fail(VX_ERR_CORRUPT, "%s is damaged: " format "; " VX_REPAIR_ADVICE, (pages)->path, \
            __VA_ARGS__)

static vx_err read_within(const vx_pages *pages, size_t page, size_t offset, void *out,
                          size_t size) {
    for (size_t at = 0; at < size;) {
        ssize_t got = pread(pages->descriptor, (char *)out + at, size - at,
                            (off_t)(page * pages->page_size + offset + at));
        if (got == 0)
            return damaged(pages, "it is cut short, and lacks page %zu", page);
        if (got < 0 && errno != EINTR)
            return vx_file_fail("read", pages->path);
        at += (size_t)VX_MAX(got, 0);
    }
    return VX_OK;
}

static vx_err read_at(const vx_pages *pages, size_t page, void *out, size_t size) {
    return read_within(pages, page, 0, out, size);
}

static bool tree_of(stored_tree stored, vx_tree *tree) {
    *tree = (vx_tree){.root = stored.root, .records = stored.records, .depth = stored.depth};
    return stored.depth <= MAX_DEPTH && (stored.depth == 0) == (stored.root == SIZE_MAX);
}

static bool header_sound(const file_header *header, size_t number) {
    size_t size = header->free_list.page_size;
    vx_tree tree;
    return header->page.number == number && header->page.kind == HEADER &&
           header->magic == HEADER_MAGIC && header->version == 1 && size >= MIN_PAGE_SIZE &&
           size <= MAX_PAGE_SIZE && (size & (size - 1)) == 0 && header->directory.flags == 0 &&
           (header->free_list.flags & ~MADE_AS_FILE) == NUMBERED_KEYS &&
           tree_of(header->free_list, &tree) && tree_of(header->directory, &tree);
}

static vx_err read_both_headers(vx_pages *pages, file_header headers[HEADER_PAGES]) {
    VX_TRY(read_at(pages, 0, &headers[0], sizeof headers[0]));
    if (!header_sound(&headers[0], 0))
        return damaged(pages, "%s", "it does not begin as a database does");
    pages->page_size = headers[0].free_list.page_size;
    return read_at(pages, 1, &headers[1], sizeof headers[1]);
}

vx_err vx_pages_read_headers(vx_pages *pages) {
    file_header headers[HEADER_PAGES], again[HEADER_PAGES];
    do { /* a server may be writing one */
        VX_TRY(read_both_headers(pages, headers));
        VX_TRY(read_both_headers(pages, again));
    } while (memcmp(headers, again, sizeof headers) != 0);
    struct stat file;
    if (fstat(pages->descriptor, &file) != 0)
        return vx_file_fail("read", pages->path);
    size_t newer = headers[1].commit > headers[0].commit;
    const file_header *latest = &headers[newer];
    bool take_turns = latest->commit == 0 ||
                      (latest->commit % 2 == newer && headers[!newer].commit == latest->commit - 1);
    if (!header_sound(&headers[1], 1) || headers[1].free_list.page_size != pages->page_size ||
        !take_turns || latest->last_page == 0 ||
        latest->last_page > (size_t)file.st_size / pages->page_size + MAX_UNWRITTEN_PAGES)
        return damaged(pages, "%s", "its two headers do not agree");
    static _Atomic uint64_t readings;
    pages->reading = ++readings;
    pages->commit = latest->commit;
    pages->page_count = latest->last_page + 1;
    tree_of(latest->directory, &pages->directory);
    tree_of(latest->free_list, &pages->free_list);
    pages->free_list.numbered = true;
    return VX_OK;
}

static size_t number_in(const uint8_t *bytes) {
    size_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* False if it does not fit in the page. */
static bool entry_at(vx_bytes page, size_t offset, bool in_leaf, entry *found) {
    if (offset % 2 || offset + sizeof found->head > page.size)
        return false;
    memcpy(&found->head, page.data + offset, sizeof found->head);
    size_t value_size = found->head.kind == VALUE_ELSEWHERE ? sizeof(size_t) : found->head.size;
    found->value.size = in_leaf ? value_size : 0;
    found->size = (sizeof found->head + found->head.key_size + found->value.size + 1) & ~(size_t)1;
    if (found->size > page.size - offset)
        return false;
    found->key = (vx_bytes){page.data + offset + sizeof found->head, found->head.key_size};
    found->value.data = found->key.data + found->key.size;
    return true;
}

static size_t child_of(entry item) {
    return (size_t)(item.head.size | (uint64_t)item.head.kind << 32);
}

static page_head head_of(vx_bytes page) {
    page_head head;
    memcpy(&head, page.data, sizeof head);
    return head;
}

static size_t entry_count(page_head head) {
    return (head.offsets_end - sizeof head) / sizeof(uint16_t);
}

static bool nth_entry(vx_bytes page, size_t index, entry *found) {
    page_head head = head_of(page);
    uint16_t offset;
    memcpy(&offset, page.data + sizeof head + index * sizeof offset, sizeof offset);
    return offset >= head.entries_start && entry_at(page, offset, head.kind == LEAF, found);
}

static bool head_sound(vx_bytes page, size_t number, unsigned kind) {
    page_head head = head_of(page);
    return head.number == number && head.kind == kind && head.offsets_end > sizeof head &&
           head.offsets_end % 2 == 0 && head.offsets_end <= head.entries_start &&
           head.entries_start <= page.size;
}

/* The checked pages on the way to a thread's latest look-up. The next mostly goes the same way. */
typedef struct trail {
    uint64_t reading;
    size_t root;
    unsigned length;
    size_t turns[TRAIL_DEPTH]; /* the entry of the parent that led to each page */
    uint8_t path[TRAIL_DEPTH * MIN_PAGE_SIZE];
} trail;

typedef struct walker {
    const vx_pages *pages;
    const vx_page_walk *walk;
    vx_tree tree;
    unsigned value_kind; /* besides VALUE_ELSEWHERE */
    uint8_t *path;       /* a page for each level */
    trail *trail;        /* optional; it then holds the path */
    vx_writer overflow;
    size_t records;
    bool partial, finished;
} walker;

static int compare(const walker *self, vx_bytes a, vx_bytes b) {
    if (!self->tree.numbered)
        return vx_compare_keys(a, b);
    return (number_in(a.data) > number_in(b.data)) - (number_in(a.data) < number_in(b.data));
}

/* The entries fill their part of the page exactly, and are in order between the parent's keys. */
static bool entries_sound(const walker *self, vx_bytes page, vx_bytes low, vx_bytes high) {
    page_head head = head_of(page);
    size_t filled = 0;
    for (size_t i = 0; i < entry_count(head); i++) {
        entry item;
        if (!nth_entry(page, i, &item))
            return false;
        filled += item.size;
        if (head.kind == BRANCH && i == 0) /* its key means nothing */
            continue;
        if (item.key.size == 0 || item.key.size > VX_STORE_MAX_KEY ||
            (self->tree.numbered && item.key.size != sizeof(size_t)) ||
            (low.size && compare(self, item.key, low) < (i > 0)) ||
            (high.size && compare(self, item.key, high) >= 0))
            return false;
        if (head.kind == LEAF && item.head.kind != self->value_kind &&
            item.head.kind != VALUE_ELSEWHERE)
            return false;
        low = item.key;
    }
    return filled == page.size - head.entries_start;
}

static vx_err claim(const walker *self, size_t first, size_t count) {
    return self->walk->pages ? self->walk->pages(self->walk->user, first, count) : VX_OK;
}

static vx_err load_page(walker *self, size_t number, unsigned level, size_t turn, vx_bytes low,
                        vx_bytes high, vx_bytes *page) {
    const vx_pages *pages = self->pages;
    if (number < HEADER_PAGES || number >= pages->page_count)
        return damaged(pages, "it refers to page %zu, which it does not have", number);
    uint8_t *bytes = self->path + level * pages->page_size;
    *page = (vx_bytes){bytes, pages->page_size};
    trail *known = self->trail;
    if (known && level < known->length && known->turns[level] == turn)
        return VX_OK;
    if (known)
        known->length = level;
    VX_TRY(read_at(pages, number, bytes, pages->page_size));
    if (!head_sound(*page, number, level + 1 == self->tree.depth ? LEAF : BRANCH) ||
        !entries_sound(self, *page, low, high))
        return damaged(pages, "page %zu is overwritten", number);
    if (known)
        known->turns[known->length++] = turn;
    return claim(self, number, 1);
}

/* Checks the run of pages that holds a long value, and reads it if there is a `buffer`. */
static vx_err read_overflow(const vx_pages *pages, entry *item, vx_writer *buffer,
                            page_head *head) {
    size_t first = number_in(item->value.data);
    size_t size = sizeof *head + item->head.size;
    if (first >= pages->page_count || item->head.size > VX_STORE_MAX_RECORD)
        return damaged(pages, "it refers to page %zu, which it does not have", first);
    VX_TRY(read_at(pages, first, head, sizeof *head));
    if (head->number != first || head->kind != OVERFLOW || head->run > pages->page_count - first ||
        head->run * pages->page_size < size)
        return damaged(pages, "page %zu is overwritten", first);
    if (!buffer) /* it must not be cut short either */
        return read_within(pages, first, size - 1, &(uint8_t){0}, 1);
    buffer->size = 0;
    VX_TRY(read_at(pages, first, vx_write_space(buffer, size), size));
    item->value = (vx_bytes){buffer->data + sizeof *head, item->head.size};
    return VX_OK;
}

static vx_err lose(walker *self, vx_err err, vx_bytes low, vx_bytes high) {
    self->partial = true;
    return self->walk->lost ? self->walk->lost(self->walk->user, low, high) : err;
}

static vx_err visit_entry(walker *self, entry *item) {
    const vx_page_walk *walk = self->walk;
    self->records++;
    if (!vx_key_in_range(walk->range, item->key)) {
        self->finished = vx_compare_keys(item->key, walk->range.first) > 0;
        return VX_OK;
    }
    if (item->head.kind == VALUE_ELSEWHERE) {
        page_head head;
        const bool wanted = walk->record && !walk->keys_only;
        vx_err err = read_overflow(self->pages, item, wanted ? &self->overflow : NULL, &head);
        if (!err)
            err = claim(self, head.number, head.run);
        if (err) {
            uint8_t next[VX_STORE_MAX_KEY + 1] = {0};
            memcpy(next, item->key.data, item->key.size);
            return lose(self, err, item->key, (vx_bytes){next, item->key.size + 1});
        }
    }
    return walk->record ? walk->record(walk->user, item->key, item->value) : VX_OK;
}

/* No entry before this one leads to a key in the walk's range. */
static size_t first_in_range(const walker *self, vx_bytes page) {
    size_t low = 0, high = self->walk->range.first.size ? entry_count(head_of(page)) : 0;
    while (low + 1 < high) {
        const size_t middle = (low + high) / 2;
        entry item = {0};
        nth_entry(page, middle, &item);
        *(vx_compare_keys(item.key, self->walk->range.first) <= 0 ? &low : &high) = middle;
    }
    return low;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static vx_err visit_page(walker *self, size_t number, unsigned level, size_t turn, vx_bytes low,
                         vx_bytes high) {
    vx_key_range range = self->walk->range;
    if (high.size && vx_compare_keys(high, range.first) <= 0)
        return VX_OK;
    self->finished = vx_compare_keys(low, range.first) > 0 && !vx_key_in_range(range, low);
    if (self->finished)
        return VX_OK;
    vx_bytes page;
    vx_err err = load_page(self, number, level, turn, low, high, &page);
    if (err)
        return lose(self, err, low, high);
    size_t count = entry_count(head_of(page));
    for (size_t i = first_in_range(self, page); i < count && !self->finished; i++) {
        entry item = {0}, next = {.key = high};
        nth_entry(page, i, &item);
        if (level + 1 == self->tree.depth) {
            VX_TRY(visit_entry(self, &item));
            continue;
        }
        if (i + 1 < count)
            nth_entry(page, i + 1, &next);
        VX_TRY(visit_page(self, child_of(item), level + 1, i, i ? item.key : low, next.key));
    }
    return VX_OK;
}

static vx_err walk_tree(walker self) {
    if (self.tree.depth == 0)
        return VX_OK;
    self.partial = self.walk->range.first.size > 0;
    self.path = self.trail ? self.trail->path : vx_alloc(self.tree.depth, self.pages->page_size);
    vx_err err = visit_page(&self, self.tree.root, 0, 0, (vx_bytes){0}, (vx_bytes){0});
    if (!self.trail)
        free(self.path);
    vx_writer_free(&self.overflow);
    if (err || self.partial || self.records == self.tree.records)
        return err;
    err = damaged(self.pages, "page %zu leads to %zu records instead of %zu", self.tree.root,
                  self.records, self.tree.records);
    return lose(&self, err, (vx_bytes){0}, (vx_bytes){0});
}

vx_err vx_pages_walk(const vx_pages *pages, vx_tree tree, const vx_page_walk *walk) {
    return walk_tree((walker){.pages = pages, .walk = walk, .tree = tree});
}

/* A run of writes in the order of their keys. */
typedef struct write_span {
    vx_pending *const *items;
    size_t count;
    bool deletes; /* some of them */
} write_span;

/* Takes the writes before `end` off the front. An empty key is an open end. */
static write_span take_before(write_span *writes, vx_bytes end) {
    write_span taken = {.items = writes->items};
    for (; writes->count && (!end.size || vx_compare_keys(vx_pending_key(*writes->items), end) < 0);
         writes->items++, writes->count--, taken.count++)
        taken.deletes |= (*writes->items)->deletes;
    return taken;
}

/* LMDB reads the head of a long value that it replaces. */
static vx_err check_leaf_writes(const walker *self, vx_bytes page, write_span writes) {
    for (size_t i = 0; i < entry_count(head_of(page)) && writes.count; i++) {
        entry item = {0};
        nth_entry(page, i, &item);
        take_before(&writes, item.key);
        if (writes.count && item.head.kind == VALUE_ELSEWHERE &&
            vx_bytes_equal(item.key, vx_pending_key(*writes.items)))
            VX_TRY(read_overflow(self->pages, &item, NULL, &(page_head){0}));
    }
    return VX_OK;
}

static vx_err check_page_writes(walker *self, size_t number, unsigned level, vx_bytes low,
                                vx_bytes high, write_span writes);

/* The first key after those that the entry leads to. */
static vx_bytes end_of_child(vx_bytes page, size_t index, vx_bytes high) {
    entry next = {.key = high};
    if (index + 1 < entry_count(head_of(page)))
        nth_entry(page, index + 1, &next);
    return next.key;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static vx_err check_child_writes(walker *self, vx_bytes page, size_t index, unsigned level,
                                 vx_bytes low, vx_bytes high, write_span writes) {
    entry item = {0};
    nth_entry(page, index, &item);
    return check_page_writes(self, child_of(item), level + 1, index ? item.key : low,
                             end_of_child(page, index, high), writes);
}

/* A deletion may merge a page with those beside it, and looks at their lowest keys for that. So
 * those are checked too, with no writes, which leads to their first leaves.
 * NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static vx_err check_page_writes(walker *self, size_t number, unsigned level, vx_bytes low,
                                vx_bytes high, write_span writes) {
    vx_bytes page;
    VX_TRY(load_page(self, number, level, 0, low, high, &page));
    if (level + 1 == self->tree.depth)
        return check_leaf_writes(self, page, writes);
    size_t unchecked = 0, wanted_end = !writes.count;
    for (size_t i = 0; i < entry_count(head_of(page)) && (writes.count || i < wanted_end); i++) {
        const write_span own = take_before(&writes, end_of_child(page, i, high));
        if (own.deletes) {
            wanted_end = i + 1 + MERGED_NEIGHBOURS;
            for (size_t j = VX_MAX(unchecked, i - VX_MIN(i, MERGED_NEIGHBOURS)); j < i; j++)
                VX_TRY(check_child_writes(self, page, j, level, low, high, (write_span){0}));
        }
        if (own.count || i < wanted_end) {
            VX_TRY(check_child_writes(self, page, i, level, low, high, own));
            unchecked = i + 1;
        }
    }
    return VX_OK;
}

vx_err vx_pages_check_writes(const vx_pages *pages, vx_tree tree, const vx_pending_list *writes) {
    if (tree.depth == 0 || writes->count == 0)
        return VX_OK;
    const vx_page_walk walk = {0};
    walker self = {.pages = pages,
                   .walk = &walk,
                   .tree = tree,
                   .path = vx_alloc(tree.depth, pages->page_size)};
    vx_err err = check_page_writes(&self, tree.root, 0, (vx_bytes){0}, (vx_bytes){0},
                                   (write_span){writes->items, writes->count, false});
    free(self.path);
    return err;
}

typedef struct scan {
    vx_table table;
    vx_record_visitor *visit;
    void *user;
} scan;

static vx_err open_record(void *user, vx_bytes key, vx_bytes sealed) {
    const scan *self = user;
    vx_record record = vx_record_open(self->table, key, sealed);
    return self->visit(self->user, &record);
}

vx_err vx_pages_scan(const vx_pages *pages, vx_table table, vx_key_range range,
                     vx_record_visitor *visit, void *user) {
    scan self = {table, visit, user};
    return vx_pages_walk(pages, pages->tables[table],
                         &(vx_page_walk){.range = range, .user = &self, .record = open_record});
}

typedef struct lookup {
    vx_bytes key;
    vx_writer *value;
    bool found;
} lookup;

static vx_err copy_match(void *user, const vx_record *record) {
    lookup *self = user;
    if (record->key.size != self->key.size)
        return VX_OK;
    VX_TRY(record->damage);
    self->found = true;
    vx_write_raw(self->value, record->value.data, record->value.size);
    return VX_OK;
}

static trail *trail_into(const vx_pages *pages, vx_tree tree) {
    static _Thread_local trail own;
    if (!pages->reading || tree.depth * pages->page_size > sizeof own.path)
        return NULL;
    if (own.reading != pages->reading || own.root != tree.root)
        own.length = 0;
    own.reading = pages->reading;
    own.root = tree.root;
    return &own;
}

vx_err vx_pages_get(const vx_pages *pages, vx_table table, vx_bytes key, vx_writer *value) {
    lookup self = {.key = key, .value = value};
    value->size = 0;
    const vx_page_walk walk = {
        .range = {key, key.size}, .user = &(scan){table, copy_match, &self}, .record = open_record};
    const vx_tree tree = pages->tables[table];
    VX_TRY(walk_tree(
        (walker){.pages = pages, .walk = &walk, .tree = tree, .trail = trail_into(pages, tree)}));
    return self.found ? VX_OK
                      : vx_fail(VX_ERR_NOT_FOUND, "no such record in \"%s\"", vx_table_name(table));
}

vx_err vx_pages_check_format(const vx_pages *pages) {
    vx_writer value = {0};
    vx_err err = vx_pages_get(pages, VX_TABLE_META, VX_FORMAT_KEY, &value);
    vx_reader reader = vx_reader_of(vx_writer_bytes(&value));
    uint32_t format = vx_read_u32(&reader);
    vx_writer_free(&value);
    if (err == VX_ERR_IO || err == VX_ERR_VERSION)
        return err;
    if (reader.failure)
        return damaged(pages, "%s", "its format record cannot be read");
    return vx_context(vx_format_check(format), "%s", pages->path);
}

typedef struct listing {
    vx_pages *pages;
    size_t known;
    char unknown[64];
} listing;

static vx_err note_table(void *user, vx_bytes key, vx_bytes value) {
    listing *list = user;
    stored_tree stored = {0};
    vx_tree tree;
    if (value.size == sizeof stored)
        memcpy(&stored, value.data, sizeof stored);
    if (value.size != sizeof stored || stored.flags || !tree_of(stored, &tree))
        return damaged(list->pages, "%s", "its list of tables is overwritten");
    vx_table table = vx_table_find(key);
    if (table == VX_TABLE_COUNT) {
        char *name = vx_format("%.*s", (int)key.size, (const char *)key.data);
        vx_text_escape(list->unknown, sizeof list->unknown, name[0] ? name : "?");
        free(name);
    } else {
        list->pages->tables[table] = tree;
        list->known++;
    }
    return VX_OK;
}

vx_err vx_pages_read_directory(vx_pages *pages) {
    listing list = {.pages = pages};
    memset(pages->tables, 0, sizeof pages->tables);
    VX_TRY(walk_tree((walker){.pages = pages,
                              .walk = &(vx_page_walk){.user = &list, .record = note_table},
                              .tree = pages->directory,
                              .value_kind = VALUE_IS_TREE}));
    if (!list.unknown[0])
        return VX_OK;
    /* No release drops a table. */
    if (list.known < VX_TABLE_COUNT)
        return damaged(pages, "a table has the name \"%s\"", list.unknown);
    return vx_fail(VX_ERR_VERSION, "%s has the table \"%s\"; use a newer release", pages->path,
                   list.unknown);
}

bool vx_pages_try_directory(vx_pages *pages, size_t page) {
    page_head head;
    if (read_at(pages, page, &head, sizeof head) || head.kind != LEAF)
        return false;
    pages->directory = (vx_tree){.root = page, .records = entry_count(head), .depth = 1};
    return vx_pages_read_directory(pages) == VX_OK;
}

vx_err vx_pages_list_free(const vx_pages *pages, vx_bytes key, vx_bytes value,
                          vx_err (*visit)(void *user, size_t page, uint64_t commit), void *user) {
    size_t room = value.size / sizeof(size_t);
    if (room == 0 || number_in(value.data) >= room)
        return damaged(pages, "%s", "its list of free pages is overwritten");
    for (size_t i = number_in(value.data); i > 0; i--) {
        size_t page = number_in(value.data + i * sizeof page);
        if (page < HEADER_PAGES || page >= pages->page_count)
            return damaged(pages, "%s", "its list of free pages is overwritten");
        VX_TRY(visit(user, page, number_in(key.data)));
    }
    return VX_OK;
}

typedef struct audit {
    const vx_pages *pages;
    uint8_t *owned; /* a bit for each page */
} audit;

static vx_err own_pages(void *user, size_t first, size_t count) {
    audit *self = user;
    for (size_t page = first; page < first + count; page++) {
        if (self->owned[page / 8] >> page % 8 & 1)
            return damaged(self->pages, "page %zu has two uses", page);
        self->owned[page / 8] |= (uint8_t)(1 << page % 8);
    }
    return VX_OK;
}

static vx_err own_free_page(void *user, size_t page, uint64_t commit) {
    (void)commit;
    return own_pages(user, page, 1);
}

static vx_err own_free_pages(void *user, vx_bytes key, vx_bytes value) {
    return vx_pages_list_free(((audit *)user)->pages, key, value, own_free_page, user);
}

vx_err vx_pages_verify(const vx_pages *pages, bool whole) {
    audit self = {pages, vx_alloc(pages->page_count / 8 + 1, 1)};
    vx_page_walk walk = {.user = &self, .record = own_free_pages, .pages = own_pages};
    vx_err err = vx_pages_walk(pages, pages->free_list, &walk);
    walk.record = NULL;
    if (!err)
        err = walk_tree((walker){
            .pages = pages, .walk = &walk, .tree = pages->directory, .value_kind = VALUE_IS_TREE});
    for (vx_table table = 0; whole && table < VX_TABLE_COUNT && !err; table++)
        err = vx_pages_walk(pages, pages->tables[table], &walk);
    free(self.owned);
    return err;
}

vx_err vx_pages_salvage(const vx_pages *pages, size_t page,
                        vx_err (*record)(void *user, vx_bytes key, vx_bytes sealed), void *user) {
    uint8_t *bytes = vx_alloc(1, pages->page_size);
    vx_bytes content = {bytes, pages->page_size};
    (void)read_at(pages, page, bytes, pages->page_size); /* a part is better than nothing */
    vx_writer overflow = {0};
    vx_err err = VX_OK;
    size_t offset = head_sound(content, page, LEAF) ? head_of(content).entries_start : 0;
    for (; offset < content.size && !err; offset += 2) {
        entry item;
        page_head head;
        if (entry_at(content, offset, true, &item) && item.key.size > 0 &&
            item.key.size <= VX_STORE_MAX_KEY &&
            (item.head.kind == 0 ||
             (item.head.kind == VALUE_ELSEWHERE && !read_overflow(pages, &item, &overflow, &head))))
            err = record(user, item.key, item.value);
    }
    vx_writer_free(&overflow);
    free(bytes);
    return err;
}
