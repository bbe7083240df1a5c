/* The packets of VX_FEATURE_WORLDS, in the form of packet_table.h. */
#pragma once

enum { VX_MAX_WORLD_TEXT = 64 };

/* clang-format off */
#define VX_WORLD_PACKETS(P) \
    P(WAITING, waiting, 119, SERVER, MAIN, "Before `join`: why the login has been waiting for a second, as for the player's belongings.") \
    P(WORLD, world, 121, SERVER, MAIN, "Names the player's world, after `join` and at each move. Forget all chunks, with their fields and texts.") \
    P(WORLD_ACK, world_ack, 122, CLIENT, MAIN, "Answers each `world` but the first. Until then no `self` comes, and requests are refused.")

#define VX_FIELDS_WAITING(F) \
    F(TEXT, reason, VX_MAX_NOTICE, "A sentence for the player.")
#define VX_FIELDS_WORLD(F) \
    F(U32, move, UINT32_MAX, "0 after `join`, then one more each time.") \
    F(TEXT, name, VX_MAX_WORLD_TEXT, "Such as `main`. It may be the same as before.") \
    F(BOOL, temporary, 1, "The world is gone after its match, so its chunks are not worth storing.") \
    F(U32, snapshot, UINT32_MAX, "Drop the state messages whose snapshot has this number or a lower one.") \
    F(IVEC3, chunk, 0, "Where the player enters it, as in `self`.") \
    F(IVEC3, offset, 0, "As in `self`.") \
    F(U8, up, 5, "As in `self`.")
#define VX_FIELDS_WORLD_ACK(F) \
    F(U32, move, UINT32_MAX, "From `world`.")
/* clang-format on */
