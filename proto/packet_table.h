/* Every packet, field by field. The structs, the codec, the checks and the reference page all come
 * from here. A kind's number and the order of its fields never change; new fields go at the end.
 *
 * P(NAME, name, number, sender, channel, help)    F(type, name, largest value or length, help) */
#pragma once

#include "proto/block_packets.h"
#include "proto/dig_packet_table.h"
#include "proto/item_packet_table.h"
#include "proto/packets_movement.h"
#include "proto/sky_packet_table.h"
#include "proto/transfer_packet_table.h"
#include "proto/ui_packet_table.h"
#include "proto/world_packet_table.h"

/* clang-format off */
#define VX_PACKETS(P) \
    P(LOGIN, login, 1, CLIENT, MAIN, "The first packet after the handshake. The answer is `join` or `goodbye`.") \
    P(INPUT, input, 2, CLIENT, STATE, "The player's input for one step. Repeat unconfirmed ones, oldest first.") \
    P(INPUTS, inputs, 18, CLIENT, STATE, "The player's inputs for up to 32 consecutive steps. From revision 3.") \
    P(ACK, ack, 3, CLIENT, STATE, "The newest snapshot of which every entry was understood.") \
    P(PLACE, place, 4, CLIENT, MAIN, "Asks to place a block.") \
    P(REMOVE, remove, 5, CLIENT, MAIN, "Asks to remove a block.") \
    P(SAY, say, 6, CLIENT, MAIN, "Says something to everyone.") \
    P(HIT, hit, 7, CLIENT, MAIN, "Asks to hit an actor. The answer is a `verdict`.") \
    P(USE, use, 8, CLIENT, MAIN, "Asks to use an actor. The answer is a `verdict`.") \
    P(FETCH, fetch, 9, CLIENT, MAIN, "Asks for files that `content` has listed. They come as `piece`s, in the order asked.") \
    P(HELD_TYPES, held_types, 10, CLIENT, MAIN, "Optional, just before `login`: the block types kept from an earlier visit. See `type_table`.") \
    P(INVITE, invite, 11, CLIENT, MAIN, "Optional, just before `login`: a code that admits a new player to a server with an allow list.") \
    P(CACHE_MISS, cache_miss, 12, CLIENT, MAIN, "Answers a `cache_offer` or `cache_keep` that left chunks missing. Without any, send nothing.") \
    P(COMMAND, command, 17, CLIENT, MAIN, "Runs a server command. The answer is a `command_reply`. From revision 2.") \
    P(CLIENT_MESSAGE, client_message, 15, CLIENT, MAIN, "A custom message to the mods that listen on its channel. The answer is a `verdict`.") \
    P(GOODBYE, goodbye, 32, SERVER, MAIN, "Refuses a login or ends a session. The server then disconnects.") \
    P(JOIN, join, 33, SERVER, MAIN, "Accepts a login. Inputs are numbered from `tick` + 1.") \
    P(BLOCK_TYPE, block_type, 34, SERVER, MAIN, "Defines a block type, before any chunk that holds it.") \
    P(PHYSIQUE, physique, 35, SERVER, MAIN, "How the player's body moves. Sent after `join` and on every change.") \
    P(VIEW, view, 36, SERVER, MAIN, "The view has moved: forget every chunk further than `distance` + 1 from `centre`.") \
    P(CHUNK, chunk, 37, SERVER, MAIN, "A whole chunk. It replaces the blocks of one already held.") \
    P(UNIFORM_CHUNKS, uniform_chunks, 38, SERVER, MAIN, "Up to 64 chunks that hold one block throughout.") \
    P(BLOCK_CHANGE, block_change, 39, SERVER, MAIN, "One block of a held chunk has changed.") \
    P(FIELD, field, 40, SERVER, MAIN, "The force field in a held chunk near the player. Keep it with the chunk.") \
    P(VERDICT, verdict, 41, SERVER, MAIN, "Answers a request, after the changes that it made.") \
    P(SAVED, saved, 42, SERVER, MAIN, "Accepted edits are on the disk.") \
    P(CHAT, chat, 43, SERVER, MAIN, "A line of chat.") \
    P(COMMAND_REPLY, command_reply, 67, SERVER, MAIN, "Answers a `command` once it has finished.") \
    P(ACTOR_ENTER, actor_enter, 44, SERVER, MAIN, "Another actor has come into view.") \
    P(ACTOR_LEAVE, actor_leave, 45, SERVER, MAIN, "An actor is out of view or gone.") \
    P(PROPERTY, property, 48, SERVER, MAIN, "A property of the player or of an actor in view, when it is first seen and on change.") \
    P(MODEL, model, 53, SERVER, MAIN, "Names a model and its states, for the animation part of snapshot entries, which may come first.") \
    P(CONTENT, content, 56, SERVER, BULK, "Lists a file that the server offers, or a change to one. It may overtake `join`.") \
    P(CONTENT_LISTED, content_listed, 57, SERVER, BULK, "Ends a run of `content`: the client now knows of every file. More follow if a mod changes.") \
    P(PIECE, piece, 58, SERVER, BULK, "The next part of the oldest unanswered file of a `fetch`. The file is whole at its listed size; check its hash then.") \
    P(TYPE_TABLE, type_table, 59, SERVER, MAIN, "Follows the `block_type`s of a join, or replaces them. Only with the content feature.") \
    P(CACHE_OFFER, cache_offer, 60, SERVER, MAIN, "Offers hashes in place of a ring of chunks around the view's centre. Where a part's hash matches, take the chunks not held from the cache.") \
    P(CACHE_KEEP, cache_keep, 61, SERVER, MAIN, "The hashes in a `cache_miss` were right for these chunks: take those not held from the cache.") \
    P(HUD, hud, 64, SERVER, MAIN, "Shows, replaces or removes a text on the screen.") \
    P(SERVER_MESSAGE, server_message, 65, SERVER, MAIN, "A custom message from a mod. Skip channels that you do not know.") \
    P(LOOK, look, 62, SERVER, MAIN, "Turns the player's view. Later inputs go on from there.") \
    VX_ITEM_PACKETS(P) \
    VX_DIG_PACKETS(P) \
    VX_MOVEMENT_PACKETS(P) \
    VX_BLOCK_PACKETS(P) \
    VX_UI_PACKETS(P) \
    VX_SKY_PACKETS(P) \
    VX_WORLD_PACKETS(P) \
    VX_TRANSFER_PACKETS(P) \
    P(SELF, self, 46, SERVER, STATE, "The player's own exact state. It follows each `snapshot` in the same message.") \
    P(SNAPSHOT, snapshot, 47, SERVER, STATE, "The actors that have changed. One that is left out has no update.") \
    P(SOUND, sound, 49, SERVER, MAIN, "Play a sound. A client without audio may ignore this and the next two.") \
    P(MINOR_SOUND, minor_sound, 50, SERVER, STATE, "As `sound`, for one that may be lost, such as a footstep. It has no handle.") \
    P(SOUND_STOP, sound_stop, 51, SERVER, MAIN, "A sound with a handle has ended, or is out of range.")

