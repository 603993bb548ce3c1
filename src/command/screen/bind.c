#include "command/command.h"
#include "command/screen/keys.h"

#include <stdlib.h>
#include <string.h>

static void remove_string(Strings *list, size_t index)
{
    free(list->items[index]);
    list->count--;
    memmove((void *)&list->items[index], (void *)&list->items[index + 1],
            (list->count - index) * sizeof *list->items);
}

static void unbind(State *state, const char *key)
{
    for (size_t i = 0; i < state->bound_keys.count; i++) {
        if (text_equal(state->bound_keys.items[i], key)) {
            remove_string(&state->bound_keys, i);
            remove_string(&state->bound_commands, i);
            return;
        }
    }
}

/* What follows the key: one quoted word is taken apart, anything else is kept as typed. */
static char *bound_text(const char *rest)
{
    Text text = {0};
    const char *end = words_quote_opens(rest, rest) ? words_read_quoted(rest, &text) : NULL;
    if (end && end[strspn(end, " \t")] == '\0') {
        return text_take(&text);
    }
    text_free(&text);
    return mem_string(rest);
}

static bool starts_with_command(const char *text, Error *error)
{
    text += strspn(text, " \t");
    char *name = mem_substring(text, strcspn(text, " \t;"));
    const bool known = command_find(name, error) != NULL;
    free(name);
    return known;
}

static bool bind_key(Call *call, const char *key, const char *command)
{
    if (text_equal(command, "default")) {
        unbind(call_edit(call), key);
    } else if (*command) {
        if (!starts_with_command(command, call->error)) {
            return false;
        }
        State *state = call_edit(call);
        unbind(state, key);
        strings_add(&state->bound_keys, "%s", key);
        strings_add(&state->bound_commands, "%s", command);
    }
    const char *now = key_command(call->state, key);
    report_field(call->report, "key", value_text(key));
    report_field(call->report, "runs", value_text(now));
    report_line(call->report, "%s runs %s", key, now ? now : "nothing");
    return true;
}

/* Reads the key's name, quoted or not, and returns what follows it. */
static const char *read_key_name(const char *rest, Text *name)
{
    const char *end = words_quote_opens(rest, rest) ? words_read_quoted(rest, name) : NULL;
    if (!end) {
        text_free(name);
        end = rest + strcspn(rest, " \t");
        text_add_bytes(name, rest, (size_t)(end - rest));
    }
    return end + strspn(end, " \t");
}

static bool run_bind(Call *call)
{
    const char *rest = call->rest + strspn(call->rest, " \t");
    if (*rest == '\0') {
        keys_describe(call->state, call->report);
        return true;
    }
    Text name = {0};
    char *command = bound_text(read_key_name(rest, &name));
    char *key = key_parse(text_chars(&name), call->error);
    const bool ok = key && bind_key(call, key, command);
    text_free(&name);
    free(command);
    free(key);
    return ok;
}

const Command bind_command = {
    .name = "bind",
    .usage = "[KEY [COMMAND]]",
    .summary = "make a key run a command",
    .details = "KEY is one character, or a name such as Space, Enter, PgDn, F5, Ctrl-T or Alt-x. "
               "Quote several commands to bind them together. The command `default` gives the key "
               "its first meaning back. Alone, `bind` lists the keys. Put bindings in init.fsc to "
               "keep them.\n\n"
               "  bind K kfold 10 repeats=3\n"
               "  bind F5 \"model forest; importance\"",
    .most_words = ANY_NUMBER,
    .raw = true,
    .takes = TAKES_BINDING,
    .run = run_bind,
};
