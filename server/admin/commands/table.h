/* Every command: a row here, and a function vx_command_FUNCTION() in this folder.
 *
 * A name may have several words. The usage decides how many arguments are accepted and what errors
 * call them: [BRACKETS] are optional, and a last one that ends in ... may be repeated.
 *
 * Give a new command its natural name. A mod that has the first word keeps it, and every row is
 * also there as `server NAME`.
 *
 * X(function, needs, name, permission, usage, help, details, JSON keys). `needs` says what the
 * function takes beside the call; see the end of this file. The permission is one of
 * server/accounts/permissions.h, "anyone", or "operator" for what no player may do. The last two
 * are Markdown and only for docs/reference/commands.md, whose tables `tools/dev docs` writes from
 * these rows. GROUP(title) starts a heading there and in the help. */
#pragma once

#include "server/command/command.h"

/* clang-format off */
#define VX_COMMAND_GROUPS(GROUP, X) \
    GROUP("Running the server") \
    X(help, GAME, "help", "anyone", "[COMMAND...]", "List the commands, or describe one; server NAME is always the built-in NAME", \
      "A mod keeps its command's name when a later release adds the same one. The list then shows the built-in one as `server NAME`.", "`name`, `usage`, `help`, `permission`; a list of these for all") \
    X(status, STATUS, "status", "watch", "", "Show the server's health", \
      "It prints `name value` lines; see [below](#the-status).", "An object of the same") \
    X(players, SESSIONS, "players", "watch", "", "List the players who are online", \
      "", "A list of `name`, `world`, `position` (the feet), `grounded`, `actor`, `key`, `address`, `ping_ms`") \
    X(profile, SCRIPTS, "profile", "watch", "SECONDS [totals]", "Measure where the time of each step goes", \
      "Up to 600 s. See [metrics.md](../operating/metrics.md#why-is-it-slow).", \
      "`seconds`, `steps`, `steps_per_s`, `steps_skipped`, `steps_degraded`, `process_cpu_s`, `step_cpu_ms`, `step_ms`, `phases`, `mods`, `classes`") \
    X(save, GAME, "save", "server", "", "Save everything; returns when it is durable", \
      "That is every edited chunk, actor and player. It fails while the disk does.", "`saved`") \
    X(reload, SCRIPTS, "reload", "server", "", "Apply server.conf again, and say what needs a restart", \
      "If anything in it is wrong, nothing changes.", "`changed`, `needs_restart`, `overridden`: lists of keys") \
    X(backup, GAME, "backup", "operator", "FILE", "Write the world, the key, the settings, the mods and the levels to one verified file", \
      "Players play on meanwhile. It also works while the server is stopped. See [backup.md](../operating/backup.md).", "`file`, `bytes`, `records`, `files`, `damaged`, `unsaved`") \
    X(backups, GAME, "backups", "server.backups", "", "List the backups in the server's own folder, newest first", \
      "", "A list of `name`, `bytes`, `time`") \
    X(backups_create, GAME, "backups create", "server.backups", "", "Make a backup in the server's own folder, and delete the oldest beyond backup.keep", \
      "The folder is `backups` in the user directory, on the same disk as the world. One is made at a time.", "As `backup`") \
    X(settings, GAME, "settings", "server", "[PREFIX]", "Show the settings in force, and where each comes from", \
      "Mods' too. `source` is `default`, `server.conf`, `command line`, or `command` for `admit`. Nobody sees the database's password, and only the operator the seed and the rest of that string.", \
      "A list of `key`, `value`, `default`, `source`, `live`, `help`") \
    X(stop, SESSIONS, "stop", "operator", "[DELAY] [REASON...]", "Tell the players, save and exit, now or after a countdown such as 5m", \
      "Without a delay, or with `now`, it returns once the world is saved and free for another daemon.", "`stopped`; with a delay, as `countdown`") \
    X(restart, SESSIONS, "restart", "server", "[DELAY] [REASON...]", "Tell the players, save and start again, now or after a countdown", \
      "See [moderation.md](../operating/moderation.md#stops-and-restarts).", "As `countdown`") \
    X(countdown, SESSIONS, "countdown", "watch", "", "Show the stop or restart that is planned", \
      "", "`action` (`stop`, `restart` or null), `in_s`, `reason`") \
    X(countdown_cancel, SESSIONS, "countdown cancel", "server", "", "Call off a restart; the operator can also call off a stop", \
      "", "As `countdown`") \
    GROUP("Talking") \
    X(msg, SESSIONS, "msg", "anyone", "PLAYER TEXT...", "Say something to one player, on any server", \
      "Mutes and the limits on chat apply. The text is not logged. A spectator is found only with the permission `watch`.", \
      "`player`, `server`, `text`") \
    X(who, GAME, "who", "anyone", "[SERVER]", "List who is online, and on which server", \
      "Spectators are listed only with the permission `watch`. A lone server is called `local`.", \
      "A list of `name`, `server`, `hidden`") \
    GROUP("Moderation") \
    X(say, SESSIONS, "say", "moderate", "TEXT...", "Say something to everyone, as the server", \
      "", "`text`") \
    X(kick, SESSIONS, "kick", "moderate", "TARGET [REASON...]", "Disconnect a name, a key or an address range", \
      "See [moderation.md](../operating/moderation.md).", "`disconnected`: a list of names") \
    X(ban, SESSIONS, "ban", "moderate", "TARGET [DURATION] [REASON...]", "Ban a name, key or address range, for a time such as 7d or for ever", \
      "", "As one of `bans`, with `disconnected`") \
    X(ban_all, SESSIONS, "ban-all", "moderate", "PLAYER [DURATION] [REASON...]", "Ban a player together with their latest address, online or not", \
      "It also needs `server.addresses`. `unban PLAYER` lifts both.", "As `ban`, with `address_banned`") \
    X(unban, GAME, "unban", "moderate", "TARGET", "Lift a ban", \
      "", "`target`") \
    X(bans, GAME, "bans", "watch", "", "List the bans", \
      "", "A list of `target`, `name`, `reason`, `by`, `since`, `until`") \
    X(mute, SESSIONS, "mute", "moderate", "TARGET [DURATION] [REASON...]", "Stop a name, key or address range from chatting", \
      "", "As one of `bans`") \
    X(unmute, GAME, "unmute", "moderate", "TARGET", "Lift a mute", \
      "", "`target`") \
    X(mutes, GAME, "mutes", "watch", "", "List the mutes", \
      "", "As `bans`") \
    X(admit, GAME, "admit", "moderate", "[WHOM]", "Show or set who may join: everyone, known (who has joined before) or listed (the allow list)", \
      "It lasts through restarts, and sends nobody away.", "`admit`, `source` (`command` or `setting`), `by`, `since`") \
    X(allow, SESSIONS, "allow", "moderate", "TARGET [DURATION] [NOTE...]", "Add a name, key or address range to the allow list", \
      "The list applies while `server.allow_list` is on, or `admit` has closed the server.", "As one of `bans`") \
    X(disallow, GAME, "disallow", "moderate", "TARGET", "Remove an entry from the allow list", \
      "", "`target`") \
    X(allowed, GAME, "allowed", "watch", "", "Show the allow list", \
      "", "As `bans`") \
    X(invite, GAME, "invite", "moderate", "[DURATION] [NOTE...]", "Print a code that puts one newcomer on the allow list", \
      "It lasts 7 days by default.", "As one of `invites`, with `code`") \
    X(uninvite, GAME, "uninvite", "moderate", "ID", "Revoke an invite", \
      "", "`id`") \
    X(invites, GAME, "invites", "watch", "", "List the invites that have not been used", \
      "", "A list of `id`, `reason`, `by`, `since`, `until`") \
    X(whois, GAME, "whois", "moderate", "PLAYER", "Show anyone who has ever joined: key, names, visits, bans and notes", \
      "`addresses` is null without the permission `server.addresses`.", \
      "`name`, `key`, `names`, `role`, `online`, `first_seen`, `last_seen`, `visits`, `played_s`, `ban`, `mute`, `allowed`, `addresses`, `notes`") \
    X(seen, GAME, "seen", "moderate", "[TEXT]", "List who has ever joined, the latest first, or those with TEXT in a name", \
      "Up to 200.", "A list of `name`, `key`, `last_seen`, `online`") \
    X(warn, SESSIONS, "warn", "moderate", "PLAYER TEXT...", "Warn a player, who sees it now or at their next join", \
      "", "As one of `notes`") \
    X(note, SESSIONS, "note", "moderate", "PLAYER TEXT...", "Write a note about a player, for staff alone", \
      "", "As one of `notes`") \
    X(notes, GAME, "notes", "moderate", "PLAYER", "List a player's warnings and notes", \
      "", "A list of `id`, `kind`, `text`, `by`, `time`, `seen`") \
    X(unnote, GAME, "unnote", "moderate", "PLAYER ID", "Remove a warning or a note", \
      "", "`id`") \
    X(player_export, GAME, "player export", "server.privacy", "PLAYER", "Print all that is stored about a player, as JSON", \
      "Not in chat. See [moderation.md](../operating/moderation.md#export-and-erase).", \
      "As `whois`, with `places`, `belongings`, `mod_data`, `areas`, `audit`, `not_included`") \
    X(player_erase, SESSIONS, "player erase", "server.privacy", "PLAYER confirm", "Delete for good what is stored about a player", \
      "Bans and mutes stay. A member of a cluster refuses.", "`key`, `erased`, `kept`") \
    X(audit, GAME, "audit", "audit", "[SPAN] [WHO]", "Show what admins did, by default in the last 7d", \
      "See [moderation.md](../operating/moderation.md#the-audit-log).", "A list of `time`, `who`, `action`, `outcome`, and in a cluster `server`") \
    X(rekey, SESSIONS, "rekey", "roles", "PLAYER KEY", "Move a player, with their names, role and belongings, to a new key", \
      "See [moderation.md](../operating/moderation.md#a-lost-key).", "`player`, `key`, `previous`") \
    GROUP("Roles") \
    X(whoami, GAME, "whoami", "anyone", "", "Show your role and permissions", \
      "", "As `role of`; `player` and `role` are null for the operator") \
    X(permissions, GAME, "permissions", "watch", "", "List the permissions, with those of mods", \
      "See [roles.md](../operating/roles.md).", "A list of `permission`, `default_role`, `help`") \
    X(role_list, GAME, "role list", "watch", "", "List the roles and what they allow", \
      "", "A list of `role`, `base`, `built_in`, `permissions`, `granted`, `revoked`") \
    X(role_show, GAME, "role show", "watch", "ROLE", "Show a role and who has it", \
      "", "As one of `role list`, with `members`") \
    X(role_of, GAME, "role of", "watch", "PLAYER", "Show a player's role, online or not", \
      "", "`player`, `role`, `permissions`") \
    X(role_assign, SESSIONS, "role assign", "roles", "PLAYER ROLE [SERVER]", "Set a player's role; in a cluster on all servers, or on one", \
      "They must have joined once. For `SERVER` see [cluster-accounts.md](../operating/cluster-accounts.md#roles). This and the next five return when the change is durable.", "`player`, `role`, `previous`") \
    X(role_create, GAME, "role create", "roles", "ROLE [BASE]", "Create a role that inherits the permissions of BASE", \
      "The default base is `player`.", "As one of `role list`") \
    X(role_delete, GAME, "role delete", "roles", "ROLE", "Delete a role that nobody has", \
      "", "`role`") \
    X(role_grant, GAME, "role grant", "roles", "ROLE PERMISSION", "Give a role a permission", \
      "", "As one of `role list`") \
    X(role_revoke, GAME, "role revoke", "roles", "ROLE PERMISSION", "Take a permission from a role", \
      "", "As one of `role list`") \
    X(role_reset, GAME, "role reset", "roles", "ROLE PERMISSION", "Make a role inherit a permission's setting from its base again", \
      "", "As one of `role list`") \
    GROUP("Tokens and the web") \
    X(login, GAME, "login", "anyone", "[PLAYER]", "Print a link that logs in to the web console, once", \
      "A player gets their own. The operator gets one as an admin, or for `PLAYER`. See [control-socket.md](control-socket.md#logins).", "`url`, `until`") \
    X(login_redeem, GAME, "login redeem", "anyone", "", "Trade a login link for a session; voxel-web does this", \
      "The link's secret is the request's token.", "As `token create`") \
    X(logout, GAME, "logout", "anyone", "", "End the web session or token that sends this", \
      "", "An empty object") \
    X(token_create, GAME, "token create", "server.tokens", "NAME ROLE [DURATION]", "Print a new token for the web API", \
      "It lasts 90 days by default, and is shown only this once. See [control-socket.md](control-socket.md#tokens).", "As one of `token list`, with `token`") \
    X(token_list, GAME, "token list", "server.tokens", "", "List the tokens, sessions and unused login links", \
      "", "A list of `id`, `name`, `kind`, `role`, `by`, `since`, `until`") \
    X(token_revoke, GAME, "token revoke", "server.tokens", "NAME", "End a token by its name or id, or a player's web sessions", \
      "The tokens that it made end too.", "`revoked`") \
    X(commands, GAME, "commands", "anyone", "", "Describe every command that you may use, for programs", \
      "", "A list of `name`, `usage`, `help`, `permission`, `group`, `built_in`, `details`, `keys`") \
    X(events, GAME, "events", "anyone", "[AFTER] [KIND...]", "Show recent events, or wait for those after an id; for programs", \
      "See [control-socket.md](control-socket.md#events).", "`events`, `last`, `missed`") \
    X(samples, GAME, "samples", "watch", "[SECONDS]", "Give the last hour's step times, players and cost by mod, for graphs", \
      "There is one every 5 s. `mods` has a list of milliseconds a step for each of the 16 costliest.", "`interval_s`, `mods`, and the lists `time`, `step_ms`, `step_max_ms`, `players`") \
    X(web_announce, GAME, "web announce", "anyone", "URL", "Tell the daemon where the web console is; voxel-web does this", \
      "It works only on the web socket, without a token.", "An empty object") \
    GROUP("Items and modes") \
    X(inventory, GAME, "inventory", "watch", "PLAYER", "List what a player has, online or not", \
      "See [items.md](../modding/items.md). This and the next four act on the inventory that the player has now, or with `--world` on the one that they have there.", "A list of `inventory` (`main` or `craft`), `slot`, `item`, `count`, `wear`, `data`") \
    X(give, SESSIONS, "give", "server.items", "PLAYER ITEM [COUNT]", "Give a player items, if they all fit", \
      "This and the next three also work on a player who is offline, and return when the change is durable. A bare `ITEM` is the base game's, or else that of the only mod that has it.", "`player`, `item`, `count`") \
    X(take, SESSIONS, "take", "server.items", "PLAYER ITEM [COUNT]", "Take an item or a #tag from a player, by default all of it", \
      "It takes nothing if they have fewer.", "As `give`") \
    X(take_all, SESSIONS, "take-all", "server.items", "PLAYER", "Empty a player's inventory", \
      "", "As `give`, with a null `item`") \
    X(mode, SESSIONS, "mode", "server.items", "PLAYER [MODE]", "Show a player's mode, or set it to creative, survival or spectator", \
      "From then on `players.mode` does not apply to them.", "`player`, `mode`") \
    GROUP("Worlds") \
    X(world_list, GAME, "world list", "server.travel", "", "List the worlds", \
      "See [worlds.md](../operating/worlds.md).", "A list of `name`, `terrain`, `players`, `loaded`, `group`, `mode`, `locked`, `spawn_radius`, `temporary`, `ready`") \
    X(world_info, GAME, "world info", "inspect", "[NAME]", "Show a world, by default the one that you are in", \
      "It loads the world. Only the operator sees the seed.", "As one of `world list`, with `number`, `seed`, and `spawn` and `game` or else `error`") \
    X(world_go, GAME, "world go", "server.travel", "NAME [X Y Z]", "Go to a world: where you last stood, its spawn, or X Y Z", \
      "", "As `world send`") \
    X(world_spawn, SESSIONS, "world spawn", "server.spawn", "", "Go to the spawn of your world; so does spawn alone", \
      "In survival you must first stand still and unhurt for `players.spawn_wait_seconds`. Mods can veto it as a `travel`.", "`player`, `position`") \
    X(world_send, SESSIONS, "world send", "moderate", "PLAYER NAME [X Y Z]", "Move a player to a world, online or not", \
      "It returns when they stand there and that is durable.", "`player`, `world`, `position`, `online`") \
    X(world_create, GAME, "world create", "server.worlds", "NAME TERRAIN [SEED]", "Make a world, by default with a random seed", \
      "This and the rest of the group return when the change is durable.", "As one of `world list`") \
    X(world_copy, GAME, "world copy", "server.worlds", "NAME COPY", "Copy a world, also while it is played", \
      "Items in chests are copied too.", "As one of `world list`") \
    X(world_temporary, GAME, "world temporary", "server.worlds", "NAME TEMPLATE [X Y Z]", "Make a world that ends with this run, from a world or a MOD:LEVEL", \
      "`X Y Z` is its spawn.", "As one of `world list`") \
    X(world_set, GAME, "world set", "server.worlds", "NAME KEY VALUE...", "Change a world's group, mode, locked, spawn_radius or spawn", \
      "See [worlds.md](../operating/worlds.md#options).", "As one of `world list`") \
    X(world_rename, GAME, "world rename", "server.worlds", "NAME NEW", "Give a world another name", \
      "", "As one of `world list`") \
    X(world_reset, GAME, "world reset", "server.worlds", "NAME [TERRAIN] [SEED]", "Set a world aside and start it afresh, by default with its terrain and seed", \
      "`SEED` may be `random`.", "`name`, `set_aside` (a number)") \
    X(world_delete, GAME, "world delete", "server.worlds", "NAME", "Set a world aside, and send its players away", \
      "A temporary one is purged.", "As `world reset`") \
    X(world_deleted, GAME, "world deleted", "watch", "", "List the worlds that are set aside", \
      "", "A list of `number`, `name`, `terrain`, `since`, `damaged`") \
    X(world_restore, GAME, "world restore", "server.worlds", "NUMBER [NAME] [replace]", "Bring back a world that is set aside", \
      "With `replace`, the world that has the name is set aside in turn.", "As `world reset`") \
    X(world_purge, GAME, "world purge", "server.worlds", "NUMBER", "Delete for good a world that is set aside", \
      "", "`name`, `number`") \
    X(world_export, GAME, "world export", "operator", "NAME FILE", "Write a world to a file that any server can import", \
      "", "`name`, `file`, `records`") \
    X(world_import, GAME, "world import", "operator", "FILE NAME", "Make a world from an exported file", \
      "", "As one of `world list`") \
    GROUP("Cluster") \
    X(cluster_list, GAME, "cluster list", "watch", "", "List the servers of the cluster", \
      "See [cluster.md](../operating/cluster.md).", "A list of `name`, `up`, `players`, `places`, `draining`, `address`, `group`, `inventory_group`, `version`, `key`") \
    X(cluster_join, GAME, "cluster join", "operator", "[HOW]", "Share this server's accounts; dry-run lists the clashes, and force lets the cluster win them", \
      "A server with no clash does this by itself. See [cluster-accounts.md](../operating/cluster-accounts.md#bringing-accounts-along).", "`joined`, `clash_count`, `clashes`: a list of `role`, or of `name`, `key`, `cluster_key`") \
    X(cluster_leave, GAME, "cluster leave", "operator", "", "Complete this server's copy of the accounts, and stop sharing them", \
      "See [cluster-accounts.md](../operating/cluster-accounts.md#leaving-with-a-copy).", "`server`") \
    X(cluster_send, GAME, "cluster send", "moderate", "PLAYER SERVER [WORLD]", "Send a player to another server, or to the least full of a group", \
      "It returns when they stand there, or fails with why they stayed. See [cluster-players.md](../operating/cluster-players.md#moving-players).", "`player`, `server`, `arrived`") \
    X(cluster_go, GAME, "cluster go", "server.transfer", "SERVER [WORLD]", "Go to another server, or to the least full of a group", \
      "It returns when you set out. `WORLD` needs `server.travel`.", "As `cluster send`") \
    X(cluster_drain, GAME, "cluster drain", "operator", "[SERVER]", "Move every player to other servers, and then stop", \
      "If some cannot be moved, it fails and the server runs on. See [cluster-players.md](../operating/cluster-players.md#draining).", "As `stop`") \
    X(cluster_accept, GAME, "cluster accept", "operator", "", "Hand over belongings again after this server or the database was restored", \
      "See [cluster-upkeep.md](../operating/cluster-upkeep.md#restoring-a-backup).", "`server`, `database`: which was accepted") \
    X(cluster_forget, GAME, "cluster forget", "operator", "SERVER", "Remove a stopped server from the cluster, and free its name", \
      "", "`name`") \
    X(cluster_held, GAME, "cluster held", "moderate", "[SERVER]", "List whose belongings each server holds", \
      "Those on servers that are down come first.", "A list of `player`, `server`, `up`, `inventory_group`") \
    X(cluster_release, GAME, "cluster release", "operator", "SERVER [PLAYER]", "Free the belongings that a dead server holds", \
      "Players get what they had on joining it. See [cluster-players.md](../operating/cluster-players.md#belongings).", "`server`, `players`") \
    X(cluster_aside, GAME, "cluster aside", "operator", "[PLAYER]", "List the belongings that are set aside, newest first", \
      "", "A list of `id`, `time`, `player`, `server`, `inventory_group`, `reason`, `bytes`, `items`") \
    X(cluster_settle, GAME, "cluster settle", "operator", "NUMBER HOW", "Use or delete belongings that are set aside", \
      "`HOW` is `add`, `swap` or `drop`.", "`id`, `player`") \
    X(cluster_collect, GAME, "cluster collect", "operator", "", "Take all belongings of this inventory group out of the cluster, before leaving it", \
      "Other servers of the group then find them gone.", "`players`") \
    GROUP("Portals") \
    X(portal_create, GAME, "portal create", "edit", "X1 Y1 Z1 X2 Y2 Z2 WORLD [PLACE...]", "Make a box lead to a world: to where players last stood, to its spawn, or to X Y Z", \
      "`PLACE` is `spawn` or `X Y Z`. The air in the box starts to glow. See [worlds.md](../operating/worlds.md#portals).", "As one of `portal list`") \
    X(portal_server, GAME, "portal server", "edit", "X1 Y1 Z1 X2 Y2 Z2 SERVER [WORLD]", "Make a box lead to another server of the cluster, or to a group", \
      "See [cluster-players.md](../operating/cluster-players.md#moving-players).", "As one of `portal list`") \
    X(portal_list, GAME, "portal list", "inspect", "", "List this world's portals", \
      "Those of a mod's own class are listed only while they are loaded.", "A list of `id`, `position`, `size`, `world`, `place`, `server`") \
    X(portal_delete, GAME, "portal delete", "edit", "ACTOR", "Remove a portal and its glow", \
      "", "`id`") \
    GROUP("Protection and rollback") \
    X(area_create, GAME, "area create", "claim", "NAME X1 Y1 Z1 X2 Y2 Z2 [OWNER]", "Protect a box of blocks", \
      "See [grief.md](../operating/grief.md).", "As one of `area list`") \
    X(area_delete, GAME, "area delete", "anyone", "NAME", "Delete an area of yours", \
      "With the permission `areas`, this and the next three cover all areas.", "`area`") \
    X(area_trust, GAME, "area trust", "anyone", "NAME PLAYER", "Let a player build in an area of yours", \
      "", "As one of `area list`") \
    X(area_untrust, GAME, "area untrust", "anyone", "NAME PLAYER", "Stop a player from building in an area of yours", \
      "", "As one of `area list`") \
    X(area_list, GAME, "area list", "anyone", "", "List the areas in which you may build", \
      "", "A list of `area`, `low`, `high`, `owner`, `trusted`") \
    X(area_give, GAME, "area give", "areas", "NAME PLAYER", "Give an area a new owner", \
      "", "As one of `area list`") \
    X(area_at, GAME, "area at", "inspect", "X Y Z", "Show the area that protects a block", \
      "", "As one of `area list`; or a null `area`") \
    X(history, GAME, "history", "inspect", "X Y Z [COUNT]", "Show who changed a block and when, newest first", \
      "`COUNT` is 10 by default, and at most 1,000.", "A list of `time`, `who`, `before`, `after`") \
    X(history_box, GAME, "history box", "inspect", "X1 Y1 Z1 X2 Y2 Z2 [SPAN] [COUNT]", "Show who changed blocks in a box, and the latest changes", \
      "`SPAN` is such as `2h` or `14:00..14:30`; see [grief.md](../operating/grief.md#history).", "`total`; `authors`: a list of `who`, `count`; `changes`: as `history`, with `at`") \
    X(history_player, GAME, "history player", "inspect", "PLAYER [SPAN] [COUNT]", "Show the latest block changes of a player or mod:NAME", \
      "", "As `history box`") \
    X(rollback, GAME, "rollback", "rollback", "PLAYER SPAN [X1 Y1 Z1 X2 Y2 Z2] [dry-run]", "Roll back the block changes of a player or mod:NAME in the last SPAN, such as 2h", \
      "See [grief.md](../operating/grief.md#rolling-back).", "`rollback` (its number), `blocks`, `kept`, `failed`, `dry_run`; in a dry run also `places`") \
    X(rollback_box, GAME, "rollback-box", "rollback", "X1 Y1 Z1 X2 Y2 Z2 SPAN [dry-run]", "Roll back everyone's block changes in a box", \
      "", "As `rollback`") \
    X(rollback_all, GAME, "rollback-all", "rollback", "PLAYER SPAN [dry-run]", "Roll back in every world, loaded or not", \
      "Each world gets a rollback of its own, which is undone there.", "A list of what `rollback` gives, with `world`; or `world` and `error`") \
    X(undo_rollback, GAME, "undo-rollback", "rollback", "NUMBER [X1 Y1 Z1 X2 Y2 Z2] [dry-run]", "Undo a rollback", \
      "", "As `rollback`") \
    GROUP("Inspecting the world") \
    X(getblock, GAME, "getblock", "inspect", "X Y Z", "Print the identifier of a block", \
      "", "`position`, `id`, `orientation`") \
    X(block_data, GAME, "block-data", "inspect", "X Y Z", "Show a block's data, texts, timers and inventories", \
      "See [block-scripts.md](../modding/block-scripts.md).", "`position`, `id`, `damaged`, and the members that the block would have in a [level](../modding/levels.md#what-blocks-hold)") \
    X(light, GAME, "light", "inspect", "X Y Z", "Print the light at a block, from 0 to 15", \
      "See [blocks.md](../modding/blocks.md#light).", "`position`, `light`") \
    X(sky, GAME, "sky", "inspect", "", "Print the ambient light and the colours of the sky", \
      "See [sky.md](../modding/sky.md#commands).", "`light`, `zenith`, `horizon`, `stars`, `sun`, and `fade`: the seconds until it stops changing") \
    X(sky_set, GAME, "sky set", "game", "KEY VALUE...", "Change the sky's light, zenith, horizon, stars or sun; fade SECONDS takes its time", \
      "`sun` takes three numbers.", "As for `sky`, once the fade has ended") \
    X(sky_reset, GAME, "sky reset", "game", "[SECONDS]", "Bring back the terrain's own sky", \
      "", "As for `sky set`") \
    X(biome, GAME, "biome", "inspect", "X Y Z", "Print the biome at a block", \
      "It may be `none`.", "`position`, `biome`") \
    X(field, GAME, "field", "inspect", "X Y Z", "Print the force field at a block's centre", \
      "It is in m/s².", "`position`, `field`") \
    X(hash, GAME, "hash", "inspect", "X1 Y1 Z1 X2 Y2 Z2", "Print a hash of the blocks in a box", \
      "Both corners are included. Its 16 hexadecimal digits cover each block's identifier, orientation and place within the box, so equal boxes hash alike in any place and world. It is not cryptographic. A large box is read over many steps, and edits made meanwhile may or may not count.", "`hash`") \
    GROUP("The live map") \
    X(map_info, GAME, "map info", "anyone", "", "Show what the map offers, and which worlds are public", \
      "Without the permission `watch`, this and the next two give only the [public map](../operating/web.md#a-public-map).", \
      "`name`, `staff`, `public_worlds`, `public_radius`, `tile_cells`, `max_level`, `cut_depth`") \
    X(map_world, MAP, "map world", "anyone", "WORLD", "Show a world's spawn, and from which sides it has an outside", \
      "", "`world`, `spawn`, `outside` (by side, the nearest and the farthest coordinate that is seen)") \
    X(map_tile, MAP, "map tile", "anyone", "WORLD SIDE CUT LEVEL X Y [VERSION]", "Draw a tile of the map", \
      "`SIDE` is `x`, `-x`, `y`, `-y`, `z` or `-z`, and `CUT` a coordinate on that axis or `outside`. See [web.md](../operating/web.md#tiles).", \
      "`version`, `public`, `png` (in base64; null while `VERSION` holds)") \
    X(map_live, MAP, "map live", "anyone", "WORLD [VERSION]", "Show where a world's players are, and what has changed since VERSION", \
      "It needs the permission `watch`. The answer stays the same for `next_ms`.", \
      "`version`, `next_ms`, `regions` (the lowest corners of cubes of 128 blocks; null for everywhere), `players` (a name and a position each)") \
    GROUP("Building") \
    X(setblock, GAME, "setblock", "edit", "X Y Z ID [ORIENTATION]", "Change a block; returns when it is durable", \
      "It works even if someone stands there. Orientations are 0 to 23. While the disk fails this fails too, but the change stands and is written when the disk recovers.", "As `getblock`") \
    X(editor, GAME, "editor", "edit", "", "Show your selection, clipboard, picked actor and history", \
      "See [editor.md](../playing/editor.md).", "`selection`, `clipboard`, `picked`, `flying`, `undo`, `redo`") \
    X(select, GAME, "select", "edit", "X1 Y1 Z1 X2 Y2 Z2", "Select a box of blocks", \
      "Both corners are included.", "`low`, `high`, `size`") \
    X(deselect, GAME, "deselect", "edit", "", "Clear the selection and the picked actor", \
      "", "An empty object") \
    X(fill, GAME, "fill", "edit", "[X1 Y1 Z1 X2 Y2 Z2] ID [ORIENTATION]", "Fill a box, or the selection, with one block", \
      "It is spread over steps, and returns when it is durable.", "`changed`") \
    X(replace, GAME, "replace", "edit", "[X1 Y1 Z1 X2 Y2 Z2] OLD ID [ORIENTATION]", "Like fill, but only where the block OLD is", \
      "", "`changed`") \
    X(copy, GAME, "copy", "edit", "[X1 Y1 Z1 X2 Y2 Z2]", "Copy the blocks of a box, or of the selection", \
      "", "`size`") \
    X(paste, GAME, "paste", "edit", "X Y Z [TURNS] [AXIS]", "Paste the copied blocks, with their lowest corner at X Y Z", \
      "`TURNS` is 0 to 3 quarter turns about `AXIS`, which is `x`, `y` (the default) or `z`.", "`changed`") \
    X(undo, GAME, "undo", "edit", "", "Undo your last edit", \
      "See [editor.md](../playing/editor.md#undo).", "`command`, `blocks`, `actors`, `skipped`") \
    X(redo, GAME, "redo", "edit", "", "Redo the last undone edit", \
      "", "As `undo`") \
    X(fly, GAME, "fly", "edit", "[STATE] [PLAYER]", "Start or stop flying, also while the game is paused", \
      "`STATE` is `on` or `off`; without it flying is toggled. The operator names the player.", "`name`, `flying`") \
    X(level_save, GAME, "level save", "levels", "FILE [X1 Y1 Z1 X2 Y2 Z2]", "Write the actors, or a box's actors and blocks, to a file", \
      "The word `selection` stands for that box. See [levels.md](../modding/levels.md).", "`actors`, `blocks`, `dormant`") \
    X(level_list, GAME, "level list", "levels", "", "List the files that players can load", \
      "See [editor.md](../playing/editor.md#levels).", "A list of `name`") \
    X(level_load, GAME, "level load", "levels", "FILE [X Y Z]", "Load a level file, at its saved position or at X Y Z", \
      "", "`actors`, `blocks`, `ids`") \
    GROUP("Actors") \
    X(actors, GAME, "actors", "inspect", "[CLASS]", "List the actors, loaded or not", \
      "Players are included, and the order is by id.", \
      "A list of `id`, `class`, `position`, `loaded`, and `name` if it has one") \
    X(actors_near, GAME, "actors near", "inspect", "X Y Z RADIUS", "List the actors around a point, nearest first", \
      "`RADIUS` is in metres.", "As `actors`") \
    X(count_actors, GAME, "count", "inspect", "[CLASS]", "Print how many actors there are", \
      "It counts what `actors` would list.", "`count`") \
    X(inspect, GAME, "inspect", "inspect", "ACTOR", "Show an actor, by id or player's name, with all its properties", \
      "Its motion is shown too.", \
      "As one of `actors`, with `velocity`, `look`, `up`, `grounded`, `persistent`, `disabled`, `components`") \
    X(spawn, GAME, "spawn", "edit", "CLASS X Y Z [COMPONENT.PROPERTY=VALUE...]", "Create an actor and print its id", \
      "A vector is `X,Y,Z`. The player class cannot be spawned. The body is lifted as by `teleport`.", "`id`, `class`, `position`") \
    X(destroy, GAME, "destroy", "edit", "ACTOR", "Remove an actor permanently", \
      "It may be dormant, but not a player.", "`id`") \
    X(pick, GAME, "pick", "edit", "ACTOR", "Pick an actor, so that @ refers to it", \
      "`spawn` picks the new actor.", "`id`, `class`, `position`") \
    X(pick_near, GAME, "pick near", "edit", "X Y Z [RADIUS]", "Pick the actor nearest to a point", \
      "It looks 4 m around, or up to 16, and ignores players.", "As `pick`") \
    X(teleport, GAME, "teleport", "edit", "ACTOR X Y Z", "Move an actor to a position, or above it if that is in the ground", \
      "It arrives at rest, once the chunks around have loaded. A body inside blocks is lifted up to 32 m against the field, and the command fails if there is no room.", "`id`, `position`") \
    X(move, GAME, "move", "edit", "ACTOR DX DY DZ", "Move an actor by an offset in metres", \
      "Otherwise it is like `teleport`.", "As `teleport`") \
    X(hurt, GAME, "hurt", "edit", "ACTOR DAMAGE", "Take health from an actor", \
      "Mods may change or refuse it in the event `damage`. It cannot be undone.", "`id`, `health`") \
    X(set, GAME, "set", "edit", "ACTOR COMPONENT.PROPERTY VALUE", "Change a property", \
      "", "`id`, `component`, `property`, `value`") \
    X(attach, GAME, "attach", "edit", "ACTOR COMPONENT [PROPERTY=VALUE...]", "Give an actor a component", \
      "", "`id`, `component`") \
    X(detach, GAME, "detach", "edit", "ACTOR COMPONENT", "Remove a component from an actor", \
      "A player keeps body and controller.", "As `attach`") \
    X(enable, GAME, "enable", "edit", "ACTOR COMPONENT", "Resume updates of a disabled component", \
      "", "As `attach`") \
    X(disable, GAME, "disable", "edit", "ACTOR COMPONENT", "Stop updating a component", \
      "", "As `attach`") \
    GROUP("Animation and sound") \
    X(animation, GAME, "animation", "inspect", "ACTOR", "Show an actor's animation state, parameters and triggers", \
      "See [animation.md](../modding/animation.md#commands).", \
      "`model`, `state`, `phase`, `parameters`, `states`, `triggers`") \
    X(pose, GAME, "pose", "inspect", "ACTOR", "Show where each part of an actor's model is", \
      "", "`pivot`, `origin` and `axes` under the name of each part") \
    X(animate_play, GAME, "animate play", "edit", "ACTOR STATE [FADE]", "Start an animation state, fading over FADE seconds", \
      "", "An empty object") \
    X(animate_trigger, GAME, "animate trigger", "edit", "ACTOR TRIGGER", "Fire an animation trigger", \
      "", "An empty object") \
    X(animate_set, GAME, "animate set", "edit", "ACTOR PARAMETER NUMBER", "Change an animation parameter", \
      "It returns when that is durable.", "An empty object") \
    X(sound, GAME, "sound", "edit", "ID X Y Z [VOLUME] [PITCH] [RANGE]", "Play a sound at a place", \
      "The players in range hear it once. See [sound.md](../modding/sound.md).", "`id`, `seconds`") \
    GROUP("Pausing the game") \
    X(game_start, GAME, "game start", "game", "", "Start the game", \
      "The daemon always starts playing.", "`game`") \
    X(game_stop, GAME, "game stop", "game", "", "Stop the game; editing and saving go on", \
      "Players stay connected.", "`game`") \
    X(game_pause, GAME, "game pause", "game", "", "Freeze physics, creatures and ticks", \
      "The spawner waits too. Editing, saving and the network go on.", "`game`") \
    X(game_resume, GAME, "game resume", "game", "", "Resume a paused game", \
      "", "`game`") \
    X(pause, GAME, "pause", "game", "", "The same as game pause", \
      "", "`game`") \
    X(resume, GAME, "resume", "game", "", "The same as game resume", \
      "", "`game`") \
    GROUP("Mods") \
    X(mods, SCRIPTS, "mods", "server", "", "List the mods in load order, and why any is off", \
      "See [mods.md](../modding/mods.md#commands).", \
      "A list with `name`, `version`, `state`, `error` and more") \
    X(mod_settings, GAME, "mod-settings", "server", "[NAME]", "List the settings that mods declare, with their values", \
      "Change them in server.conf, and `reload`. See [together.md](../modding/together.md#settings).", \
      "A list with `mod`, `key`, `value`, `type`, `help`, `default`, and any of `min`, `max`, `choices`") \
    X(reload_mod, MODS, "reload-mod", "server", "NAME", "Reload a mod's code and data, or load a new mod", \
      "If it fails, the old version goes on.", "`name`, `version`") \
    X(unload_mod, MODS, "unload-mod", "server", "NAME", "Unload a mod until it is reloaded or the server restarts", \
      "Its blocks, actors and stored data are kept, and its guards end.", "`name`") \
    X(module_list, MODULES, "module list", "watch", "", "List the native modules that server.conf names", \
      "See [modules.md](../modding/modules.md).", \
      "A list of `name` and `loaded`, with `version`, `classes` and `components` if it is") \
    X(module_load, MODULES, "module load", "server", "NAME", "Load a native module, or reload it from its new build", \
      "Its dormant actors wake. If it fails, nothing changes.", "`name`, `version`, `woken`") \
    X(module_unload, MODULES, "module unload", "server", "NAME", "Unload a native module; its saved actors go dormant", \
      "It lasts until the module is loaded or the server restarts.", "`name`") \
    X(class_list, GAME, "class list", "inspect", "", "List the classes, and count their actors", \
      "Classes that only stored actors name are included.", \
      "A list with `class`, `missing`, `loaded`, `unloaded`") \
    X(class_add, GAME, "class add", "server", "CLASS", "Load a class from its file, and wake its actors", \
      "The mod's file is read as it is now.", "`class`, `woken`") \
    X(class_remove, GAME, "class remove", "server", "CLASS", "Remove a class; its saved actors go dormant", \
      "Its other actors end. It lasts until the class is added or the server restarts. See [storage.md](../internals/storage.md#actors).", \
      "`class`")
