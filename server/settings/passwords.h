/* Keeps the password in cluster.database out of all that is shown or handed on. */
#pragma once

#include "core/config.h"

#define VX_HIDDEN_PASSWORD "***"

/* A copy of any line, with VX_HIDDEN_PASSWORD for each password of a connection string in it. */
char *vx_passwords_hide(const char *line) VX_ALLOCATES;
/* The same in place, with a star for each byte. */
void vx_passwords_overwrite(char *line);
void vx_passwords_hide_in_config(vx_config *config);
/* Appends server.conf without those of its [cluster] section and its comments. */
void vx_passwords_hide_in_file(vx_bytes file, vx_writer *out);
/* The value of a setting of the server, as it may be stored. */
char *vx_passwords_shown_value(const vx_config *config, const char *key) VX_ALLOCATES;
