#include "command/results/output_kind.h"

const char *output_kind_at(const OutputKind *kinds, size_t index, const char **summary)
{
    for (size_t i = 0; kinds[i].name; i++) {
        if (i == index) {
            *summary = kinds[i].summary;
            return kinds[i].name;
        }
    }
    return NULL;
}

bool output_kind_run(Call *call, const OutputKind *kinds)
{
    size_t index = 0;
    if (!call_keyword(call, "kind of file", &index)) {
        return false;
    }
    const OutputKind *kind = &kinds[index];
    const char *path = call->words.items[1].text;
    if (kind->needs_table && !call_require_table(call)) {
        return false;
    }
    report_field(call->report, "file", value_text(path));
    if (kind->create) {
        return kind->create(call, path);
    }
    OutFile file = {0};
    const bool ok = call_open_output(call, path, &file) &&
                    kind->write(call, outfile_name(path), file.stream) &&
                    outfile_commit(&file, call->error);
    outfile_discard(&file);
    return ok;
}
