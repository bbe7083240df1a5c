#include "server/ui/name_tags.h"

static void free_style(vx_tag_style *style) {
    vx_writer_free(&style->phrase);
    free(style);
}

/* Of the actor's tag, or where that belongs. */
static size_t place_of(const vx_name_tags *tags, uint32_t world, vx_actor_id id) {
    size_t low = 0;
    for (size_t end = tags->all.count; low < end;) {
        const size_t middle = (low + end) / 2;
        const vx_name_tag *tag = &tags->all.items[middle];
        if (tag->world < world || (tag->world == world && tag->actor.id < id))
            low = middle + 1;
        else
            end = middle;
    }
    return low;
}

size_t vx_name_tags_first_in(const vx_name_tags *tags, uint32_t world) {
    return place_of(tags, world, 0);
}

static vx_name_tag *find(const vx_name_tags *tags, const vx_game *game, vx_actor_id id) {
    const size_t place = place_of(tags, game->record->number, id);
    vx_name_tag *tag = place < tags->all.count ? &tags->all.items[place] : NULL;
    return tag && tag->world == game->record->number && tag->actor.id == id ? tag : NULL;
}

static void drop(vx_name_tags *tags, vx_name_tag *tag) {
    memmove(tag, tag + 1, (size_t)(tags->all.items + --tags->all.count - tag) * sizeof *tag);
}

static void follow(vx_name_tag *tag, const vx_actor *actor) {
    tag->block = vx_pos_block(actor->motion.position);
    tag->shown = !actor->hidden;
}

/* With the tags of `mod` too, unless that is NULL. */
static void drop_unused(vx_name_tags *tags, const char *mod) {
    size_t kept = 0;
    VX_EACH (tag, &tags->all) {
        const vx_actor *actor = vx_actor_deref(tag->actor);
        if (!actor || (mod && strcmp(tag->style->mod, mod) == 0)) {
            free_style(tag->style);
            continue;
        }
        follow(tag, actor);
        tags->all.items[kept++] = *tag;
    }
    tags->all.count = kept;
}

void vx_name_tags_refresh(vx_name_tags *tags) {
    drop_unused(tags, NULL);
}

void vx_name_tags_remove_mod(vx_name_tags *tags, const char *mod) {
    drop_unused(tags, mod);
}

static bool look_alike(const vx_tag_style *a, const vx_tag_style *b) {
    return a->colour == b->colour && a->range == b->range &&
           vx_bytes_equal(vx_writer_bytes(&a->phrase), vx_writer_bytes(&b->phrase));
}

vx_err vx_name_tag_set(vx_name_tags *tags, vx_actor *actor, const vx_tag_style *style) {
    vx_name_tag *tag = find(tags, vx_game_of(actor), actor->id);
    if (!tag) {
        if (tags->all.count == VX_MAX_TAGGED_ACTORS)
            return vx_fail(VX_ERR_LIMIT, "%d actors have name tags already", VX_MAX_TAGGED_ACTORS);
        const uint32_t world = vx_game_of(actor)->record->number;
        const size_t place = place_of(tags, world, actor->id);
        vx_array_reserve(&tags->all, tags->all.count + 1);
        tag = &tags->all.items[place];
        memmove(tag + 1, tag, (tags->all.count++ - place) * sizeof *tag);
        *tag = (vx_name_tag){.world = world, .style = VX_NEW(vx_tag_style)};
    }
    if (!look_alike(tag->style, style))
        tag->revision = ++tags->revision;
    vx_writer phrase = tag->style->phrase;
    phrase.size = 0;
    vx_write_raw(&phrase, style->phrase.data, style->phrase.size);
    *tag->style = *style;
    tag->style->phrase = phrase;
    tag->actor = vx_actor_ref_of(actor);
    follow(tag, actor);
    return VX_OK;
}

void vx_name_tag_remove(vx_name_tags *tags, const vx_actor *actor) {
    vx_name_tag *tag = find(tags, vx_game_of(actor), actor->id);
    if (!tag)
        return;
    free_style(tag->style);
    drop(tags, tag);
}

void vx_name_tag_carry(vx_name_tags *tags, const vx_game *from, vx_actor *actor) {
    vx_name_tag *tag = find(tags, from, actor->id);
    if (!tag)
        return;
    vx_tag_style *style = tag->style;
    drop(tags, tag);
    VX_ASSERT(!vx_name_tag_set(tags, actor, style));
    free_style(style);
}

void vx_name_tags_free(vx_name_tags *tags) {
    VX_EACH (tag, &tags->all)
        free_style(tag->style);
    vx_array_free(&tags->all);
}
