#include "command/io/options.h"

#include "base/bundle.h"
#include "data/read/dialect.h"

const ParamSpec sep_option = {
    .name = "sep",
    .kind = PARAM_TEXT,
    .help = "the separator: a character, or comma, semicolon, tab, bar, blanks or none"};
const ParamSpec decimal_option = {
    .name = "decimal", .kind = PARAM_TEXT, .help = "the decimal mark: point or comma"};
const ParamSpec header_option = {
    .name = "header", .kind = PARAM_SWITCH, .help = "whether the first row names the columns"};
const ParamSpec skip_option = {
    .name = "skip", .kind = PARAM_INTEGER, .high = 1e9, .help = "the lines above the table"};
const ParamSpec na_option = {.name = "na",
                             .kind = PARAM_TEXT,
                             .help = "more markers of a missing cell, such as -200,unknown"};
const ParamSpec encoding_option = {
    .name = "encoding", .kind = PARAM_TEXT, .help = "if not UTF-8: cp1252, utf-16, gb18030..."};
const ParamSpec footer_option = {
    .name = "footer", .kind = PARAM_INTEGER, .high = 1e5, .help = "the lines below the table"};
const ParamSpec ragged_option = {.name = "ragged",
                                 .kind = PARAM_CHOICE,
                                 .initial = "error",
                                 .words = PARAM_WORDS("error", "fill"),
                                 .help = "a short row is an error, or ends in missing cells"};
const ParamSpec escape_option = {.name = "escape",
                                 .kind = PARAM_CHOICE,
                                 .initial = "double",
                                 .words = PARAM_WORDS("double", "backslash"),
                                 .help =
                                     "a quote inside a field is doubled, or follows a backslash"};
const ParamSpec sheet_option = {
    .name = "sheet", .kind = PARAM_TEXT, .help = "a workbook's sheet, by name or number"};
const ParamSpec member_option = {
    .name = "member", .kind = PARAM_TEXT, .help = "the file to read in a zip archive"};

bool reading_decimal(const char *text, char *mark, Error *error)
{
    if (text_equal(text, ".") || text_equal(text, "point") || text_equal(text, "dot")) {
        *mark = '.';
    } else if (text_equal(text, ",") || text_equal(text, "comma")) {
        *mark = ',';
    } else {
        return FAIL(error, "no decimal mark '%s'; give decimal=point or decimal=comma", text);
    }
    return true;
}

bool reading_options(Call *call, ReadOptions *options)
{
    *options =
        (ReadOptions){.markers = call_option(call, "na")->text,
                      .encoding = call_option(call, "encoding")->text,
                      .sheet = call_option(call, "sheet")->text,
                      .member = call_option(call, "member")->text,
                      .ragged = text_equal(call_option(call, "ragged")->word, "fill"),
                      .backslashes = text_equal(call_option(call, "escape")->word, "backslash"),
                      .has_skip = call_given(call, "skip")};
    if (options->has_skip) {
        options->skip = (size_t)call_option(call, "skip")->number;
    }
    if (call_given(call, "footer")) {
        options->footer = (size_t)call_option(call, "footer")->number;
    }
    if (call_given(call, "header")) {
        options->header = call_option(call, "header")->number == 1 ? HEADER_YES : HEADER_NO;
    }
    const char *separator = call_option(call, "sep")->text;
    const char *decimal = call_option(call, "decimal")->text;
    return (!separator || separator_parse(separator, &options->separator, call->error)) &&
           (!decimal || reading_decimal(decimal, &options->decimal, call->error));
}

char *reading_recipe(const Call *call, const char *first_word)
{
    Text text = {0};
    text_add(&text, "%s", call->command->name);
    for (size_t i = 0; i < call->words.count; i++) {
        text_add(&text, " ");
        words_quote(&text, i == 0 ? first_word : call->words.items[i].text);
    }
    for (const ParamSpec *const *option = call->command->options; *option; option++) {
        if (call_given(call, (*option)->name)) {
            text_add(&text, " %s=", (*option)->name);
            words_quote(&text, call_option(call, (*option)->name)->text);
        }
    }
    return text_take(&text);
}

void reading_protect(Call *call, const char *path)
{
    if (!text_starts_with(path, BUNDLE_PREFIX)) {
        /* Standard input may have been redirected from a file. */
        call_protect_input(call, text_equal(path, "-") ? "/dev/stdin" : path);
    }
}
