#include "core/args.h"

#include <ctype.h>
#include <stdio.h>

#include "core/text.h"

enum { HELP, VERSION, HELP_COLUMN = 26 };

static const vx_option standard_options[] = {
    [HELP] = {"help", NULL, "Show this help"},
    [VERSION] = {"version", NULL, "Show the version"},
};

/* The program's options, then the standard ones, then NULL. */
static const vx_option *option_at(const vx_program *program, size_t index) {
    if (index < program->option_count)
        return &program->options[index];
    index -= program->option_count;
    return index < VX_COUNT(standard_options) ? &standard_options[index] : NULL;
}

static const vx_option *find_option(const vx_program *program, const char *name, size_t size) {
    const vx_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++)
        if (strlen(option->name) == size && strncmp(option->name, name, size) == 0)
            break;
    return option;
}

static void print_help(const vx_program *program) {
    printf("Usage: %s %s\n", program->name, program->usage ? program->usage : "[OPTIONS]");
    if (program->summary)
        printf("%s\n", program->summary);
    printf("\nOptions:\n");
    const vx_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s  %s\n", VX_MAX(HELP_COLUMN - width, 0), "", option->help);
    }
    const char *epilogue = program->epilogue;
    if (epilogue && *epilogue)
        printf("\n%s%s", epilogue, epilogue[strlen(epilogue) - 1] == '\n' ? "" : "\n");
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && word[1] != '.' && !isdigit((uint8_t)word[1]);
}

static vx_err fail_unknown(const vx_args *args, const char *word) {
    const vx_program *program = args->program;
    char *typed = vx_format("%.*s", (int)strcspn(word, "="), word);
    vx_nearest nearest = {.word = typed + strspn(typed, "-")};
    const vx_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++)
        vx_nearest_offer(&nearest, option->name);
    vx_error_set("unknown option %.64s; did you mean --%s?%s", typed, nearest.best,
                 args->positionals.count ? " If it is an argument, put -- before it." : "");
    free(typed);
    return VX_ERR_USAGE;
}

/* `next` is the word after it, or NULL; `*used_next` says whether that was its value. */
static vx_err take_option(vx_args *args, const char *word, const char *next, bool *used_next) {
    if (strcmp(word, "-h") == 0)
        word = "--help";
    const char *equals = strchr(word, '=');
    const vx_option *option =
        word[1] == '-' ? find_option(args->program, word + 2, strcspn(word + 2, "=")) : NULL;
    if (!option)
        return fail_unknown(args, word);
    if (equals && !option->value)
        return vx_fail(VX_ERR_USAGE, "--%s takes no value", option->name);
    const char *value = equals ? equals + 1 : "";
    *used_next = option->value && !equals;
    if (*used_next) {
        if (!next || strncmp(next, "--", 2) == 0)
            return vx_fail(VX_ERR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                           option->value);
        value = next;
    }
    if (option == &standard_options[HELP])
        print_help(args->program);
    if (option == &standard_options[VERSION])
        printf("%s %s\n", args->program->name, VX_VERSION);
    args->answered = option == &standard_options[HELP] || option == &standard_options[VERSION];
    vx_array_push(&args->given, (vx_given_option){option, value});
    return VX_OK;
}

static vx_err take_words(vx_args *args, int argc, char *const *argv) {
    bool options_ended = false;
    for (int i = 1; i < argc && !args->answered; i++) {
        if (!options_ended && strcmp(argv[i], "--") == 0) {
            options_ended = true;
        } else if (!options_ended && is_option(argv[i])) {
            bool used_next = false;
            VX_TRY(take_option(args, argv[i], i + 1 < argc ? argv[i + 1] : NULL, &used_next));
            i += used_next;
        } else if (args->program->takes_positionals) {
            vx_array_push(&args->positionals, argv[i]);
        } else {
            return vx_fail(VX_ERR_USAGE, "unexpected argument \"%.64s\"", argv[i]);
        }
    }
    return VX_OK;
}

vx_err vx_args_parse(const vx_program *program, int argc, char *const *argv, vx_args *args) {
    *args = (vx_args){.program = program};
    vx_err err = take_words(args, argc, argv);
    if (err)
        vx_args_free(args);
    return err;
}

void vx_args_free(vx_args *args) {
    vx_array_free(&args->given);
    vx_array_free(&args->positionals);
}

const char *vx_args_nth(const vx_args *args, const char *name, size_t index) {
    const vx_option *option = find_option(args->program, name, strlen(name));
    if (!option)
        vx_panic("%s has no option --%s", args->program->name, name);
    VX_EACH (given, &args->given)
        if (given->option == option && index-- == 0)
            return given->value;
    return NULL;
}

bool vx_args_has(const vx_args *args, const char *name) {
    return vx_args_nth(args, name, 0) != NULL;
}

const char *vx_args_string(const vx_args *args, const char *name, const char *fallback) {
    const char *value;
    for (size_t i = 0; (value = vx_args_nth(args, name, i)); i++)
        fallback = value;
    return fallback;
}

vx_err vx_args_int(const vx_args *args, const char *name, int64_t min, int64_t max,
                   int64_t *value) {
    const char *text = vx_args_string(args, name, NULL);
    bool wrong = text && vx_parse_int(text, min, max, value);
    return vx_context(wrong ? VX_ERR_USAGE : VX_OK, "--%s", name);
}

vx_err vx_args_float(const vx_args *args, const char *name, double min, double max, double *value) {
    const char *text = vx_args_string(args, name, NULL);
    bool wrong = text && vx_parse_float(text, min, max, value);
    return vx_context(wrong ? VX_ERR_USAGE : VX_OK, "--%s", name);
}

vx_err vx_args_run(const vx_program *program, int argc, char *const *argv,
                   vx_err (*run)(const vx_args *args)) {
    vx_args args;
    VX_TRY(vx_args_parse(program, argc, argv, &args));
    const vx_err err = args.answered ? VX_OK : run(&args);
    vx_args_free(&args);
    return err;
}

int vx_exit_status(const vx_program *program, vx_err err) {
    if (!err)
        return 0;
    char message[VX_ERROR_MESSAGE_SIZE * 2];
    fprintf(stderr, "%s: %s\n", program->name,
            vx_text_escape(message, sizeof message, vx_error_message()));
    return err == VX_ERR_USAGE ? 2 : 1;
}