#define VX_FIELDS_LOGIN(F) \
    F(U32, features, UINT32_MAX, "Feature bits. The server ignores those that it does not know.") \
    F(TEXT, name, 255, "1 to 32 of A-Z, a-z, 0-9, `_` and `-`. Letter case does not tell names apart.") \
    F(U8, view_distance, 255, "Chunks wanted around the player. 0, or more than it allows, means the server's.") \
    F(LAST_TEXT, language, VX_MAX_LANGUAGE, "Such as `de` or `pt-BR`. The packet may end before it. Anything else counts as none.")
#define VX_FIELDS_INPUT(F) \
    F(U64, step, INT64_MAX, "The tick that it is meant for.") \
    F(DIRECTION, move, 0, "Where to go, in the world's frame. Length 127 is full speed.") \
    F(DIRECTION, look, 0, "Where the player looks. Zero leaves it as it is.") \
    F(U8, buttons, 255, "Bit 0: jump.")
#define VX_FIELDS_INPUTS(F) \
    F(U64, step, INT64_MAX, "The tick that the newest is meant for.") \
    F(BLOB, runs, VX_MAX_INPUT_RUN_BYTES, "Runs of equal inputs, from that step back.")
#define VX_FIELDS_ACK(F) \
    F(U32, snapshot, UINT32_MAX, "Its number.")
#define VX_FIELDS_PLACE(F) \
    F(U32, request, UINT32_MAX, "Greater than that of any earlier request, and than 0.") \
    F(IVEC3, at, 0, "The block's coordinates.") \
    F(U32, block, UINT32_MAX, "Type + 65536 × orientation.")
#define VX_FIELDS_REMOVE(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(IVEC3, at, 0, "The block's coordinates.")
#define VX_FIELDS_SAY(F) \
    F(TEXT, text, VX_MAX_CHAT, "One line, without control characters.")