/* clang-format on */

#define VX_NO_GROUP(title)
#define VX_COMMANDS(X) VX_COMMAND_GROUPS(VX_NO_GROUP, X)

/* The parts above the game that some commands work on. No function gets more than its row names. */
typedef struct vx_command_parts {
    struct vx_editor *editor;
    struct vx_replication *replication;
    struct vx_sessions *sessions;
    struct vx_scripts *scripts;
    struct vx_modules *modules;
    struct vx_live_map *map;
} vx_command_parts;

#define VX_PARAMETERS_GAME
#define VX_ARGUMENTS_GAME(parts)
#define VX_PARAMETERS_SESSIONS , struct vx_sessions *sessions
#define VX_ARGUMENTS_SESSIONS(parts) , (parts)->sessions
#define VX_PARAMETERS_SCRIPTS , struct vx_scripts *scripts
#define VX_ARGUMENTS_SCRIPTS(parts) , (parts)->scripts
#define VX_PARAMETERS_MODULES , struct vx_modules *modules
#define VX_ARGUMENTS_MODULES(parts) , (parts)->modules
#define VX_PARAMETERS_MAP , struct vx_live_map *map
#define VX_ARGUMENTS_MAP(parts) , (parts)->map
#define VX_PARAMETERS_STATUS VX_PARAMETERS_SESSIONS VX_PARAMETERS_SCRIPTS
#define VX_ARGUMENTS_STATUS(parts) VX_ARGUMENTS_SESSIONS(parts) VX_ARGUMENTS_SCRIPTS(parts)
#define VX_PARAMETERS_MODS \
    , struct vx_replication *replication VX_PARAMETERS_SCRIPTS VX_PARAMETERS_MODULES
#define VX_ARGUMENTS_MODS(parts) \
    , (parts)->replication VX_ARGUMENTS_SCRIPTS(parts) VX_ARGUMENTS_MODULES(parts)

#define VX_COMMAND_DECLARE(function, needs, ...) \
    vx_err vx_command_##function(vx_call *call VX_PARAMETERS_##needs);
VX_COMMANDS(VX_COMMAND_DECLARE)
#undef VX_COMMAND_DECLARE

typedef struct vx_built_ins vx_built_ins;

/* Adds every row. Free the result once the commands are gone. */
vx_built_ins *vx_built_ins_add(vx_commands *commands, const vx_command_parts *parts) VX_ALLOCATES;
/* For a call of a built-in command: the editor of the call's game. */
struct vx_editor *vx_call_editor(const vx_call *call);
