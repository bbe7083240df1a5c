#include "server/settings/settings.h"

#include <errno.h>
#include <sodium.h>
#include <xxhash.h>

#include "core/id.h"
#include "core/log.h"
#include "core/team.h"
#include "core/text.h"
#include "proto/item_packets.h"
#include "proto/packets.h"
#include "proto/transport.h"
#include "server/settings/cluster_settings.h"
#include "server/settings/module_names.h"
#include "server/settings/public_worlds.h"
#include "server/settings/web_address.h"
#include "world/storage/world_list.h"

static vx_err check_bind(const char *text) {
    return vx_address_parse_bind(text, 0, &(vx_address){0});
}

static vx_err check_terrain(const char *text) {
    vx_id id;
    return vx_id_parse(text, "base", &id);
}

static vx_err check_printable(const char *text) {
    return vx_text_is_printable(text) ? VX_OK
                                      : vx_fail(VX_ERR_USAGE, "it holds a control character");
}

static const char *const vector_paths[] = {"auto", "portable", "avx2", "avx512", NULL};

#define INT(low, high) .type = VX_SETTING_INT, .min = (low), .max = (high)

const vx_setting vx_server_settings[] = {
    {"server.bind", .type = VX_SETTING_STRING, .initial = VX_EVERY_ADDRESS, .check = check_bind,
     .help = "Address to listen on. * is all of IPv4 and IPv6; 0.0.0.0 is all of IPv4; 127.0.0.1 "
             "or ::1 is this machine only"},
    {"server.port", INT(0, 65535), .initial = "26800", .help = "UDP port. 0 takes a free one"},
    {"server.name", .type = VX_SETTING_STRING, .initial = "voxeld", .max = 100, .prose = true,
     .live = true, .help = "The server's name in monitors and server lists"},
    {"server.motd", .type = VX_SETTING_STRING, .initial = "Welcome to voxeld", .max = VX_MAX_NOTICE,
     .check = check_printable, .prose = true, .live = true,
     .help = "Greeting shown to players who join"},
    {"server.max_players", INT(0, 10000), .initial = "1000", .live = true,
     .help = "Most players online at once. Others are told that the server is full"},
    {"server.reserved_places", INT(0, 50), .initial = "4", .live = true,
     .help = "Extra places above max_players, for players with the permission \"reserved\""},
    {"server.allow_list", .type = VX_SETTING_BOOL, .initial = "false", .live = true,
     .help = "Whether only staff, invited players and those on the allow list may join"},
    {"server.view_distance", INT(2, VX_MAX_VIEW_DISTANCE), .initial = "8", .live = true,
     .help = "Radius of the terrain sent to each player, in chunks of 16 m"},
    {"server.threads", INT(1, 256), .initial = "4",
     .help = "Threads that generate and load terrain"},
    {"server.cores", INT(0, VX_TEAM_MAX_THREADS), .initial = "0",
     .help = "Threads that share the step and the network. 0 means one for each core, up to 16"},
    {"server.degrade", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether an overloaded server skips work on distant actors, terrain and creatures"},
    {"server.log_level", .type = VX_SETTING_CHOICE, .initial = "info",
     .choices = vx_log_level_names, .live = true, .help = "The most detailed level that is logged"},

    {"world.terrain", .type = VX_SETTING_STRING, .initial = "base:planetoids",
     .check = check_terrain,
     .help = "Terrain of a new world: base:planetoids, base:flat or one from a mod"},
    {"world.seed", .type = VX_SETTING_STRING, .initial = "", .max = 100,
     .help = "Seed of a new world: a number or any text. Empty picks one at random"},
    {"world.spawn_spots", INT(1, 10000), .initial = "1", .live = true,
     .help = "Number of places over which new players are spread. 1 starts all at the spawn"},
    {"world.max_actors", INT(1, 1000000), .initial = "65536", .live = true,
     .help = "Most actors loaded at once, not counting players. Further spawns are refused"},
    {"world.dropped_item_minutes", INT(0, 525600), .initial = "60", .live = true,
     .help = "Minutes after which a dropped item vanishes. They count only while its chunk is "
             "loaded. 0 keeps items for ever"},
    {"world.conceal", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help =
         "Whether players are sent a stand-in for buried blocks of concealed types, such as ores"},
    {"world.vector_path", .type = VX_SETTING_CHOICE, .initial = "auto", .choices = vector_paths,
     .help = "CPU instruction set used to generate terrain. All give the same blocks"},

    {"spawner.enabled", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether creatures appear near players"},
    {"spawner.max_per_player", INT(0, 1000), .initial = "12", .live = true,
     .help = "The spawner adds no creature for a player who has this many within 80 m"},
    {"spawner.max_in_world", INT(0, 20000), .initial = "2000", .live = true,
     .help = "Most spawned creatures in the world at once"},

    {"players.mode", .type = VX_SETTING_CHOICE, .initial = "creative", .choices = vx_mode_names,
     .live = true, .help = "Mode in which players join, unless they have been given their own"},
    {"players.first_world", .type = VX_SETTING_STRING, .initial = "main",
     .check = vx_world_name_check, .live = true,
     .help = "World in which new players start. While there is none of that name, it is main"},
    {"players.reach", .type = VX_SETTING_FLOAT, .initial = "8", .min = 1, .max = 24,
     .help = "Metres from the eye within which a player may edit"},
    {"players.touch_reach", .type = VX_SETTING_FLOAT, .initial = "6", .min = 1, .max = 24,
     .live = true, .help = "Metres from the eye within which a player may hit or use an actor"},
    {"players.hit_damage", .type = VX_SETTING_FLOAT, .initial = "4", .max = 1000000, .live = true,
     .help = "Damage done by a player's hit"},
    {"players.pvp", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether players may hit each other"},
    {"players.edits_per_second", INT(1, 100), .initial = "40", .live = true,
     .help = "Most edits a second by one player, in bursts of four times that. More are refused"},
    {"players.chat_per_minute", INT(1, 6000), .initial = "60", .live = true,
     .help = "Most lines of chat a minute from one player, in bursts of ten. More are refused"},
    {"players.commands_per_second", INT(1, 60), .initial = "10", .live = true,
     .help = "Most commands a second by one player, in bursts of four times that. More are queued"},
    {"players.idle_timeout_seconds", INT(0, 86400), .initial = "120", .live = true,
     .help = "Disconnects a client that sends nothing for this long. 0 turns this off"},
    {"players.reserved_names", .type = VX_SETTING_STRING, .live = true,
     .initial = "admin, administrator, console, moderator, operator, server, staff, system, voxeld",
     .help = "Names that only staff may newly take, whatever their letter case, - and _"},
    {"players.join_notices", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether chat says who joins and leaves, to the clients that ask for it"},
    {"players.spawn_wait_seconds", INT(0, 60), .initial = "5", .live = true,
     .help = "Time that a player in survival must stand still and unhurt for /spawn"},

    {"protection.spawn_radius", INT(0, 100000), .initial = "0", .live = true,
     .help = "Distance from the spawn, on each axis, within which only staff change blocks and no "
             "player is hit. 0 turns this off"},
    {"protection.areas_per_player", INT(0, 1000), .initial = "4", .live = true,
     .help = "Most areas that a player with the permission \"claim\" may own"},
    {"protection.max_area_side", INT(1, 100000), .initial = "128", .live = true,
     .help = "Longest side, in blocks, of an area made with the permission \"claim\""},

    {"network.terrain_bytes_per_second", INT(1000, 16000000), .initial = "500000", .live = true,
     .help = "Most terrain bytes a second to one player. Changed force fields get as much again"},
    {"network.content_bytes_per_second", INT(1000, 1000000), .initial = "1000000", .live = true,
     .help = "Most bytes a second of textures, models and sounds to one player"},
    {"network.snapshot_bytes", INT(256, 1200), .initial = "900", .live = true,
     .help = "Largest size of a snapshot's actor updates, in bytes. Only crowds use over 450"},
    {"network.connections_per_address", INT(1, 4000), .initial = "16", .live = true,
     .help = "Most connections from one address or IPv6 /64 at once. Loopback is not limited"},
    {"network.connects_per_second", INT(1, 10000), .initial = "4", .live = true,
     .help = "Most new connections a second from one address or IPv6 /64. Loopback is not limited"},

    {"scripts.budget_ms", INT(1, 10000), .initial = "25", .live = true,
     .help = "Time that one mod's scripts may take in one step before they are stopped"},
    {"scripts.load_budget_ms", INT(1, 60000), .initial = "2000", .live = true,
     .help = "Time that a mod's main.js may take to load"},
    {"scripts.memory_mib", INT(1, 16384), .initial = "64", .live = true,
     .help = "Memory that one mod's scripts may use. Its stored data may take as much again"},
    {"scripts.max_failures", INT(1, 100000), .initial = "10", .live = true,
     .help = "Errors after which a mod is switched off. Exceeding the time or memory limit counts "
             "as four. The count drops by one each minute"},

    {"modules.load", .type = VX_SETTING_STRING, .initial = "", .check = vx_module_names_check,
     .help = "Native modules to load at start, in this order, with commas between their names"},
    {"modules.on_demand", .type = VX_SETTING_STRING, .initial = "", .check = vx_module_names_check,
     .live = true,
     .help = "Further native modules that may be loaded with the command \"module load\""},
    {"modules.dir", .type = VX_SETTING_STRING, .initial = "modules",
     .help = "Folder of each module's NAME.so. A relative path starts at the user directory"},

    {"storage.commit_ms", INT(0, 10000), .initial = "32", .live = true,
     .help = "Shortest time between commits. An edit is durable after this plus one disk sync"},
    {"storage.max_queued_mib", INT(1, 4096), .initial = "64",
     .help = "Most unwritten data queued for a slow or full disk. Beyond it, edits are refused"},
    {"storage.history_days", INT(0, 36500), .initial = "90", .live = true,
     .help = "Days to keep the history of who changed which block. 0 keeps it for ever"},
    {"storage.audit_days", INT(0, 36500), .initial = "365", .live = true,
     .help = "Days to keep the audit log of admins' actions. 0 keeps it for ever"},
    {"storage.address_days", INT(0, 3650), .initial = "30", .live = true,
     .help = "Days to keep a player's address after its last use. 0 keeps none"},
    {"storage.max_recording_mib", INT(1, 1048576), .initial = "4096",
     .help = "Size at which a recording made with --record ends, not counting its backup"},

    {"cluster.database", .type = VX_SETTING_STRING, .initial = "", .prose = true,
     .help = "The PostgreSQL database that this server shares with others, as a libpq connection "
             "string. Empty for a lone server"},
    {"cluster.password_file", .type = VX_SETTING_STRING, .initial = "",
     .help = "File with the database's password. A relative path starts at the user directory"},
    {"cluster.name", .type = VX_SETTING_STRING, .initial = "", .check = vx_cluster_name_check,
     .help = "This server's own name in the cluster"},
    {"cluster.address", .type = VX_SETTING_STRING, .initial = "", .check = vx_cluster_address_check,
     .help = "HOST or HOST:PORT at which players reach this server. Empty means where it listens"},
    {"cluster.group", .type = VX_SETTING_STRING, .initial = "", .check = vx_cluster_name_check,
     .help = "A group of like servers. A player who is sent to it goes to the least full"},
    {"cluster.drain_to", .type = VX_SETTING_STRING, .initial = "", .live = true,
     .check = vx_cluster_name_check,
     .help = "The server or group that gets the players when this server drains, as it does on "
             "SIGTERM. Empty means its own group"},
    {"cluster.inventory_group", .type = VX_SETTING_STRING, .initial = "main",
     .check = vx_cluster_name_check,
     .help = "Servers with the same value share players' belongings. With own, they stay here"},
    {"cluster.share_chat", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help =
         "Whether chat and say cross to and from the other servers. Private messages always do"},

    {"metrics.enabled", .type = VX_SETTING_BOOL, .initial = "false", .live = true,
     .help = "Whether to serve /metrics and /healthz over HTTP"},
    {"metrics.bind", .type = VX_SETTING_STRING, .initial = "127.0.0.1", .check = check_bind,
     .live = true, .help = "Address of the metrics endpoint, which has no password"},
    {"metrics.port", INT(0, 65535), .initial = "26801", .live = true,
     .help = "TCP port of the metrics endpoint. 0 takes a free one"},

    {"web.url", .type = VX_SETTING_STRING, .initial = "", .check = vx_web_address_check,
     .live = true,
     .help = "Address with which login links begin; by default the one where voxel-web listens"},

    {"backup.keep", INT(1, 1000), .initial = "5", .live = true,
     .help = "How many of the backups that `backups create` makes are kept"},

    {"map.public_worlds", .type = VX_SETTING_STRING, .initial = "", .check = vx_public_worlds_check,
     .live = true,
     .help = "Worlds whose map voxel-web shows to anybody, from outside and without players"},
    {"map.public_radius", INT(128, 1000000), .initial = "2048", .live = true,
     .help = "How many blocks from the spawn a public map reaches"},

    {"query.enabled", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether to answer A2S status queries on the game's port"},
    {"query.list_players", .type = VX_SETTING_BOOL, .initial = "true", .live = true,
     .help = "Whether A2S answers name the players. With the allow list on, they never do"},
};

const size_t vx_server_setting_count = VX_COUNT(vx_server_settings);

vx_config *vx_server_config_create(void) {
    vx_config *config = vx_config_create(vx_server_settings, vx_server_setting_count);
    vx_config_open_sections(config, VX_MOD_SECTIONS);
    return config;
}

uint32_t vx_server_max_connections(const vx_config *config) {
    const int64_t places = *vx_config_int(config, "server.max_players") +
                           *vx_config_int(config, "server.reserved_places");
    return (uint32_t)places + VX_SPARE_CONNECTIONS;
}

uint64_t vx_seed_of(const char *text) {
    uint64_t seed;
    if (!text[0]) {
        randombytes_buf(&seed, sizeof seed);
        return seed;
    }
    char *end;
    errno = 0;
    seed = strtoull(text, &end, 10);
    return *end || errno ? XXH3_64bits(text, strlen(text)) : seed;
}

vx_settings vx_settings_bind(vx_config *config, vx_config_source source) {
    return (vx_settings){
        .config = config,
        .source = source,
        .motd = vx_config_string(config, "server.motd"),
        .max_players = vx_config_int(config, "server.max_players"),
        .view_distance = vx_config_int(config, "server.view_distance"),
        .idle_timeout_s = vx_config_int(config, "players.idle_timeout_seconds"),
        .spawn_spots = vx_config_int(config, "world.spawn_spots"),
        .conceal = vx_config_bool(config, "world.conceal"),
        .terrain_bytes_per_s = vx_config_int(config, "network.terrain_bytes_per_second"),
        .content_bytes_per_s = vx_config_int(config, "network.content_bytes_per_second"),
        .snapshot_bytes = vx_config_int(config, "network.snapshot_bytes"),
        .dropped_item_minutes = vx_config_int(config, "world.dropped_item_minutes"),
        .reach = vx_config_float(config, "players.reach"),
        .touch_reach = vx_config_float(config, "players.touch_reach"),
        .hit_damage = vx_config_float(config, "players.hit_damage"),
        .pvp = vx_config_bool(config, "players.pvp"),
        .edits_per_s = vx_config_int(config, "players.edits_per_second"),
        .chat_per_minute = vx_config_int(config, "players.chat_per_minute"),
        .commands_per_s = vx_config_int(config, "players.commands_per_second"),
        .spawner_enabled = vx_config_bool(config, "spawner.enabled"),
        .creatures_per_player = vx_config_int(config, "spawner.max_per_player"),
        .creatures_in_world = vx_config_int(config, "spawner.max_in_world"),
        .commit_ms = vx_config_int(config, "storage.commit_ms"),
        .name = vx_config_string(config, "server.name"),
        .reserved_places = vx_config_int(config, "server.reserved_places"),
        .allow_list = vx_config_bool(config, "server.allow_list"),
        .degrade = vx_config_bool(config, "server.degrade"),
        .spawn_radius = vx_config_int(config, "protection.spawn_radius"),
        .areas_per_player = vx_config_int(config, "protection.areas_per_player"),
        .max_area_side = vx_config_int(config, "protection.max_area_side"),
        .audit_days = vx_config_int(config, "storage.audit_days"),
        .address_days = vx_config_int(config, "storage.address_days"),
        .join_notices = vx_config_bool(config, "players.join_notices"),
        .query_enabled = vx_config_bool(config, "query.enabled"),
        .query_lists_players = vx_config_bool(config, "query.list_players"),
    };
}
