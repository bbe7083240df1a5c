#include "support/test.h"

#include <stdio.h>

#include "core/random.h"
#include "server/game/avatar.h"

enum { PLAYERS = 300 };

static vx_identity identity_of(uint32_t player) {
    vx_identity identity = {.number = player + 1};
    snprintf(identity.name, sizeof identity.name, "Player%u", player);
    memcpy(&identity.key, &player, sizeof player);
    return identity;
}

static void assert_found(const vx_avatars *avatars, uint32_t player, const vx_avatar *expected) {
    const vx_identity identity = identity_of(player);
    char shouted[32];
    snprintf(shouted, sizeof shouted, "PLAYER%u", player);
    assert_ptr_equal(vx_avatar_named(avatars, shouted), expected);
    assert_ptr_equal(vx_avatar_numbered(avatars, identity.number), expected);
    assert_ptr_equal(vx_avatar_with_key(avatars, &identity.key), expected);
}

static vx_avatar *add(vx_avatars *avatars, uint32_t player) {
    vx_avatar *avatar = VX_NEW(vx_avatar);
    avatar->identity = identity_of(player);
    vx_avatars_add(avatars, avatar);
    return avatar;
}

TEST(avatars_are_found_while_they_come_and_go) {
    vx_avatars *avatars = VX_NEW(vx_avatars);
    avatars->created = UINT32_MAX - 1000; /* so that generations wrap */
    vx_avatar *present[PLAYERS] = {0};
    vx_random random = {1};
    for (int i = 0; i < 5000; i++) {
        const uint32_t player = vx_random_below(&random, PLAYERS);
        if (present[player]) {
            const vx_avatar_id id = present[player]->id;
            vx_avatars_mark_left(avatars, present[player]);
            assert_ptr_equal(vx_avatar_get(avatars, id), present[player]);
            vx_avatar_destroy(avatars, present[player]);
            assert_null(vx_avatar_get(avatars, id));
            present[player] = NULL;
        } else {
            present[player] = add(avatars, player);
            assert_ptr_equal(avatars->all.items[avatars->all.count - 1], present[player]);
        }
        const uint32_t other = vx_random_below(&random, PLAYERS);
        assert_found(avatars, player, present[player]);
        assert_found(avatars, other, present[other]);
    }
    assert_in_range(avatars->by_slot.count, avatars->all.count, PLAYERS);
    vx_avatars_free(avatars);
    free(avatars);
}

TEST(a_player_may_return_before_their_old_avatar_is_destroyed) {
    vx_avatars *avatars = VX_NEW(vx_avatars);
    vx_avatar *old = add(avatars, 7);
    vx_avatars_mark_left(avatars, old);
    vx_avatar *returned = add(avatars, 7);
    vx_avatar_destroy(avatars, old);
    assert_found(avatars, 7, returned);
    assert_null(vx_avatar_named(avatars, "Player7 and then more letters than any name can have"));
    vx_avatars_free(avatars);
    free(avatars);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(avatars_are_found_while_they_come_and_go),
        cmocka_unit_test(a_player_may_return_before_their_old_avatar_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
