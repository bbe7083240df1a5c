/* The server's own permissions. Each is also called server.NAME.
 *
 * A mod may have taken any name that release 0.1.0 did not, and roles store names. So write a new
 * one as "server.NAME", here and wherever it is checked: then no grant of a mod's NAME gives it.
 * People may still type NAME while no mod has that.
 *
 * X(name, the least built-in role that has it unless that is changed, help) */
#pragma once

/* clang-format off */
#define VX_PERMISSIONS(X) \
    X("server.spawn", "player", "Go to the spawn of the world that one is in") \
    X("inspect", "builder", "Look at any block, its history, or any actor or class") \
    X("edit", "builder", "Use the editor: fly, and change any block or actor") \
    X("levels", "builder", "Save and load level files") \
    X("claim", "builder", "Make protected areas of one's own, within limits") \
    X("server.travel", "builder", "List the worlds, and go to any") \
    X("server.transfer", "builder", "Go to any other server of the cluster") \
    X("watch", "moderator", "See the server's health, its modules and roles, and players' addresses") \
    X("game", "moderator", "Start, stop, pause and resume the game") \
    X("moderate", "moderator", "Kick, mute, ban, allow, invite, send to a world, and speak as the server") \
    X("rollback", "moderator", "Roll back a player's changes to blocks") \
    X("areas", "moderator", "Make, change and delete any protected area") \
    X("reserved", "moderator", "Join when the server is full, or has an allow list") \
    X("server.items", "moderator", "Give and take items, and set players' modes") \
    X("server.addresses", "moderator", "See the addresses that players have had, and ban them by name") \
    X("server.privacy", "admin", "Export and erase a player's data") \
    X("roles", "admin", "Change roles and who has them, and move a player to a new key") \
    X("server.worlds", "admin", "Make, copy, change, reset and delete worlds") \
    X("server.tokens", "admin", "Make, list and revoke tokens for the web API") \
    X("server.backups", "admin", "List and make backups in the server's own folder") \
    X("server.log", "admin", "Follow the server's log, which holds addresses") \
    X("audit", "admin", "Read the audit log") \
    X("server", "admin", "Save the world, reload the settings, and load and unload classes, mods and modules")
/* clang-format on */

#define VX_OWN_PERMISSION_PREFIX "server."

/* In the place of a permission: every player has the first, and none has the second. */
#define VX_ANYONE "anyone"
#define VX_OPERATOR_ONLY "operator"