#define VX_FIELDS_COMMAND(F) \
    F(U32, number, UINT32_MAX, "Any but 0. The reply repeats it.") \
    F(TEXT, line, VX_MAX_COMMAND, "Words, as typed in chat; the slash is optional. Double quotes group words.")
#define VX_FIELDS_COMMAND_REPLY(F) \
    F(U32, number, UINT32_MAX, "The command's.") \
    F(TEXT, error, 32, "Empty on success. Otherwise a stable word, such as `refused`, `usage` or `busy`.") \
    F(BLOB, text, VX_MAX_REPLY_TEXT, "UTF-8 lines for people, or the error's message.") \
    F(BLOB, json, VX_MAX_REPLY_JSON, "What `voxelctl --json` prints. Empty if that does not fit.") \
    F(BOOL, cut, 1, "Lines of `text`, or all of `json`, were left out for their size.")
#define VX_FIELDS_HIT(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(U64, actor, INT64_MAX, "Its id.") \
    F(U64, tick, INT64_MAX, "The tick at which the player saw it. The server looks back 250 ms at most.")
#define VX_FIELDS_USE VX_FIELDS_HIT
#define VX_FIELDS_PROPERTY(F) \
    F(U64, actor, INT64_MAX, "Its id.") \
    F(TEXT, component, 95, "Such as `base:health`. If empty, forget the actor's properties: all that remain follow.") \
    F(TEXT, name, 47, "Such as `max_health`.") \
    F(BLOB, value, 8192, "A typed value.")
#define VX_FIELDS_FETCH(F) \
    F(BLOB, hashes, 1024, "1 to 32 hashes of 32 bytes, end to end. At most 32 files may be unanswered at a time.")
#define VX_FIELDS_HELD_TYPES(F) \
    F(BLOB, hash, 32, "As in `type_table`.")
#define VX_FIELDS_INVITE(F) \
    F(TEXT, code, VX_MAX_INVITE, "As the admin gave it. It is used up only if it was needed.")
#define VX_FIELDS_CONTENT(F) \
    F(U8, kind, 255, "0 texture (PNG), 1 model (JSON), 2 animation (JSON), 3 sound (WAV), 4 sound (Ogg Vorbis). Skip other kinds.") \
    F(TEXT, id, 95, "Such as `base:stone`. It replaces an earlier file of this kind and identifier.") \
    F(U32, size, UINT32_MAX, "Bytes.") \
    F(BLOB, hash, 32, "The file's SHA-256. Empty if the file has been removed.")
#define VX_FIELDS_CONTENT_LISTED(F) \
    F(U32, revision, UINT32_MAX, "Greater each time on one connection.")
#define VX_FIELDS_PIECE(F) \
    F(BLOB, hash, 32, "Which file.") \
    F(U32, offset, UINT32_MAX, "How many of its bytes came before.") \
    F(BLOB, data, 16384, "If empty, the server cannot supply the file, and this ends its answer.")
#define VX_FIELDS_TYPE_TABLE(F) \
    F(BLOB, hash, 32, "SHA-256 of the table: each type's `description` as a blob, in the order of their numbers.") \
    F(BOOL, held, 1, "It is the table of `held_types`, so no `block_type` was sent: define the types from it.")
#define VX_FIELDS_CACHE_MISS(F) \
    F(IVEC3, centre, 0, "The ring's centre, as it was in the packet answered.") \
    F(U8, radius, VX_MAX_VIEW_DISTANCE, "As in that packet.") \
    F(BLOB, marks, 1024, "Two bits for each chunk of the ring, lowest first; trailing zeroes may be left out. 1: send it. 2: a copy is cached, but may be old.") \
    F(BLOB, hashes, VX_MAX_MISS_HASH_BYTES, "The 8-byte hash of each copy marked 2. If empty, the server offers those chunks again, in 32 parts.")
#define VX_FIELDS_CACHE_OFFER(F) \
    F(U8, radius, VX_MAX_VIEW_DISTANCE, "The ring is the chunks further than `radius` - 1 and no further than `radius`, by rising z, then y, then x. Ring 2, the least, is the whole ball.") \
    F(BLOB, hashes, 256, "8 bytes for each of n parts. Part i of a ring of c chunks starts at chunk c × i / n, rounded down.")
