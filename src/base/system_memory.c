/* Memory may be short here, so nothing is allocated but by stdio. */
#include "base/system_memory.h"

#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One version of control groups. Usage leaves out the page cache, which gives way. */
typedef struct {
    const char *controllers; /* as /proc/self/cgroup has them, between the colons */
    const char *mount, *limit_file, *usage_label;
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re")
                                                                         : nullptr;
}

/* The number after `label` on the first line of the file that starts with it; else `otherwise`. */
static double read_figure(const char *folder, const char *name, const char *label, double otherwise)
{
    FILE *file = open_in(folder, name);
    if (!file) {
        return otherwise;
    }
    double figure = otherwise;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (text_starts_with(line, label)) {
            char *end = nullptr;
            const double number = strtod(line + strlen(label), &end);
            figure = end > line + strlen(label) ? number : otherwise;
            break;
        }
    }
    fclose(file);
    return figure;
}

/* The limit is often an ancestor's: Slurm sets it on the job, and runs each task further down. In a
 * container, the top of the mount may be the only one of them that is there. */
static double group_room(const char *root, const Hierarchy *hierarchy, const char *group)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s/", root, hierarchy->mount,
                 text_equal(group, "/") ? "" : group) >= PATH_MAX) {
        return INFINITY;
    }
    char *below = folder + strlen(root) + strlen(hierarchy->mount);
    double room = INFINITY;
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = '\0';
        const double limit = read_figure(folder, hierarchy->limit_file, "", INFINITY);
        if (limit < 0x1p62) { /* version 1 says "none" with nearly 2^63 */
            room =
                fmin(room, limit - read_figure(folder, "memory.stat", hierarchy->usage_label, 0));
        }
    }
    return room;
}

double system_memory_available(const char *root)
{
    double room = read_figure(root, "proc/meminfo", "MemAvailable:", INFINITY) * 1024;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) {
        return room;
    }
    char line[PATH_MAX];
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        const char *entry = line + strcspn(line, ":");
        for (const Hierarchy *at = hierarchies; at < hierarchies + COUNT_OF(hierarchies); at++) {
            if (text_starts_with(entry, at->controllers)) {
                room = fmin(room, group_room(root, at, entry + strlen(at->controllers)));
            }
        }
    }
    fclose(groups);
    return room;
}
