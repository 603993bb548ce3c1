#include "base/folders.h"

#include "base/memory.h"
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

char *home_expanded(const char *path)
{
    const char *home = text_starts_with(path, "~/") ? getenv("HOME") : NULL;
    return home && *home ? text_format("%s%s", home, path + 1) : mem_string(path);
}

/* A relative path does not count, or whatever folder fitscope starts in could give it commands. */
static char *own_folder(const char *variable, const char *under_home)
{
    const char *base = getenv(variable);
    const char *home = getenv("HOME");
    if (base && base[0] == '/') {
        return text_format("%s/fitscope", base);
    }
    return home && *home ? text_format("%s/%s/fitscope", home, under_home) : NULL;
}

char *config_folder(void)
{
    return own_folder("XDG_CONFIG_HOME", ".config");
}

char *state_folder(Error *error)
{
    char *path = own_folder("XDG_STATE_HOME", ".local/state");
    if (!path) {
        error_set(error, "there is no folder to keep state in; set HOME or XDG_STATE_HOME");
        return NULL;
    }
    if (!make_folders(path)) {
        error_set(error, "cannot make %s: %s; set XDG_STATE_HOME", path, strerror(errno));
        free(path);
        return NULL;
    }
    return path;
}
