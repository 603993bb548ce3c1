/* Weka's ARFF, dense or sparse, as comma-separated text. Each line becomes one line, so that
 * messages name the file's own: the declarations turn blank, and @data gives the names. */
#include "data/read/formats/format.h"
#include "data/read/lines.h"
#include "data/read/tokens.h"

#include <stdlib.h>
#include <strings.h>

enum { LONGEST_LINE = 32 << 20 };

typedef struct {
    Source source;
    Container *container;
    Buffer raw;
    size_t used; /* of `raw` */
    size_t line;
    bool in_data;
    double data_start; /* as a share of the file */
    Buffer names;      /* as a header */
    Strings zeros;     /* [field]: what a sparse row means by leaving it out */
    Buffer value;      /* the last that was taken */
    char *at, *end;    /* what is left of the line */
} Arff;

static void skip_blanks(Arff *arff)
{
    while (arff->at < arff->end && is_blank(*arff->at)) {
        arff->at++;
    }
}

/* Whether nothing is left but a comment. */
static bool at_end(Arff *arff)
{
    skip_blanks(arff);
    return arff->at == arff->end || *arff->at == '%';
}

static bool take(Arff *arff, const char *word)
{
    const size_t length = strlen(word);
    skip_blanks(arff);
    if ((size_t)(arff->end - arff->at) < length || strncasecmp(arff->at, word, length) != 0) {
        return false;
    }
    arff->at += length;
    return true;
}

static bool refuse(const Arff *arff, const char *fault, Error *error)
{
    return FAIL(error, "line %zu %s", arff->line, fault);
}

/* A quoted value, or one that runs to any of `stops` or to a comment. */
static bool take_value(Arff *arff, const char *stops, Error *error)
{
    skip_blanks(arff);
    Buffer *value = &arff->value;
    value->size = 0;
    if (!buffer_make_room(value, (size_t)(arff->end - arff->at), error)) {
        return false;
    }
    const char quote = (char)(take(arff, "'") ? '\'' : take(arff, "\"") ? '"' : 0);
    for (; arff->at < arff->end; arff->at++) {
        char c = *arff->at;
        const bool comments = c == '%' && value->size > 0 && is_blank(arff->at[-1]);
        if (quote ? c == quote : c && (comments || strchr(stops, c))) {
            break;
        }
        if (quote && c == '\\' && arff->at + 1 < arff->end) {
            c = *++arff->at;
            c = (char)(c == 'n' || c == 'r' ? ' ' : c == 't' ? '\t' : c);
        }
        value->bytes[value->size++] = c;
    }
    value->bytes[value->size] = '\0';
    if (quote && arff->at == arff->end) {
        return refuse(arff, "opens a quote that never closes; close it, or remove it", error);
    }
    arff->at += quote != 0;
    return true;
}

static bool read_attribute(Arff *arff, Error *error)
{
    Container *container = arff->container;
    if (arff->zeros.count == COLUMN_LIMIT) {
        return refuse(arff, "declares more than the limit of 100,000 columns; use fewer", error);
    }
    if (!take_value(arff, " \t{", error) ||
        !buffer_add(&arff->names, ",", arff->zeros.count > 0, error) ||
        !format_add_cell(&arff->names, arff->value.bytes, arff->value.size, error)) {
        return false;
    }
    if (take(arff, "relational")) {
        return refuse(arff, "declares a relational attribute; flatten it in Weka", error);
    }
    const bool nominal = take(arff, "{");
    const bool textual = take(arff, "string") || take(arff, "date");
    if (nominal && !(take_value(arff, ",}", error) &&
                     mem_admit((double)arff->value.size, "the declarations", error))) {
        return false;
    }
    *(bool *)PUSH(container->nominal, container->declared_fields) = nominal;
    strings_add(&arff->zeros, "%s", nominal ? arff->value.bytes : textual ? "?" : "0");
    return true;
}

static double position(const Arff *arff)
{
    return source_progress(arff->source.inner, arff->raw.size - arff->used);
}

static bool read_declaration(Arff *arff, Buffer *text, Error *error)
{
    if (take(arff, "@attribute")) {
        return read_attribute(arff, error);
    }
    if (take(arff, "@data")) {
        arff->in_data = true;
        arff->data_start = position(arff);
        arff->container->options.skip = arff->line - 1;
        return arff->zeros.count > 0
                   ? buffer_add(text, arff->names.bytes, arff->names.size, error)
                   : refuse(arff, "starts the data, but no @attribute comes before it", error);
    }
    return take(arff, "@") || refuse(arff, "is no ARFF declaration; put @data before rows", error);
}

static bool add_value(const char *value, size_t length, size_t field, Buffer *text, Error *error)
{
    return buffer_add(text, ",", field > 0, error) && format_add_cell(text, value, length, error);
}

static bool check_row_end(Arff *arff, Error *error)
{
    if (at_end(arff)) {
        return true;
    }
    return refuse(arff,
                  *arff->at == '{' ? "gives its row a weight; make the weights an attribute"
                                   : "has text after a value; quote the whole value",
                  error);
}

static bool add_zeros(const Arff *arff, size_t from, size_t to, Buffer *text, Error *error)
{
    bool ok = true;
    for (size_t field = from; ok && field < to; field++) {
        const char *zero = arff->zeros.items[field];
        ok = add_value(zero, strlen(zero), field, text, error);
    }
    return ok;
}

