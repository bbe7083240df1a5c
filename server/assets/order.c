#include "server/assets/order.h"

static void append(vx_writer *text, char *words) {
    vx_write_raw(text, words, strlen(words));
    free(words);
}

static vx_err fail_with(vx_writer *text) {
    vx_error_set("%.*s", (int)text->size, (const char *)text->data);
    vx_writer_free(text);
    return VX_ERR_USAGE;
}

/* Reports all missing dependencies and conflicts at once, so that one attempt shows what to
 * install. */
static vx_err check_dependencies(const vx_mod_list *mods) {
    vx_writer text = {0};
    VX_EACH (mod, mods) {
        for (size_t i = 0; i < mod->depends.count; i++)
            if (!vx_mod_list_find(mods, mod->depends.items[i]))
                append(&text, vx_format("%smod %s depends on %s, which is missing",
                                        text.size ? "; " : "", mod->name, mod->depends.items[i]));
        for (size_t i = 0; i < mod->conflicts.count; i++)
            if (vx_mod_list_find(mods, mod->conflicts.items[i]))
                append(&text, vx_format("%smod %s conflicts with %s, so one of them must go",
                                        text.size ? "; " : "", mod->name, mod->conflicts.items[i]));
    }
    return text.size ? fail_with(&text) : VX_OK;
}

/* A mod from `first` on that has to load before this one, or NULL. */
static const vx_mod *awaited(const vx_mod_list *mods, size_t first, const vx_mod *mod) {
    for (size_t i = first; i < mods->count; i++) {
        const vx_mod *other = &mods->items[i];
        if (vx_mod_names_have(&mod->depends, other->name) ||
            vx_mod_names_have(&mod->optional_depends, other->name))
            return other;
    }
    return NULL;
}

/* Every mod from `first` on waits for another, so going from each to the next ends in a cycle. */
static vx_err name_cycle(const vx_mod_list *mods, size_t first) {
    const vx_mod *start = &mods->items[first];
    for (size_t i = first; i < mods->count; i++)
        start = awaited(mods, first, start);
    vx_writer text = {0};
    append(&text, vx_format("mods depend on each other in a cycle: %s", start->name));
    const vx_mod *mod = start;
    do {
        mod = awaited(mods, first, mod);
        append(&text, vx_format(" -> %s", mod->name));
    } while (mod != start);
    return fail_with(&text);
}

vx_err vx_mod_list_sort(vx_mod_list *mods) {
    VX_TRY(check_dependencies(mods));
    vx_mod *all = mods->items;
    for (size_t place = 1; place < mods->count; place++) {
        vx_mod *next = NULL;
        for (vx_mod *mod = all + place; mod < all + mods->count; mod++)
            if ((!next || strcmp(mod->name, next->name) < 0) && !awaited(mods, place, mod))
                next = mod;
        if (!next)
            return name_cycle(mods, place);
        const vx_mod displaced = all[place];
        all[place] = *next;
        *next = displaced;
    }
    return VX_OK;
}
