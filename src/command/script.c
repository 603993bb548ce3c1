#include "command/script.h"

#include "base/bundle.h"
#include "base/gzip_stream.h"
#include "base/memory.h"
#include "base/words.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCRIPT_SIZE_LIMIT = 16 << 20 };

static bool read_stream(FILE *stream, const char *path, Text *text, Error *error)
{
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;) {
        if (memchr(block, '\0', size)) {
            return FAIL(error, "%s is not a command file: it is not UTF-8 text", path);
        }
        if (text->length > SCRIPT_SIZE_LIMIT) {
            return FAIL(error, "%s passes the limit of 16 MiB for a command file", path);
        }
        text_add_bytes(text, block, size);
    }
    return !ferror(stream) || FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

char *script_read(const char *path, Error *error)
{
    if (text_starts_with(path, BUNDLE_PREFIX)) {
        const BundledFile *sample = bundle_find(path, ".fsc", error);
        return sample ? mem_substring((const char *)sample->bytes, sample->size) : NULL;
    }
    FILE *stream =
        text_equal(path, "-") ? stdin : gzip_stream(open(path, O_RDONLY | O_CLOEXEC), path, "r");
    if (!stream) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    Text text = {0};
    const bool ok = read_stream(stream, path, &text, error);
    if (stream != stdin) {
        fclose(stream);
    }
    if (!ok) {
        text_free(&text);
        return NULL;
    }
    return text_take(&text);
}

/* The length of a backslash, the blanks after it and its newline; 0 if `at` is not one. */
static size_t continuation_length(const char *at)
{
    if (*at != '\\') {
        return 0;
    }
    const size_t length = 1 + strspn(at + 1, " \t\r");
    return at[length] == '\n' ? length + 1 : 0;
}

static bool ends_statement(const Text *statement, char c)
{
    /* No option is ever empty, so sep=; needs no quotes. */
    const bool is_value = statement->length && statement->chars[statement->length - 1] == '=';
    return c == '\0' || c == '\n' || (c == ';' && !is_value);
}

static void read_statement(ScriptCursor *cursor, Text *statement)
{
    const char *start = cursor->at;
    const char *at = start;
    while (!ends_statement(statement, *at)) {
        const char *next = at + 1;
        if (*at == '#' && (at == start || isspace((unsigned char)at[-1]))) {
            next = at + strcspn(at, "\n");
        } else if (continuation_length(at)) {
            next = at + continuation_length(at);
            cursor->lines_passed++;
            text_add(statement, " ");
        } else {
            if (words_quote_opens(start, at)) {
                next = words_read_quoted(at, NULL);
                next = next ? next : at + strcspn(at, "\n");
            }
            text_add_bytes(statement, at, (size_t)(next - at));
        }
        at = next;
    }
    cursor->lines_passed += *at == '\n';
    cursor->at = at + (*at != '\0');
}

char *script_next(ScriptCursor *cursor)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (cursor->line == 0 && text_starts_with(cursor->at, byte_order_mark)) {
        cursor->at += strlen(byte_order_mark);
    }
    while (*cursor->at) {
        Text text = {0};
        cursor->line = cursor->lines_passed + 1;
        read_statement(cursor, &text);
        const char *start = text_chars(&text) + strspn(text_chars(&text), " \t\r");
        size_t length = strlen(start);
        while (length > 0 && isspace((unsigned char)start[length - 1])) {
            length--;
        }
        char *statement = length ? mem_substring(start, length) : NULL;
        text_free(&text);
        if (statement) {
            return statement;
        }
    }
    return NULL;
}

/* The name in $NAME or ${NAME} at `at`, with *end after it; NULL for a plain dollar sign. */
static char *variable_at(const char *at, const char **end)
{
    const bool braced = *at == '$' && at[1] == '{';
    const char *name = at + 1 + braced;
    if (*at != '$' || !(isalpha((unsigned char)*name) || *name == '_')) {
        return NULL;
    }
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_') {
        length++;
    }
    if (braced && name[length] != '}') {
        return NULL;
    }
    *end = name + length + braced;
    return mem_substring(name, length);
}

static bool add_variable(Text *text, const char *name, const Variables *variables, bool quoted,
                         Error *error)
{
    const size_t index = strings_find(&variables->names, name);
    if (index == variables->names.count) {
        return FAIL(error, "$%s is not defined; pass `-D %s=VALUE`, or put the word in '...'", name,
                    name);
    }
    if (quoted) {
        words_add_escaped(text, variables->values.items[index]);
    } else {
        text_add(text, "%s", variables->values.items[index]);
    }
    return true;
}

char *script_expand(const char *statement, const Variables *variables, Error *error)
{
    Text text = {0};
    const char *quoted_until = statement;
    for (const char *at = statement; *at;) {
        const bool quoted = at < quoted_until;
        const char *next = at + 1;
        char *name = variable_at(at, &next);
        if (name) {
            const bool defined = add_variable(&text, name, variables, quoted, error);
            free(name);
            if (!defined) {
                text_free(&text);
                return NULL;
            }
        } else {
            const char *end =
                !quoted && words_quote_opens(statement, at) ? words_read_quoted(at, NULL) : NULL;
            if (end) {
                quoted_until = end;
                next = *at == '"' ? next : end;
            } else if (quoted && *at == '\\') {
                next++;
            }
            text_add_bytes(&text, at, (size_t)(next - at));
        }
        at = next;
    }
    return text_take(&text);
}