static bool read_sparse_row(Arff *arff, Buffer *text, Error *error)
{
    size_t next = 0;
    while (!take(arff, "}")) {
        if (!take_value(arff, " \t,}", error)) {
            return false;
        }
        char *rest;
        const size_t field = strtoul(arff->value.bytes, &rest, 10);
        if (*rest || rest == arff->value.bytes || field < next || field >= arff->zeros.count) {
            return refuse(arff, "is not a sparse row; write {INDEX VALUE, ...}, counting from 0",
                          error);
        }
        if (!add_zeros(arff, next, field, text, error) || !take_value(arff, ",}", error) ||
            !add_value(arff->value.bytes, arff->value.size, field, text, error)) {
            return false;
        }
        next = field + 1;
        take(arff, ",");
    }
    take(arff, ",");
    return add_zeros(arff, next, arff->zeros.count, text, error) && check_row_end(arff, error);
}

/* Blanks separate only in a row without commas. The reader counts the fields. */
static bool read_dense_row(Arff *arff, Buffer *text, Error *error)
{
    const bool commas = memchr(arff->at, ',', (size_t)(arff->end - arff->at)) != NULL;
    for (size_t field = 0; true; field++) {
        if (!take_value(arff, commas ? "," : " \t", error) ||
            !add_value(arff->value.bytes, arff->value.size, field, text, error)) {
            return false;
        }
        const bool more = take(arff, ",") || (!at_end(arff) && is_blank(arff->at[-1]));
        if (!more || (field + 1 >= arff->zeros.count && (at_end(arff) || *arff->at == '{'))) {
            return check_row_end(arff, error);
        }
    }
}

/* Reads on until a whole line is at hand; the last one may be empty. */
static bool next_line(Arff *arff, Error *error)
{
    Buffer *raw = &arff->raw;
    Source *inner = arff->source.inner;
    for (size_t length = 0; true;) {
        arff->at = raw->bytes + arff->used;
        const char *limit = raw->bytes + raw->size;
        length = (size_t)(line_end(arff->at + length, limit) - arff->at);
        arff->end = arff->at + length;
        if (limit - arff->end > 1 || source_ended(inner)) { /* a CR may be half of a CRLF */
            arff->used = (size_t)(line_next(arff->end, limit) - raw->bytes);
            arff->line++;
            return true;
        }
        if (length > LONGEST_LINE) {
            return FAIL(error, "line %zu is longer than the limit of 32 MiB; check how it ends",
                        arff->line + 1);
        }
        buffer_drop(raw, arff->used);
        arff->used = 0;
        if (!job_check(arff->container->job, error) || !source_read(inner, raw, error)) {
            return false;
        }
    }
}

static bool convert_line(Arff *arff, Buffer *text, Error *error)
{
    if (arff->line == 1) {
        take(arff, "\ufeff");
    }
    const bool ok = at_end(arff)      ? true
                    : !arff->in_data  ? read_declaration(arff, text, error)
                    : take(arff, "{") ? read_sparse_row(arff, text, error)
                                      : read_dense_row(arff, text, error);
    return ok && buffer_add(text, "\n", 1, error);
}

static bool convert(Source *source, Buffer *text, Error *error)
{
    Arff *arff = (Arff *)source;
    for (const size_t enough = text->size + INPUT_PIECE_SIZE;
         !source->drained && (text->size < enough || !arff->in_data);) {
        if (!next_line(arff, error) || !convert_line(arff, text, error)) {
            return false;
        }
        source->drained = source_ended(source->inner) && arff->used == arff->raw.size;
    }
    /* The table's size is reckoned from this, and sparse rows may be less than their declarations.
     */
    const double done = position(arff) - arff->data_start;
    source->progress = done > 0 ? done / (1 - arff->data_start) : 0;
    return arff->in_data || FAIL(error, "it is ARFF with no @data line; check that it is whole");
}

static void release_arff(Source *source)
{
    Arff *arff = (Arff *)source;
    free(arff->raw.bytes);
    free(arff->names.bytes);
    free(arff->value.bytes);
    strings_free(&arff->zeros);
}

static bool open_arff(Source **source, Container *container, Error *error)
{
    static const SourceType type = {convert, release_arff};
    Arff *arff = source_new(&type, sizeof *arff, *source);
    *source = &arff->source;
    arff->container = container;
    container->format = "ARFF";
    container->options.separator = ',';
    container->options.header = HEADER_YES;
    container->options.has_skip = true;
    return source_read(arff->source.inner, &arff->raw, error) && source_peek(*source, error);
}

/* Its description may fill the whole first piece. */
static bool is_arff(const Buffer *start)
{
    const char *at = start->bytes + (FORMAT_HAS(start, 0, "\ufeff") ? 3 : 0);
    while (*(at += strspn(at, " \t\r\n")) == '%') {
        at += strcspn(at, "\r\n");
    }
    const bool all_comments =
        start->size >= INPUT_PIECE_SIZE && at == start->bytes + start->size && *start->bytes == '%';
    return all_comments || (strncasecmp(at, "@relation", strlen("@relation")) == 0 &&
                            strchr(" \t\r\n", at[strlen("@relation")]));
}

const InputFormat arff_format = {FORMAT_TEXT, is_arff, open_arff};