#define VX_FIELDS_CACHE_KEEP(F) \
    F(IVEC3, centre, 0, "As in the `cache_miss`.") \
    F(U8, radius, VX_MAX_VIEW_DISTANCE, "As in the `cache_miss`.") \
    F(BLOB, marks, 1024, "As in `cache_miss`. 2: the copy is right.")
#define VX_FIELDS_GOODBYE(F) \
    F(TEXT, cause, 32, "A stable word for programs.") \
    F(TEXT, reason, VX_MAX_NOTICE, "A sentence for the player.")
#define VX_FIELDS_JOIN(F) \
    F(U32, revision, UINT32_MAX, "The protocol's revision. It rises when the server accepts new kinds of packet.") \
    F(U32, features, UINT32_MAX, "The requested features that are in force.") \
    F(U64, actor, INT64_MAX, "The id of the player's actor.") \
    F(U64, tick, INT64_MAX, "The server's present tick.") \
    F(TEXT, name, VX_MAX_NAME, "The player's name, as first registered.") \
    F(TEXT, motd, VX_MAX_NOTICE, "The server's greeting.") \
    F(F32, reach, 0, "Metres from the eye within which the player may edit.") \
    F(DIRECTION, look, 0, "Where the player looks: on a return visit, as they left.")
#define VX_FIELDS_BLOCK_TYPE(F) \
    F(U32, number, 65535, "One already defined, or the next. 0 is air.") \
    F(BLOB, description, 8192, "Identifier, flags, shape, light, textures and sounds.")
#define VX_FIELDS_PHYSIQUE(F) \
    F(U64, after_step, INT64_MAX, "The player's steps after this one use it. It may be ahead, and cancels any sent before for this step or a later one.") \
    F(F32, width, 0, "m") \
    F(F32, height, 0, "m") \
    F(F32, walk_speed, 0, "m/s") \
    F(F32, jump_speed, 0, "m/s") \
    F(F32, step_height, 0, "m") \
    F(F32, steering, 0, "m/s² in free fall") \
    F(BOOL, floats, 1, "The body ignores fields and flies.")
#define VX_FIELDS_VIEW(F) \
    F(IVEC3, centre, 0, "The chunk that the player is in, or one within a few metres of them.") \
    F(U8, distance, VX_MAX_VIEW_DISTANCE, "Chunks this near, in a straight line between indices, are sent.")
#define VX_FIELDS_CHUNK(F) \
    F(IVEC3, at, 0, "The chunk's index.") \
    F(U64, after_step, INT64_MAX, "As in `block_change`; 0 unless it replaces a held chunk.") \
    F(BLOB, voxels, 32768, "Its blocks.")
#define VX_FIELDS_UNIFORM_CHUNKS(F) \
    F(IVEC3, first, 0, "The lowest chunk of a 4 × 4 × 4 group.") \
    F(BITS, which, 0, "Bit x + 4y + 16z stands for the chunk `first` + (x, y, z).") \
    F(U32, block, UINT32_MAX, "What they are filled with.")
#define VX_FIELDS_BLOCK_CHANGE(F) \
    F(IVEC3, at, 0, "The block's coordinates.") \
    F(U32, block, UINT32_MAX, "The new block.") \
    F(U64, after_step, INT64_MAX, "The player's steps after this one see the change.")
#define VX_FIELDS_FIELD(F) \
    F(IVEC3, at, 0, "The chunk's index.") \
    F(U64, after_step, INT64_MAX, "As in `block_change`.") \
    F(BLOB, cell, 61440, "The field.")
#define VX_FIELDS_VERDICT(F) \
    F(U32, request, UINT32_MAX, "The request's number.") \
    F(BOOL, accepted, 1, "Whether it was carried out.") \
    F(TEXT, reason, VX_MAX_NOTICE, "Why not; otherwise empty.")
#define VX_FIELDS_SAVED(F) \
    F(U32, request, UINT32_MAX, "Every accepted edit up to this request is durable.")
#define VX_FIELDS_CHAT(F) \
    F(TEXT, sender, VX_MAX_NAME, "A player's name; empty for the server itself.") \
    F(TEXT, text, VX_MAX_NOTICE, "What was said.")
#define VX_FIELDS_ACTOR_ENTER(F) \
    F(U32, handle, VX_MAX_HANDLES - 1, "Identifies the actor on this connection until it leaves.") \
    F(U64, id, INT64_MAX, "The actor's id, which no other actor of the world ever has.") \
    F(TEXT, class_id, 95, "Its class, such as `base:player`.") \
    F(TEXT, name, VX_MAX_NAME, "A player's name, or one that a mod or a level gave the actor; otherwise empty.") \
    F(F32, width, 0, "Its box, in metres.") \
    F(F32, height, 0, "Along its up side.") \
    F(U64, tick, INT64_MAX, "The tick of `state`. Ignore this handle in snapshots up to that tick.") \
    F(BLOB, state, 256, "One snapshot entry without a baseline.")
