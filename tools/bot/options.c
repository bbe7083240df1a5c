#include "bot/options.h"

const vx_option vx_bot_option_table[] = {
    {"server", "HOST:PORT",
     "The server to join, such as [::1]:26800; required. The default port is 26800"},
    {"name", "NAME",
     "The player's name; a swarm's are NAME-1, NAME-2 and so on (default: bot- and six digits of "
     "the key)"},
    {"invite", "CODE", "An invite, for a server with an allow list"},
    {"language", "CODE", "The language for mods' texts, such as de or pt-BR (default: none)"},
    {"user-dir", "DIR", "Holds bot.key and known_servers (default: voxel-bot in your data folder)"},
    {"script", "FILE", "Steps to perform, one a line (default -, standard input)"},
    {"events", NULL, "Print what a scripted bot sees and does as lines of JSON"},
    {"count", "N", "Run a swarm of this many bots, up to 4000 (default 1)"},
    {"scenario", "NAME", "What the swarm does: roam (default), build, explore, gather or items"},
    {"seconds", "S", "How long the swarm plays once all have joined (default 10)"},
    {"join-rate", "N", "Connections that the swarm opens each second (default 200)"},
    {"rejoin", "S",
     "A bot of the swarm joins --server again once it is disconnected, or has waited S seconds for "
     "a snapshot (default: never)"},
    {"json", NULL, "Print the swarm's report as JSON; for a script, the same as --events"},
    {"view-distance", "N", "Chunks to ask for around each bot, up to 14 (default: the server's)"},
    {"cache", NULL, "Keep chunks in the user directory, and fetch only those that changed"},
    {"content", NULL,
     "Download the server's textures, models and sounds; each bot holds its own copy"},
    {"notices", NULL, "Hear in chat who joins and leaves"},
    {"timeout", "S", "The longest wait for the server or for something expected (default 10)"},
    {"seed", "N", "Varies the bots' paths (default 1)"},
};

const size_t vx_bot_option_count = VX_COUNT(vx_bot_option_table);
