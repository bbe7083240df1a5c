/* Every command: a row here, and a function vx_command_FUNCTION(call) in this folder.
 *
 * A name may have several words. The usage decides how many arguments are accepted and what errors
 * call them: [BRACKETS] are optional, and a last one that ends in ... may be repeated. */
#pragma once

#include "server/commands/call.h"

/* clang-format off */
#define VX_COMMANDS(X) \
    X(help,     "help",     "[COMMAND...]",           "List the commands, or describe one") \
    X(status,   "status",   "",                       "Show the server's health") \
    X(players,  "players",  "",                       "List the players who are online") \
    X(getblock, "getblock", "X Y Z",                  "Print the identifier of a block") \
    X(setblock, "setblock", "X Y Z ID [ORIENTATION]", "Change a block; returns when it is durable") \
    X(light,    "light",    "X Y Z",                  "Print the light at a block, from 0 to 15") \
    X(biome,    "biome",    "X Y Z",                  "Print the biome at a block") \
    X(field,    "field",    "X Y Z",                  "Print the force field at a block's centre") \
    X(hash,     "hash",     "X1 Y1 Z1 X2 Y2 Z2",      "Print a hash of the blocks in a box") \
    X(sound,    "sound",    "ID X Y Z [VOLUME] [PITCH] [RANGE]", "Play a sound at a place") \
    X(spawn, "spawn", "CLASS X Y Z [COMPONENT.PROPERTY=VALUE...]", "Make an actor and print its id") \
    X(destroy, "destroy", "ACTOR", "Remove an actor for good") \
    X(actors, "actors", "[CLASS]", "List the actors, loaded or not") \
    X(actors_near, "actors near", "X Y Z RADIUS", "List the actors around a point, nearest first") \
    X(count_actors, "count", "[CLASS]", "Print how many actors there are") \
    X(inspect, "inspect", "ACTOR", "Show an actor, by id or player's name, with all its properties") \
    X(set, "set", "ACTOR COMPONENT.PROPERTY VALUE", "Change a property") \
    X(attach, "attach", "ACTOR COMPONENT [PROPERTY=VALUE...]", "Give an actor a component") \
    X(detach, "detach", "ACTOR COMPONENT", "Take a component away") \
    X(enable, "enable", "ACTOR COMPONENT", "Let a component take part in game ticks again") \
    X(disable, "disable", "ACTOR COMPONENT", "Leave a component out of game ticks") \
    X(teleport, "teleport", "ACTOR X Y Z", "Move an actor; it is lifted out of the ground") \
    X(game_start, "game start", "", "Begin play") \
    X(game_stop, "game stop", "", "End play; editing and saving go on") \
    X(game_pause, "game pause", "", "Freeze physics, creatures and ticks") \
    X(game_resume, "game resume", "", "Release a paused game") \
    X(pause, "pause", "", "The same as game pause") \
    X(resume, "resume", "", "The same as game resume") \
    X(class_list,   "class list",   "",               "List the classes, and count their actors") \
    X(class_add,    "class add",    "CLASS",          "Load a class from its file, and wake its actors") \
    X(class_remove, "class remove", "CLASS",          "Remove a class; its saved actors go dormant") \
    X(level_save, "level save", "FILE [X1 Y1 Z1 X2 Y2 Z2]", "Write the actors, or a box's actors and blocks, to a file") \
    X(level_load, "level load", "FILE [X Y Z]", "Add a file's actors and blocks, where they were or at a place") \
    X(animation, "animation", "ACTOR", "Show an actor's animation state, parameters and triggers") \
    X(animate_play, "animate play", "ACTOR STATE [FADE]", "Start an animation state, fading over FADE seconds") \
    X(animate_trigger, "animate trigger", "ACTOR TRIGGER", "Fire an animation trigger") \
    X(animate_set, "animate set", "ACTOR PARAMETER NUMBER", "Change an animation parameter") \
    X(pose, "pose", "ACTOR", "Show where each part of an actor's model is") \
    X(save,     "save",     "",                       "Save everything; returns when it is durable") \
    X(stop,     "stop",     "",                       "Tell the players, save and exit")

/* The commands whose first argument is a file that the caller opens: whether it is written, and the
 * words of the command's name. */
#define VX_FILE_COMMANDS(X) \
    X(true,  "level", "save") \
    X(false, "level", "load")
/* clang-format on */

typedef vx_err vx_command_function(vx_call *call);

typedef struct vx_command {
    vx_command_function *run;
    const char *name, *usage, *help;
} vx_command;

#define VX_COMMAND_DECLARE(function, ...) vx_command_function vx_command_##function;
VX_COMMANDS(VX_COMMAND_DECLARE)
#undef VX_COMMAND_DECLARE

extern const vx_command vx_commands[];
extern const size_t vx_command_count;

/* The command that `words` begin with, in any letter case, and how many of them its name takes. */
vx_err vx_command_find(char *const *words, size_t count, const vx_command **command, size_t *used);
vx_err vx_command_check_arity(const vx_command *command, size_t arguments);

enum { VX_ARGUMENT_NAME_SIZE = 32 };
/* What the usage calls an argument. Returns `name`. */
const char *vx_command_argument_name(const vx_command *command, size_t index,
                                     char name[VX_ARGUMENT_NAME_SIZE]);
