/* Which form of a word a language uses for a number. The forms have Unicode's names. */
#pragma once

typedef enum vx_plural {
    VX_PLURAL_ZERO,
    VX_PLURAL_ONE,
    VX_PLURAL_TWO,
    VX_PLURAL_FEW,
    VX_PLURAL_MANY,
    VX_PLURAL_OTHER,
    VX_PLURALS
} vx_plural;

/* NULL ends it. */
extern const char *const vx_plural_names[];

typedef struct vx_plural_rule vx_plural_rule;

/* For a tag such as "pt-BR". An unknown language has the rule of English. */
const vx_plural_rule *vx_plural_rule_of(const char *language);
vx_plural vx_plural_of(const vx_plural_rule *rule, double number);
