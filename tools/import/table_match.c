#include <float.h>
#include <fnmatch.h>

#include "import/table.h"

static bool glob_matches(const char *glob, const char *text) {
    return fnmatch(glob, text, FNM_NOESCAPE) == 0;
}

static bool properties_match(const vx_import_state *pattern, const vx_import_state *state) {
    char text[VX_IMPORT_MAX_NAME + 1], value[VX_IMPORT_MAX_NAME + 1], *rest;
    memcpy(text, pattern->properties, strlen(pattern->properties) + 1);
    for (char *key = strtok_r(text, ",", &rest); key; key = strtok_r(NULL, ",", &rest)) {
        char *glob = key + strcspn(key, "=");
        *glob++ = '\0';
        if (!glob_matches(glob, vx_import_property(state, key, value)))
            return false;
    }
    return true;
}

/* The rule's first pattern that matches, or NULL. One without a namespace is for any. */
static const vx_import_state *find_pattern(const vx_import_rule *rule,
                                           const vx_import_state *state) {
    const char *colon = strchr(state->name, ':'), *path = colon ? colon + 1 : state->name;
    VX_EACH (pattern, &rule->patterns)
        if (glob_matches(pattern->name, strchr(pattern->name, ':') ? state->name : path) &&
            properties_match(pattern, state))
            return pattern;
    return NULL;
}

/* From the first material that matches and has one of the rule's forms. */
static bool find_form(const vx_import_table *table, const vx_import_rule *rule,
                      const vx_import_state *state, uint16_t *type, bool *guessed) {
    VX_EACH (material, &table->materials) {
        if (!find_pattern(material, state))
            continue;
        VX_EACH (wanted, &rule->forms) {
            VX_EACH (form, &material->forms) {
                if (form->name.low != wanted->name.low || form->name.high != wanted->name.high)
                    continue;
                *type = form->type;
                *guessed = *guessed || material->guess || wanted != rule->forms.items;
                return true;
            }
        }
    }
    return false;
}

static vx_import_match match_name(const vx_import_table *table, const vx_import_state *state) {
    VX_EACH (rule, &table->names) {
        const vx_import_state *pattern = find_pattern(rule, state);
        if (!pattern)
            continue;
        uint16_t type = rule->type;
        bool guessed = rule->guess || (!strchr(pattern->name, ':') && strchr(state->name, ':'));
        if (rule->forms.count && !find_form(table, rule, state, &type, &guessed))
            continue;
        const unsigned orientation =
            type == VX_AIR ? 0
                           : vx_import_orientation(state, rule->turn, (unsigned)rule->orientation);
        return (vx_import_match){vx_block_make(type, orientation), guessed};
    }
    return (vx_import_match){vx_block_make(table->fallback, 0), true};
}

/* In Oklab, where distance follows what the eye sees. */
static vx_vec3 perceived(uint32_t colour) {
    vx_vec3 light;
    for (int i = 0; i < 3; i++) {
        const float level = (float)(colour >> (16 - 8 * i) & 0xff) / 255;
        light.v[i] = level <= 0.04045f ? level / 12.92f : powf((level + 0.055f) / 1.055f, 2.4f);
    }
    const vx_vec3 cones = vx_v3(cbrtf(vx_v3_dot(light, vx_v3(0.41222f, 0.53633f, 0.05145f))),
                                cbrtf(vx_v3_dot(light, vx_v3(0.21190f, 0.68070f, 0.10740f))),
                                cbrtf(vx_v3_dot(light, vx_v3(0.08830f, 0.28172f, 0.62998f))));
    /* With few colours to choose from, a wrong hue stands out more than a wrong shade. */
    const float hue_weight = 1.5f;
    return vx_v3(vx_v3_dot(cones, vx_v3(0.21045f, 0.79362f, -0.00407f)),
                 vx_v3_dot(cones, vx_v3(1.97800f, -2.42859f, 0.45059f)) * hue_weight,
                 vx_v3_dot(cones, vx_v3(0.02590f, 0.78277f, -0.80868f)) * hue_weight);
}

static vx_import_match match_colour(const vx_import_table *table, const vx_import_state *state) {
    const vx_vec3 wanted = perceived(state->colour);
    vx_import_match best = {vx_block_make(table->fallback, 0), true};
    float least = FLT_MAX;
    VX_EACH (entry, &table->colours) {
        if (entry->finish != state->finish)
            continue;
        const float distance = vx_v3_length(vx_v3_sub(perceived(entry->colour), wanted));
        if (distance < least) {
            least = distance;
            best = (vx_import_match){vx_block_make(entry->type, 0), entry->colour != state->colour};
        }
    }
    return best;
}

vx_import_match vx_import_table_match(const vx_import_table *table, const vx_import_state *state) {
    return state->name ? match_name(table, state) : match_colour(table, state);
}
