/* The server's own permissions. Mods add more while they run.
 *
 * X(name, the least built-in role that has it unless that is changed, help) */
#pragma once

/* clang-format off */
#define VX_PERMISSIONS(X) \
    X("inspect", "builder", "Look at any block, actor or class") \
    X("edit", "builder", "Use the editor: fly, and change any block or actor") \
    X("levels", "builder", "Save and load level files") \
    X("watch", "moderator", "See the server's health, its mods and roles, and players' addresses") \
    X("game", "moderator", "Start, stop, pause and resume the game") \
    X("roles", "admin", "Change roles, and who has them") \
    X("server", "admin", "Save the world, and load and unload classes, mods and modules")
/* clang-format on */

/* In the place of a permission: every player has the first, and none has the second. */
#define VX_ANYONE "anyone"
#define VX_OPERATOR_ONLY "operator"
