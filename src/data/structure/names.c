/* What the words of a column's name say about it. */
#include "base/param.h"
#include "data/structure/signs.h"

static const char *const subjects[] = {
    "account",   "animal",     "athlete",  "author",  "bird",    "chick",    "child",
    "client",    "cow",        "customer", "dog",     "donor",   "driver",   "employee",
    "household", "individual", "member",   "mouse",   "mrn",     "paciente", "participant",
    "patient",   "pat",        "pt",       "eid",     "iid",     "rid",      "sid",
    "person",    "pid",        "pig",      "player",  "proband", "pupil",    "rat",
    "rater",     "respondent", "speaker",  "student", "subj",    "subject",  "subscriber",
    "sujet",     "talker",     "uid",      "user",    "usuario", "usubj",    "visitor",
    "volunteer", "writer",     "患者",     "用户",    "客户",    NULL};

static const char *const categories[] = {
    "area",   "borough",      "branch",        "brand",      "category", "channel",  "city",
    "class",  "country",      "county",        "department", "dept",     "district", "item",
    "market", "neighborhood", "neighbourhood", "outlet",     "postcode", "product",  "province",
    "region", "sector",       "shop",          "sku",        "state",    "status",   "store",
    "town",   "type",         "zip",           "zipcode",    "zone",     NULL};

/* The word itself, or with one of the endings run on: "userid". */
static bool is_among(const char *word, const char *const *list, const char *const *endings)
{
    for (; *list; list++) {
        if (text_starts_with(word, *list) && text_is_among(word + strlen(*list), endings)) {
            return true;
        }
    }
    return false;
}

/* A word that starts so; or, as a long one is seldom there by chance, has it anywhere. */
static bool has_word_like(const Strings *words, const char *const *starts)
{
    for (size_t i = 0; i < words->count; i++) {
        for (const char *const *start = starts; *start; start++) {
            const char *found = strstr(words->items[i], *start);
            if (found == words->items[i] || (found && strlen(*start) > 4)) {
                return true;
            }
        }
    }
    return false;
}

static NameSign sign_of_words(const Strings *words)
{
    const char *const *ids = PARAM_WORDS("id", "uuid", "guid", "key", "编号");
    const char *const *labels =
        PARAM_WORDS("no", "nr", "num", "number", "nbr", "code", "name", "idx");
    const char *last = words->items[words->count - 1];
    const bool several = words->count > 1;
    if (has_word_like(words, PARAM_WORDS("birth", "brth", "born", "dob", "bday", "bdate", "geburt",
                                         "nacimiento", "naissance", "出生", "built", "hire",
                                         "founded", "registration", "manufactur", "expir"))) {
        return NAMES_ORIGIN;
    }
    const bool ends_in_id = text_is_among(last, ids) && (several || !text_equal(last, "key"));
    const bool id = ends_in_id || (several && text_equal(words->items[0], "id"));
    const bool labelled = several && (ends_in_id || text_is_among(last, labels));
    const char *stem = labelled ? words->items[words->count - 2] : last;
    const bool subject = text_is_among(stem, subjects);
    if (subject && labelled && text_starts_with(last, "num")) {
        return NAMES_SUBJECT; /* child_num may be how many */
    }
    if (is_among(stem, subjects, ids) || is_among(stem, subjects, labels) ||
        (subject && (id || labelled)) || (id && !several)) {
        return NAMES_SUBJECT_ID;
    }
    if (text_is_among(stem, categories) || is_among(stem, categories, ids)) {
        return NAMES_CATEGORY;
    }
    if (id || (subject && !several)) {
        return id ? NAMES_OTHER_ID : NAMES_SUBJECT;
    }
    if (!several && text_is_among(last, PARAM_WORDS("date", "datetime", "timestamp"))) {
        return NAMES_DATE;
    }
    if (!several &&
        text_is_among(last, PARAM_WORDS("year", "quarter", "month", "week", "day", "period"))) {
        return NAMES_PERIOD;
    }
    const bool timely = has_word_like(words, PARAM_WORDS("date", "time", "day", "hour", "epoch")) ||
                        text_is_among(last, PARAM_WORDS("at", "ts", "dt"));
    return timely ? NAMES_TIME : NAMES_NOTHING;
}

NameSign name_sign(const char *name)
{
    Strings words = text_name_words(name);
    const NameSign sign = words.count > 0 ? sign_of_words(&words) : NAMES_NOTHING;
    strings_free(&words);
    return sign;
}

/* A row that is entered again often gets a new id. */
bool structure_compares(const Column *column)
{
    const NameSign sign = strcasestr(column->name, "id") ? name_sign(column->name) : NAMES_NOTHING;
    return !column->unusable && !column->formula && sign != NAMES_SUBJECT_ID &&
           sign != NAMES_OTHER_ID;
}
