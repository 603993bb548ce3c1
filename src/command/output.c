/* Which files a command may write. */
#include "command/internal.h"
#include "command/printer.h"

#include <stdlib.h>
#include <sys/stat.h>

void call_protect_input(Call *call, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        Workspace *workspace = call->workspace;
        *(InputFile *)PUSH(workspace->inputs, workspace->input_count) =
            (InputFile){status.st_dev, status.st_ino, realpath(path, NULL)};
    }
}

static bool was_read_as_data(const Workspace *workspace, const char *path,
                             const struct stat *status)
{
    char *real_path = realpath(path, NULL);
    bool found = false;
    for (size_t i = 0; i < workspace->input_count; i++) {
        const InputFile *input = &workspace->inputs[i];
        found = found || (input->device == status->st_dev && input->inode == status->st_ino) ||
                (real_path && text_equal(input->path, real_path));
    }
    free(real_path);
    return found;
}

static bool may_overwrite(const Call *call, const char *path)
{
    const Host *host = call->hidden->host;
    char *question = text_format("%s exists. Overwrite it?", path);
    const bool allowed = !host->confirm || host->confirm(host->self, question);
    free(question);
    return allowed || FAIL(call->error, "%s was left as it is; choose another name", path);
}

/* Other programs go by the name, and would find plain text under it. */
static bool check_format(const char *path, Error *error)
{
    static const char *const others[] = {".xz",   ".bz2", ".zst", ".lz4",     ".zip",    ".7z",
                                         ".xlsx", ".xls", ".ods", ".parquet", ".feather"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (outfile_has_extension(path, others[i])) {
            return FAIL(error,
                        "fitscope writes no %s files; end the name in .csv or .csv.gz, or "
                        "give - and pipe the output to a program that does",
                        others[i]);
        }
    }
    return true;
}

bool call_open_output(Call *call, const char *path, OutFile *file)
{
    *file = (OutFile){0};
    if (!*path) {
        return FAIL(call->error, "name a file to write, or - for standard output");
    }
    if (!check_format(path, call->error)) {
        return false;
    }
    if (call->hidden->host->discard_files) {
        return outfile_open(file, "/dev/null", call->error);
    }
    if (outfile_is_stdout(path) && printer_stream() == stdout) {
        return FAIL(call->error, "standard output is taken by the reports; name a file, or give "
                                 "this command with `fitscope -e` or `-f`");
    }
    struct stat status;
    const bool dash = text_equal(path, "-");
    if ((dash ? fstat(fileno(stdout), &status) : stat(path, &status)) == 0 &&
        S_ISREG(status.st_mode)) {
        if (was_read_as_data(call->workspace, path, &status)) {
            return FAIL(call->error,
                        "%s was read as data, so it is never overwritten; choose another name",
                        outfile_name(path));
        }
        if (!may_overwrite(call, path)) {
            return false;
        }
    }
    return outfile_open(file, path, call->error);
}
