/* What the files behind config.h share. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/setting.h"

typedef struct vx_config_value {
    union {
        bool flag;
        int64_t integer;
        double real;
        int choice;
    };
    bool is_set;
    char text[VX_CONFIG_MAX_STRING + 1];
} vx_config_value;

struct vx_config {
    const vx_setting *settings;
    vx_config_value *values; /* one for each setting; never moved */
    size_t count;
    const char *const *expected_keys; /* NULL if unknown keys are refused */
    bool refuses_empty;
    const char *open_prefix; /* NULL if it takes no extras */
    vx_config_extras extras;
};

static inline const char *default_text(const vx_setting *setting) {
    return setting->initial ? setting->initial : "";
}

/* Fails with the nearest valid key. */
vx_err vx_config_find(const struct vx_config *config, const char *key, size_t *index);

bool vx_config_is_extra(const struct vx_config *config, const char *key);
vx_err vx_config_set_extra(struct vx_config *config, const char *key, const char *text,
                           const char *place);
void vx_config_add_extras(struct vx_config *config, const struct vx_config *from);
void vx_config_clear_extras(struct vx_config *config);
