#include "server/game/avatar.h"

#include <ctype.h>

static vx_key key_of_name(const char *name) {
    char folded[sizeof((vx_identity *)NULL)->name];
    size_t length = 0;
    for (; length < sizeof folded && name[length]; length++)
        folded[length] = (char)tolower((unsigned char)name[length]);
    return vx_key_bytes(folded, length);
}

static vx_key key_of_public_key(const vx_public_key *key) {
    return vx_key_bytes(key, sizeof *key);
}

static uint32_t take_slot(vx_avatars *avatars) {
    if (avatars->free_slots.count)
        return avatars->free_slots.items[--avatars->free_slots.count];
    vx_array_push(&avatars->by_slot, NULL);
    return (uint32_t)avatars->by_slot.count - 1;
}

void vx_avatars_add(vx_avatars *avatars, vx_avatar *avatar) {
    avatar->id = (vx_avatar_id){take_slot(avatars), ++avatars->created};
    avatars->by_slot.items[avatar->id.slot] = avatar;
    vx_array_push(&avatars->all, avatar);
    vx_map_put(&avatars->by_name, key_of_name(avatar->identity.name), avatar);
    vx_map_put(&avatars->by_number, vx_key_number(avatar->identity.number), avatar);
    vx_map_put(&avatars->by_key, key_of_public_key(&avatar->identity.key), avatar);
    avatars->present++;
}

static void remove_entry(vx_map *map, vx_key key, const vx_avatar *avatar) {
    if (vx_map_get(map, key) == avatar)
        vx_map_remove(map, key);
}

void vx_avatars_mark_left(vx_avatars *avatars, vx_avatar *avatar) {
    avatar->state = VX_AVATAR_LEFT;
    remove_entry(&avatars->by_name, key_of_name(avatar->identity.name), avatar);
    remove_entry(&avatars->by_number, vx_key_number(avatar->identity.number), avatar);
    remove_entry(&avatars->by_key, key_of_public_key(&avatar->identity.key), avatar);
}

/* Generations rise along the list. They are compared by age, which survives their wrapping. */
static size_t place_in_list(const vx_avatars *avatars, const vx_avatar *avatar) {
    const uint32_t age = avatars->created - avatar->id.generation;
    size_t low = 0;
    for (size_t end = avatars->all.count; low < end;) {
        const size_t middle = (low + end) / 2;
        if (avatars->created - avatars->all.items[middle]->id.generation > age)
            low = middle + 1;
        else
            end = middle;
    }
    VX_ASSERT(avatars->all.items[low] == avatar);
    return low;
}

void vx_avatar_destroy(vx_avatars *avatars, vx_avatar *avatar) {
    const size_t place = place_in_list(avatars, avatar);
    memmove(&avatars->all.items[place], &avatars->all.items[place + 1],
            (--avatars->all.count - place) * sizeof(vx_avatar *));
    avatars->by_slot.items[avatar->id.slot] = NULL;
    vx_array_push(&avatars->free_slots, avatar->id.slot);
    vx_player_free(&avatar->record);
    vx_unknown_fields_free(&avatar->unknown_fields);
    vx_mod_data_free(&avatar->mod_data);
    free(avatar->kick_reason);
    free(avatar);
}

void vx_avatars_free(vx_avatars *avatars) {
    while (avatars->all.count)
        vx_avatar_destroy(avatars, avatars->all.items[avatars->all.count - 1]);
    vx_array_free(&avatars->all);
    vx_array_free(&avatars->by_slot);
    vx_array_free(&avatars->free_slots);
    vx_map_free(&avatars->by_name);
    vx_map_free(&avatars->by_number);
    vx_map_free(&avatars->by_key);
}

vx_avatar *vx_avatar_named(const vx_avatars *avatars, const char *name) {
    return vx_map_get(&avatars->by_name, key_of_name(name));
}

vx_avatar *vx_avatar_numbered(const vx_avatars *avatars, uint32_t player_number) {
    return vx_map_get(&avatars->by_number, vx_key_number(player_number));
}

vx_avatar *vx_avatar_with_key(const vx_avatars *avatars, const vx_public_key *key) {
    return vx_map_get(&avatars->by_key, key_of_public_key(key));
}
