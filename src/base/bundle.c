#include "base/bundle.h"

#include "base/text.h"

#include <string.h>

const SampleTable sample_tables[] = {
    {"diabetes", "real data: how a disease progresses (regression)"},
    {"penguins", "real data: three species, categories, missing cells"},
    {"breast-cancer", "real data: benign or malignant (two classes)"},
    {0},
};

const BundledFile *bundle_find(const char *path, const char *extension, Error *error)
{
    const char *name = text_starts_with(path, BUNDLE_PREFIX) ? path + strlen(BUNDLE_PREFIX) : path;
    Text choices = {0};
    for (const BundledFile *file = bundled_samples; file->name; file++) {
        const char *dot = strrchr(file->name, '.');
        if (!text_equal(dot, extension)) {
            continue;
        }
        if (text_starts_with(file->name, name)) {
            const char *rest = file->name + strlen(name);
            if (!*rest || rest == dot) {
                text_free(&choices);
                return file;
            }
        }
        text_add(&choices, "%s%.*s", choices.length ? ", " : "", (int)(dot - file->name),
                 file->name);
    }
    error_set(error, "no sample '%s'; there are %s", name, text_chars(&choices));
    text_free(&choices);
    return NULL;
}
