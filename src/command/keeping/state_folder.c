#include "command/keeping/state_folder.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700); /* a failure that matters shows in the last one */
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

char *state_folder(Error *error)
{
    const char *base = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    const bool has_base = base && base[0] == '/';
    if (!has_base && !(home && *home)) {
        error_set(error, "there is no folder to keep state in; set HOME or XDG_STATE_HOME");
        return NULL;
    }
    char *path =
        has_base ? text_format("%s/fitscope", base) : text_format("%s/.local/state/fitscope", home);
    if (!make_folders(path)) {
        error_set(error, "cannot make %s: %s; set XDG_STATE_HOME", path, strerror(errno));
        free(path);
        return NULL;
    }
    return path;
}
