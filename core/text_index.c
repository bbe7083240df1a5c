#include "core/text_index.h"

enum { PAGE_ENTRIES = 256 };

typedef struct entry {
    const char *key;
    void *item;
} entry;

typedef struct vx_text_page {
    VX_ARRAY(entry) entries;
} page;

/* The slot may be just past the last page's end. */
vx_text_cursor vx_text_index_seek(const vx_text_index *index, const char *key) {
    vx_text_cursor at = {0};
    if (index->pages.count == 0)
        return at;
    for (size_t end = index->pages.count - 1; at.page < end;) {
        const size_t middle = (at.page + end) / 2;
        const page *probed = index->pages.items[middle];
        if (strcmp(probed->entries.items[probed->entries.count - 1].key, key) < 0)
            at.page = middle + 1;
        else
            end = middle;
    }
    const page *found = index->pages.items[at.page];
    for (size_t end = found->entries.count; at.slot < end;) {
        const size_t middle = (at.slot + end) / 2;
        if (strcmp(found->entries.items[middle].key, key) < 0)
            at.slot = middle + 1;
        else
            end = middle;
    }
    return at;
}

static const entry *entry_at(const vx_text_index *index, vx_text_cursor at) {
    const page *in = at.page < index->pages.count ? index->pages.items[at.page] : NULL;
    return in && at.slot < in->entries.count ? &in->entries.items[at.slot] : NULL;
}

void *vx_text_index_next(const vx_text_index *index, vx_text_cursor *cursor) {
    const entry *found = entry_at(index, *cursor);
    if (!found)
        return NULL;
    if (++cursor->slot == index->pages.items[cursor->page]->entries.count)
        *cursor = (vx_text_cursor){.page = cursor->page + 1};
    return found->item;
}

static void *item_at(const vx_text_index *index, vx_text_cursor at, const char *key) {
    const entry *found = entry_at(index, at);
    return found && strcmp(found->key, key) == 0 ? found->item : NULL;
}

void *vx_text_index_get(const vx_text_index *index, const char *key) {
    return item_at(index, vx_text_index_seek(index, key), key);
}

static page *add_page(vx_text_index *index, size_t place) {
    vx_array_push(&index->pages, NULL);
    page **pages = index->pages.items;
    memmove(pages + place + 1, pages + place, (index->pages.count - 1 - place) * sizeof(page *));
    return pages[place] = VX_NEW(page);
}

void vx_text_index_add(vx_text_index *index, const char *key, void *item) {
    const vx_text_cursor at = vx_text_index_seek(index, key);
    page *into = index->pages.count ? index->pages.items[at.page] : add_page(index, 0);
    vx_array_push(&into->entries, (entry){0});
    entry *entries = into->entries.items;
    memmove(entries + at.slot + 1, entries + at.slot,
            (into->entries.count - 1 - at.slot) * sizeof(entry));
    entries[at.slot] = (entry){key, item};
    if (into->entries.count < PAGE_ENTRIES)
        return;
    page *upper = add_page(index, at.page + 1);
    into->entries.count = upper->entries.count = PAGE_ENTRIES / 2;
    vx_array_reserve(&upper->entries, PAGE_ENTRIES / 2);
    memcpy(upper->entries.items, entries + PAGE_ENTRIES / 2, PAGE_ENTRIES / 2 * sizeof(entry));
}

static void free_page(page *old) {
    vx_array_free(&old->entries);
    free(old);
}

void *vx_text_index_remove(vx_text_index *index, const char *key) {
    const vx_text_cursor at = vx_text_index_seek(index, key);
    void *item = item_at(index, at, key);
    if (!item)
        return NULL;
    page **place = &index->pages.items[at.page], *from = *place;
    entry *entries = from->entries.items;
    const size_t left = --from->entries.count;
    memmove(entries + at.slot, entries + at.slot + 1, (left - at.slot) * sizeof(entry));
    if (left == 0) {
        free_page(from);
        memmove(place, place + 1, (--index->pages.count - at.page) * sizeof(page *));
    } else if (left * 4 <= from->entries.capacity) { /* or thinned pages would hoard memory */
        from->entries.capacity = left * 2;
        from->entries.items = vx_realloc(entries, from->entries.capacity, sizeof(entry));
    }
    return item;
}

void vx_text_index_free(vx_text_index *index) {
    VX_EACH (each, &index->pages)
        free_page(*each);
    vx_array_free(&index->pages);
}
