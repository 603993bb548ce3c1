/* A zip archive: the one table in it, or the member that the user names. */
#include "data/read/formats/choices.h"
#include "data/read/formats/format.h"
#include "data/read/formats/zip_file.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    Source source;
    ZipFile zip;
} ZipMember;

/* How likely a member is to be the table, by its name. */
typedef enum { RANK_HIDDEN, RANK_DOCUMENT, RANK_OTHER, RANK_TABLE } Rank;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* In any place, so that x.csv.gz has csv. */
static bool has_extension(const char *name, const char *const *extensions)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const size_t length = strcspn(dot + 1, ".");
        for (const char *const *known = extensions; *known; known++) {
            if (strlen(*known) == length && strncasecmp(dot + 1, *known, length) == 0) {
                return true;
            }
        }
    }
    return false;
}

static Rank rank_of(const char *path)
{
    static const char *const tables[] = {"csv", "tsv", "tab", "data", "dat", "arff", "xlsx", NULL};
    static const char *const documents[] = {"md",  "names", "pdf", "html", "doc", "docx",
                                            "rtf", "png",   "jpg", "r",    "py",  NULL};
    const char *name = base_name(path);
    if (!*name || *name == '.' || text_starts_with(name, "~$") ||
        text_starts_with(path, "__MACOSX/")) {
        return RANK_HIDDEN;
    }
    if (strcasestr(name, "readme") || strncasecmp(name, "licen", strlen("licen")) == 0) {
        return RANK_DOCUMENT;
    }
    return has_extension(name, tables)      ? RANK_TABLE
           : has_extension(name, documents) ? RANK_DOCUMENT
                                            : RANK_OTHER;
}

/* The members that could be meant, and in *last the position of the last of them. */
static Strings find_candidates(const Strings *names, const char *wanted, size_t *last)
{
    const bool exact = wanted && strings_find(names, wanted) < names->count;
    Rank best = RANK_DOCUMENT;
    for (size_t i = 0; i < names->count; i++) {
        best = MAX(best, rank_of(names->items[i]));
    }
    Strings found = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *path = names->items[i];
        if (wanted ? text_equal(exact ? path : base_name(path), wanted) : rank_of(path) == best) {
            strings_add(&found, "%s", path);
            *last = i;
        }
    }
    return found;
}

static bool choose_member(ZipFile *zip, Container *container, Error *error)
{
    const char *wanted = container->member ? NULL : container->options.member;
    Strings files = {0};
    for (size_t i = 0; i < zip->names.count; i++) {
        if (rank_of(zip->names.items[i]) != RANK_HIDDEN) {
            strings_add(&files, "%s", zip->names.items[i]);
        }
    }
    size_t member = 0;
    Strings found = find_candidates(&zip->names, wanted, &member);
    char *list = choices_list(found.count > 1 ? &found : &files);
    const bool ok = found.count == 1;
    if (found.count > 1) {
        error_set(error, "it holds %s; %s", list,
                  container->member ? "unpack the outer archive" : "choose one with member=");
    } else if (!ok && wanted) {
        error_set(error, "it has no member '%s'; it holds %s", wanted, list);
    } else if (!ok) {
        error_set(error, "it is an archive with no files; check it");
    } else if (!container->member) {
        container->member = mem_string(found.items[0]);
        if (!wanted && files.count > 1) {
            strings_add(&container->notes, "read '%s', of %s; member= chooses another",
                        container->member, list);
        }
    }
    free(list);
    strings_free(&found);
    strings_free(&files);
    return ok && zip_select(zip, member, error);
}

static bool unzip(Source *source, Buffer *bytes, Error *error)
{
    ZipFile *zip = &((ZipMember *)source)->zip;
    const bool ok = zip_read(zip, bytes, error);
    source->drained = zip->ended;
    source->progress = zip_progress(zip);
    return ok;
}

static void release_member(Source *source)
{
    zip_close(&((ZipMember *)source)->zip);
}

static bool open_zip(Source **source, Container *container, Error *error)
{
    static const SourceType type = {unzip, release_member};
    ZipMember *member = source_new(&type, sizeof *member, *source);
    *source = &member->source;
    return zip_open(&member->zip, member->source.inner, container->job, error) &&
           choose_member(&member->zip, container, error);
}

static bool is_zip(const Buffer *start)
{
    return FORMAT_HAS(start, 0, "PK\3\4") || FORMAT_HAS(start, 0, "PK\5\6") ||
           FORMAT_HAS(start, 0, "PK\7\b");
}

const InputFormat zip_format = {FORMAT_BINARY, is_zip, open_zip};
