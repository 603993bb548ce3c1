/* Which files a command may write. */
#include "command/internal.h"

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

bool call_open_output(Call *call, const char *path, OutFile *file)
{
    *file = (OutFile){0};
    if (!*path || text_equal(path, "-")) {
        return FAIL(call->error, "name a file to write; /dev/stdout serves in a pipeline");
    }
    if (call->hidden->host->discard_files) {
        return outfile_open(file, "/dev/null", call->error);
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        if (was_read_as_data(call->workspace, path, &status)) {
            return FAIL(call->error,
                        "%s was read as data, so it is never overwritten; choose another name",
                        path);
        }
        if (!may_overwrite(call, path)) {
            return false;
        }
    }
    return outfile_open(file, path, call->error);
}