#define VX_FIELDS_ACTOR_LEAVE(F) \
    F(U32, handle, VX_MAX_HANDLES - 1, "From `actor_enter`.")
#define VX_FIELDS_MODEL(F) \
    F(U32, number, 4096, "The next, from 1; or one already named, after a mod was reloaded.") \
    F(TEXT, id, 95, "Its identifier, such as `base:walker`. Empty if its mod has dropped it.") \
    F(BLOB, states, 1024, "A string for each of up to 32 states, in the order of their numbers from 0.")
#define VX_FIELDS_LOOK(F) \
    F(VEC3, direction, 0, "Where to look, in the world's frame. It is never zero.")
#define VX_FIELDS_HUD(F) \
    F(TEXT, id, 95, "`MOD:NAME`. It replaces an earlier text of this identifier.") \
    F(TEXT, text, VX_MAX_NOTICE, "Lines, with a line feed between them. Empty removes it.") \
    F(U8, anchor, 255, "0 top left, 1 top, 2 top right, 3 centre, 4 bottom left, 5 bottom, 6 bottom right. Treat others as 1.") \
    F(U32, colour, 0xffffff, "65536 × red + 256 × green + blue.")
#define VX_FIELDS_CLIENT_MESSAGE(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(TEXT, channel, 95, "`MOD:NAME`") \
    F(BLOB, data, VX_MAX_CUSTOM_TO_SERVER, "Whatever the mod expects.")
#define VX_FIELDS_SERVER_MESSAGE(F) \
    F(TEXT, channel, 95, "`MOD:NAME`") \
    F(BLOB, data, VX_MAX_CUSTOM_TO_CLIENT, "Whatever the mod sent. A string is UTF-8.")
#define VX_FIELDS_SELF(F) \
    F(U64, step, INT64_MAX, "The last step that the player has taken; this is the state after it.") \
    F(I32, lead, 0, "Steps by which the newest input came early (0 is just in time, negative is late).") \
    F(IVEC3, chunk, 0, "The chunk that the feet are in.") \
    F(IVEC3, offset, 0, "The feet within that chunk, in 1/65536 m.") \
    F(VEC3, velocity, 0, "m/s") \
    F(U8, up, 5, "The side that is up: +x, -x, +y, -y, +z, -z.") \
    F(U8, flags, 255, "Bit 0: on the ground. Bit 1: held still, so do not predict.") \
    F(U8, warps, 255, "Counts teleports, and wraps. A change is a jump, not a misprediction.")
#define VX_FIELDS_SNAPSHOT(F) \
    F(U32, number, UINT32_MAX, "1 for a connection's first snapshot, then one more each time.") \
    F(U64, tick, INT64_MAX, "The tick that it shows.") \
    F(BLOB, entries, 4096, "One entry for each updated actor.")
#define VX_FIELDS_SOUND(F) \
    F(TEXT, id, 95, "`MOD:NAME` stands for the file `sounds/NAME.wav` or `.ogg` of the mod MOD.") \
    F(U64, actor, INT64_MAX, "The id of the actor that it follows while that is in view, or 0.") \
    F(IVEC3, chunk, 0, "The chunk in which it starts.") \
    F(IVEC3, offset, 0, "Its place within that chunk, in 1/65536 m.") \
    F(F32, volume, 0, "0 to 4; 1 is as recorded.") \
    F(F32, pitch, 0, "0.25 to 4: the speed at which to play it.") \
    F(F32, range, 0, "0 to 256 m. A spatial sound fades to nothing at this distance.") \
    F(BOOL, spatial, 1, "Otherwise it has no direction, and does not fade.") \
    F(U64, handle, INT64_MAX, "Unless it is 0, a `sound_stop` with this handle follows.") \
    F(BOOL, loop, 1, "It repeats until it is stopped.") \
    F(U32, skip_ms, UINT32_MAX, "Start this far into the recording.")
#define VX_FIELDS_MINOR_SOUND(F) VX_FIELDS_SOUND(F)
#define VX_FIELDS_SOUND_STOP(F) \
    F(U64, handle, INT64_MAX, "From `sound`.")
/* clang-format on */
