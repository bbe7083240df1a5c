/* voxel-world's command line. `tools/dev docs` copies it into docs/reference/voxel-world.md. */
#pragma once

/* clang-format off */
/* X(function, name, argument, its own options, help, the keys of its JSON, as Markdown).
 * An argument in [BRACKETS] is optional. */
#define VX_WORLD_COMMANDS(X) \
    X(info, "info", "[FILE]", "world", "Describe the server's worlds, or a backup", \
      "The printed names; `tables` is an object with the records in each table, and `worlds` a list with `name`, `state`, `terrain`, `seed`, `group`") \
    X(check, "check", "[FILE]", "", "Read every record of all worlds, or of a backup; exit 1 on damage", \
      "`records`, `damaged`, `problems`") \
    X(backup, "backup", "FILE", "config data-dir mods-dir", "Write the worlds, the key, the settings, the mods and the levels to one verified file", \
      "Those of `voxelctl backup`, and `settings`") \
    X(restore, "restore", "FILE", "force discard-moderation config", "Make the server from a backup; with --force, in place of another", \
      "`records`, `files`, `settings`, `moderation`, `review`, `set_aside`, `problems`") \
    X(repair, "repair", "", "data-dir mods-dir", "Salvage a damaged world, and keep the old database", \
      "`repaired`, `records`, `set_aside`, `notes`, `review`") \
    X(new_map, "new-map", "", "terrain seed force config data-dir mods-dir", "Replace all worlds with a new main, and keep names, roles, bans and the audit log", \
      "`terrain`, `seed`, `players`, `set_aside`") \
    X(restore_key, "restore-key", "FILE", "", "Take only the server's key from a backup", \
      "`key`, `set_aside`") \
    X(new_key, "new-key", "", "force", "Give the server a new key, which its clients must confirm", \
      "`key`, `set_aside`") \
    X(compact, "compact", "", "", "Give the database's free space back to the disk", \
      "`bytes_before`, `bytes_after`") \
    X(map, "map", "FILE.png", "world centre axis size depth scale explored data-dir mods-dir", "Draw a world as seen along an axis", \
      "`file`, `pixels`, `scale`, `low`, `high`, `right`, `down`, `explored_regions`, `damaged_chunks`") \
    X(export, "export", "FILE", "world", "Write one world to a file for `voxelctl world import`", \
      "`file`, `world`, `records`, `bytes`") \
    X(import, "import", "FILE LEVEL.json", "table seed split data-dir mods-dir", "Make a level from a MagicaVoxel .vox, Sponge .schem or Luanti .mts file; it needs no world", \
      "`format`, `version`, `size`, `blocks` (other than air), `by_chance`, `guessed` (a list with `source`, `block`, `count`), `left_out` (counts by kind), `levels` (a list with `file`, `origin`, `size`)") \
    X(replay, "replay", "FILE", "log until keep threads cores vector-path modules-dir", "Run a recording from voxeld --record again, and check its hashes", \
      "`release` (that recorded it), `tick` (the last step), `steps` (how many were run), `hashes` (how many were compared), `hash` (the last), `complete` (it reached an orderly stop), `seconds`")

/* X(name, value or NULL, help) */
#define VX_WORLD_OPTIONS(X) \
    X("user-dir", "DIR", "The daemon's user directory; the default is voxelctl's") \
    X("instance", "NAME", "The world of the service voxeld@NAME") \
    X("json", NULL, "Print the result as one line of JSON") \
    X("force", NULL, "restore, new-key: replace the world or the key, and set it aside; new-map: replace several worlds") \
    X("world", "NAME", "export, info, map: which world (main)") \
    X("discard-moderation", NULL, "restore: go back to the backup's bans, roles, names and audit log too") \
    X("config", "FILE", "backup, new-map: the server's settings; restore: where to write them") \
    X("terrain", "ID", "new-map: its terrain (world.terrain)") \
    X("seed", "N", "new-map: its seed (world.seed); import: draw what an .mts leaves to chance") \
    X("table", "FILE", "import: a table of names and colours that comes before the mods'; may be repeated") \
    X("split", NULL, "import: write several levels if one cannot hold the build") \
    X("centre", "X,Y,Z", "map: the block in the middle (the spawn)") \
    X("axis", "AXIS", "map: the side to look from: x, y, z, -x, -y or -z (y)") \
    X("size", "BLOCKS", "map: the width and height, up to 4096 (512)") \
    X("depth", "BLOCKS", "map: the thickness, up to 1024; 1 is a cross-section (128)") \
    X("scale", "PIXELS", "map: the side of a block, up to 32 (enough for 1024 pixels)") \
    X("explored", NULL, "map: leave out the regions that were never loaded") \
    X("data-dir", "DIR", "backup, import, map, new-map, repair: where the base game's data is") \
    X("mods-dir", "DIR", "backup, import, map, new-map, repair: where mods are") \
    X("log", NULL, "replay: print the server's log, with the recorded times and steps") \
    X("until", "STEP", "replay: stop once this step has been run") \
    X("keep", "DIR", "replay: leave the world that comes of it in a new user directory") \
    X("threads", "N", "replay: threads that generate and load terrain (2)") \
    X("cores", "N", "replay: threads that share the step and the output (1)") \
    X("vector-path", "NAME", "replay: as the setting world.vector_path (auto)") \
    X("modules-dir", "DIR", "replay: where the native modules are, if it needs any")
/* clang-format on */
