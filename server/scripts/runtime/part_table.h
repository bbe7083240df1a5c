/* The parts of the script API, each a `const vx_script_part vx_NAME_part` in its own file. They
 * are set up and stepped in this order, and taken down in reverse. */
#pragma once

/* clang-format off */
#define VX_SCRIPT_PART_TABLE(X) X(CONSOLE, console) \
    X(OWN_MOD, own_mod) \
    X(RANDOM, random) \
    X(TEXT, text) \
    X(ACTORS, actors) \
    X(WORLDS, worlds) \
    X(TRAVEL, travel) \
    X(TRANSFER, transfer) \
    X(TEMPORARY, temporary) \
    X(WORLD_CHANGES, world_changes) \
    X(ITEMS, items) \
    X(INVENTORIES, inventories) \
    X(ITEM_TYPES, item_types) \
    X(COMMANDS, commands) \
    X(BLOCKS, blocks) \
    X(BOXES, boxes) \
    X(SEARCH, search) \
    X(SURROUNDINGS, surroundings) \
    X(SKY, sky) \
    X(SOUNDS, sounds) \
    X(HOLDS, holds) \
    X(BUILDING, building) \
    X(SERVER_LIST, server_list) \
    X(SERVER_MESSAGES, server_messages) \
    X(SHARED_VALUES, shared_values) \
    X(ASYNC_JOBS, async_jobs) \
    X(DECORATE, decorate) \
    X(STORAGE, storage) \
    X(CLASSES, classes) \
    X(LEVEL, level) \
    X(TIMERS, timers) \
    X(BLOCK_DATA, block_data) \
    X(BLOCK_HANDLERS, block_handlers) \
    X(PLAYERS, players) \
    X(MOTION, motion) \
    X(DROPPING, dropping) \
    X(ITEM_HANDLERS, item_handlers) \
    X(RIDING, riding) \
    X(ERRANDS, errands) \
    X(HUD, hud) \
    X(UI_OPTIONS, ui_options) \
    X(PARTICLES, particles) \
    X(NAME_TAGS, name_tags) \
    X(ACTIONS, actions) \
    X(FORMS, forms) \
    X(MESSAGES, messages) \
    X(PLAYER_LOOKUP, player_lookup) \
    X(ANSWERS, answers) \
    X(PROVIDED, provided) \
    X(MODS, mods) \
    X(LISTENERS, listeners) \
    X(EMIT, emit) \
    X(REGISTRATIONS, registrations) \
    X(EVENTS, events) \
    X(REGISTRANTS, registrants)
/* clang-format on */

#define VX_SCRIPT_PART_NUMBER(NAME, name) VX_PART_##NAME,
enum { VX_SCRIPT_PART_TABLE(VX_SCRIPT_PART_NUMBER) VX_SCRIPT_PARTS };
