#include "world/items/item_types.h"

#include <ctype.h>

#include "core/text.h"

static void free_members(vx_item_type *type) {
    free(type->name);
    free(type->description);
    free(type->properties);
    vx_array_free(&type->tags);
    vx_array_free(&type->speeds);
}

void vx_item_types_free(vx_item_types *types) {
    VX_EACH (type, &types->all) {
        free_members(*type);
        free(*type);
    }
    vx_array_free(&types->all);
    vx_map_free(&types->by_id);
}

/* "Iron ore" for base:iron_ore. */
static char *name_from_id(const vx_id *id) {
    const char *path = vx_id_path(id), *slash = strrchr(path, '/');
    char *name = vx_copy_string(slash ? slash + 1 : path);
    for (char *gap = name; (gap = strchr(gap, '_'));)
        *gap = ' ';
    name[0] = (char)toupper((unsigned char)name[0]);
    return name;
}

void vx_item_type_reset(vx_item_type *type) {
    const vx_id id = type->id;
    const vx_rename_table *renames = type->renames;
    free_members(type);
    *type = (vx_item_type){.id = id,
                           .name = name_from_id(&id),
                           .description = vx_copy_string(""),
                           .stack_size = VX_DEFAULT_STACK,
                           .renames = renames};
    vx_id_namespace(&id, type->text_mod);
}

static void make_missing(vx_item_type *type) {
    vx_item_type_reset(type);
    type->missing = true;
    type->stack_size = VX_MAX_STACK;
}

vx_item_type *vx_item_types_reserve(vx_item_types *types, const vx_id *id) {
    id = vx_renamed(types->renames, id);
    const vx_key key = vx_key_string(id->text);
    vx_item_type *type = vx_map_get(&types->by_id, key);
    if (type || types->all.count == VX_MAX_ITEM_TYPES)
        return type;
    type = VX_NEW(vx_item_type);
    type->id = *id;
    type->renames = types->renames;
    make_missing(type);
    vx_array_push(&types->all, type);
    vx_map_put(&types->by_id, key, type);
    return type;
}

void vx_item_types_forget(vx_item_types *types) {
    VX_EACH (type, &types->all)
        make_missing(*type);
    types->revision++;
}

void vx_item_types_take(vx_item_types *types, vx_item_types *next) {
    vx_item_types_forget(types);
    VX_EACH (source, &next->all) {
        vx_item_type *type = vx_item_types_reserve(types, &(*source)->id);
        if (!type)
            continue;
        const vx_item_type old = *type;
        *type = **source;
        type->renames = types->renames;
        **source = old;
    }
}

const vx_item_type *vx_item_types_look_up(const vx_item_types *types, const char *id) {
    const vx_rename *rename = vx_rename_of(types->renames, id);
    return vx_map_get(&types->by_id, vx_key_string(rename ? rename->to.text : id));
}

const vx_item_type *vx_item_type_named(const vx_item_types *types, const char *id) {
    const vx_item_type *type = vx_item_types_look_up(types, id);
    return type && !type->missing ? type : NULL;
}

/* A bare name that only old identifiers have. NULL unless they all lead to one type. */
static const vx_item_type *by_old_path(const vx_item_types *types, const char *path) {
    const vx_item_type *found = NULL;
    for (size_t i = 0; types->renames && i < types->renames->all.count; i++) {
        const vx_id *from = &types->renames->all.items[i]->from;
        if (strcmp(vx_id_path(from), path) != 0)
            continue;
        const vx_item_type *type = vx_item_type_named(types, from->text);
        if (type && found && type != found)
            return NULL;
        found = type ? type : found;
    }
    return found;
}

vx_err vx_item_types_find(const vx_item_types *types, const char *id, const vx_item_type **type) {
    vx_id parsed;
    VX_TRY(vx_id_parse(id, "base", &parsed));
    *type = vx_item_type_named(types, parsed.text);
    if (*type)
        return VX_OK;
    vx_nearest nearest = {.word = parsed.text};
    VX_EACH (each, &types->all) {
        if ((*each)->missing)
            continue;
        vx_nearest_offer(&nearest, (*each)->id.text);
        if (strchr(id, ':') || strcmp(vx_id_path(&(*each)->id), vx_id_path(&parsed)) != 0)
            continue;
        if (*type)
            return vx_fail(VX_ERR_INVALID, "%s could be %s or %s", vx_id_path(&parsed),
                           (*type)->id.text, (*each)->id.text);
        *type = *each;
    }
    if (!*type && !strchr(id, ':'))
        *type = by_old_path(types, vx_id_path(&parsed));
    if (*type)
        return VX_OK;
    return vx_fail(VX_ERR_NOT_FOUND, "there is no item %s%s%s", parsed.text,
                   nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
}

bool vx_item_has_tag(const vx_item_type *type, const vx_id *tag) {
    VX_EACH (own, &type->tags)
        if (strcmp(own->text, tag->text) == 0)
            return true;
    return false;
}

float vx_item_speed(const vx_item_type *type, const vx_block_type *block) {
    float best = 1;
    if (!type)
        return best;
    VX_EACH (entry, &type->speeds)
        VX_EACH (tag, &block->tags)
            if (strcmp(entry->tag.text, tag->text) == 0)
                best = VX_MAX(best, entry->speed);
    return best;
}

vx_err vx_item_filter_parse(const char *text, const char *default_namespace,
                            vx_item_filter *filter) {
    text += strspn(text, " ");
    filter->is_tag = text[0] == '#';
    return vx_id_parse(text + filter->is_tag, default_namespace, &filter->id);
}

char *vx_item_filter_text(const vx_item_filter *filter, char text[VX_ITEM_FILTER_SIZE]) {
    text[0] = '#';
    vx_text_copy(text + filter->is_tag, VX_ID_SIZE, filter->id.text);
    return text;
}

bool vx_item_filter_matches(const vx_item_filter *filter, const vx_item_type *type) {
    return filter->is_tag
               ? vx_item_has_tag(type, &filter->id)
               : strcmp(vx_renamed(type->renames, &filter->id)->text, type->id.text) == 0;
}
