/* The steps and events of items, inventories and modes. */
#pragma once

#include <jansson.h>

#include "bot/steps.h"

vx_err vx_poll_hold(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_craft(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_move_item(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_drop_item(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_use_item(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_item(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_mode(vx_scripted_bot *bot, const vx_step *step, bool *done);

/* clang-format off */
#define VX_ITEM_STEP_RULES \
    {"hold", "t", "hold ITEM|SLOT", vx_poll_hold, NULL, \
     "Holds a slot from 0 to 8, or waits for the item and moves it to the hotbar if it has to. A bare `ITEM` may be of any mod."}, \
    {"craft", "t", "craft ITEM [TIMES]", vx_poll_craft, NULL, \
     "Crafts it from the grid if that holds its recipe, and otherwise from the main inventory."}, \
    {"move-item", "t", "move-item INVENTORY SLOT|ITEM INVENTORY [SLOT|any] [COUNT]", vx_poll_move_item, NULL, \
     "Moves or swaps a stack, and waits for the verdict. `INVENTORY` is `main`, `craft` or the name of a form's slots."}, \
    {"drop-item", "t", "drop-item ITEM [COUNT]", vx_poll_drop_item, NULL, \
     "Throws one, or that many, from the main inventory."}, \
    {"use-item", "T", "use-item [X Y Z SIDE]", vx_poll_use_item, NULL, \
     "Uses the held item, and waits for the verdict. `SIDE` is 0 to 5, or one of +x -x +y -y +z -z."}, \
    {"expect-item", "t", "expect-item ITEM COUNT [INVENTORY]", vx_poll_item, NULL, \
     "Waits until the inventory, by default `main`, holds exactly that many. `ITEM` may be a `#TAG`."}, \
    {"expect-mode", "t", "expect-mode MODE", vx_poll_mode, NULL, \
     "Waits until the bot is in that mode."}
/* clang-format on */

/* The members that an `inventory` event adds. */
json_t *vx_report_inventory(const vx_client *client, uint32_t handle);
