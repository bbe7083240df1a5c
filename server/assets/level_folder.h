/* The folder `levels` in the user directory, which holds all the files that players can name. Any
 * thread. Messages are for players, and so never tell where the folder is. */
#pragma once

#include "core/array.h"
#include "core/file.h"

enum {
    VX_LEVEL_NAME_SIZE = 65,
    VX_LEVEL_FOLDER_MAX_FILES = 256, /* past this, players can only replace one */
};

typedef struct vx_level_name {
    char text[VX_LEVEL_NAME_SIZE];
} vx_level_name;
typedef VX_ARRAY(vx_level_name) vx_level_names;

/* `name` is in any letter case, with or without ".json". The caller frees `*path`. */
vx_err vx_level_folder_path(const char *user_dir, const char *name, char **path);
vx_err vx_level_folder_read(const char *path, size_t max_size, vx_file *file);
vx_err vx_level_folder_write(const char *path, vx_bytes content);
/* Adds the names, in order. */
vx_err vx_level_folder_list(const char *user_dir, vx_level_names *names);
