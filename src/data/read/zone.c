#include "data/read/zone.h"

#include "base/compiler.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    int minutes;
} zones[] = {
    {"Z", 0},       {"UT", 0},      {"UTC", 0},    {"GMT", 0},    {"WET", 0},    {"WEST", 60},
    {"BST", 60},    {"CET", 60},    {"CEST", 120}, {"MEZ", 60},   {"MESZ", 120}, {"EET", 120},
    {"EEST", 180},  {"MSK", 180},   {"WAT", 60},   {"CAT", 120},  {"SAST", 120}, {"EAT", 180},
    {"PKT", 300},   {"IST", 330},   {"WIB", 420},  {"ICT", 420},  {"HKT", 480},  {"SGT", 480},
    {"AWST", 480},  {"JST", 540},   {"KST", 540},  {"ACST", 570}, {"ACDT", 630}, {"AEST", 600},
    {"AEDT", 660},  {"NZST", 720},  {"NZDT", 780}, {"BRT", -180}, {"EST", -300}, {"EDT", -240},
    {"CST", -360},  {"CDT", -300},  {"MST", -420}, {"MDT", -360}, {"PST", -480}, {"PDT", -420},
    {"AKST", -540}, {"AKDT", -480}, {"HST", -600},
};

const char zone_assumptions[] = "CST is read as US Central time, BST as British and IST as Indian; "
                                "for another zone, write the offset, as in +08:00";

bool zone_take(const char **at, long *seconds)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*at)[length])) {
        length++;
    }
    for (size_t i = 0; length > 0 && i < COUNT_OF(zones); i++) {
        if (strlen(zones[i].name) == length && strncasecmp(*at, zones[i].name, length) == 0) {
            *at += length;
            *seconds = zones[i].minutes * 60L;
            return true;
        }
    }
    return false;
}

bool zone_is_assumed(const char *text)
{
    for (const char *at = strchr(text, 'S'); at; at = strchr(at + 1, 'S')) {
        const bool starts_word = at == text + 1 || (at > text && !isalpha((unsigned char)at[-2]));
        if (starts_word && strchr("CBI", at[-1]) && at[1] == 'T') {
            return true;
        }
    }
    return false;
}
