#include "data/read/spellings.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

typedef struct SpellingSlot {
    uint32_t hash;
    uint32_t number; /* the code plus 1; 0 for a free slot */
} SpellingSlot;

ALWAYS_INLINE uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

ALWAYS_INLINE uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) {
            word = word << 8 | (unsigned char)text[i];
        }
    } else {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            memcpy(&word, text + at, sizeof word);
            hash = mix(hash, word);
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    }
    return (uint32_t)mix(mix(hash, word), 0);
}

/* The slot that holds the text, or else the free one where it belongs. */
ALWAYS_INLINE SpellingSlot *find_slot(const Spellings *spellings, const char *text, size_t length,
                                      uint32_t hash)
{
    const size_t mask = spellings->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        SpellingSlot *slot = &spellings->slots[at];
        if (slot->number == 0) {
            return slot;
        }
        const Spelling *item = &spellings->items[slot->number - 1];
        if (slot->hash == hash && item->length == length && memcmp(item->text, text, length) == 0) {
            return slot;
        }
    }
}

static bool grow_slots(Spellings *spellings, Error *error)
{
    if (spellings->count >= INT32_MAX / 2) {
        return FAIL(error, "a column has more than a billion different texts; leave it out");
    }
    const size_t count = MAX(spellings->slot_count * 2, 16);
    SpellingSlot *slots = mem_zeroed(count, sizeof *slots, error);
    if (!slots) {
        return false;
    }
    for (size_t i = 0; i < spellings->slot_count; i++) {
        const SpellingSlot slot = spellings->slots[i];
        if (slot.number != 0) {
            size_t at = slot.hash & (count - 1);
            while (slots[at].number != 0) {
                at = (at + 1) & (count - 1);
            }
            slots[at] = slot;
        }
    }
    free(spellings->slots);
    spellings->slots = slots;
    spellings->slot_count = count;
    return true;
}

ALWAYS_INLINE bool add_hashed(Spellings *spellings, const CellText *cell, uint32_t hash,
                              int32_t *code, Error *error)
{
    SpellingSlot *slot = find_slot(spellings, cell->text, cell->length, hash);
    if (slot->number != 0) {
        *code = (int32_t)slot->number - 1;
        spellings->items[*code].count++;
        return true;
    }
    char *copy = text_pool_add(&spellings->texts, cell->text, cell->length, error);
    if (!copy || !mem_reserve(&spellings->items, &spellings->capacity, spellings->count + 1,
                              sizeof *spellings->items, error)) {
        return false;
    }
    *code = (int32_t)spellings->count;
    spellings->items[spellings->count++] = (Spelling){copy, cell->line, (uint32_t)cell->length, 1};
    *slot = (SpellingSlot){hash, (uint32_t)spellings->count};
    return 2 * spellings->count < spellings->slot_count || grow_slots(spellings, error);
}

bool spellings_add(Spellings *spellings, const char *text, size_t length, size_t line,
                   int32_t *code, Error *error)
{
    return (spellings->slot_count > 0 || grow_slots(spellings, error)) &&
           add_hashed(spellings, &(CellText){text, length, line}, hash_text(text, length), code,
                      error);
}

/* A large table's slots are not in the cache, so all are asked for before any is needed. */
bool spellings_add_cells(Spellings *spellings, const CellText *cells, size_t count, int32_t *codes,
                         Error *error)
{
    uint32_t hashes[SPELLINGS_RUN];
    if (spellings->slot_count == 0 && !grow_slots(spellings, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_text(cells[i].text, cells[i].length);
        __builtin_prefetch(&spellings->slots[hashes[i] & (spellings->slot_count - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        codes[i] = -1;
        if (cells[i].length > 0 && !add_hashed(spellings, &cells[i], hashes[i], &codes[i], error)) {
            return false;
        }
    }
    return true;
}

bool spellings_first(Spellings *spellings, const char *text, size_t position, int32_t *first,
                     Error *error)
{
    int32_t code;
    if (!spellings_add(spellings, text, strlen(text), position, &code, error)) {
        return false;
    }
    *first = (int32_t)spellings->items[code].line;
    return true;
}

int32_t spellings_find(const Spellings *spellings, const char *text, size_t length)
{
    if (spellings->count == 0) {
        return -1;
    }
    return (int32_t)find_slot(spellings, text, length, hash_text(text, length))->number - 1;
}

void spellings_free(Spellings *spellings)
{
    text_pool_free(&spellings->texts);
    free(spellings->items);
    free(spellings->slots);
    *spellings = (Spellings){0};
}

/* By its first byte, a character below the combining marks (U+0300), a Russian letter or a common
 * ideograph: none of them changes, or joins the one before. 0xc2 may start a no-break space. */
VECTORISED bool spelling_is_plain(const char *text, size_t length)
{
    uint8_t other = 0;
#pragma omp simd reduction(| : other)
    for (size_t i = 0; i < length; i++) {
        const uint8_t c = (uint8_t)text[i];
        other |= (uint8_t)!(((c < 0xcc) & (c != 0xc2)) | (c == 0xd0) | (c == 0xd1) |
                            ((c >= 0xe4) & (c <= 0xe9)));
    }
    return !other;
}

char *spelling_normal(const char *text)
{
    char *normal = (char *)utf8proc_NFC((const utf8proc_uint8_t *)text);
    if (!normal) {
        return mem_string(text);
    }
    char *out = normal;
    for (const char *at = normal; *at; at++) {
        const bool no_break_space = at[0] == '\xc2' && at[1] == '\xa0';
        at += no_break_space;
        *out++ = (char)(no_break_space ? ' ' : *at);
    }
    *out = '\0';
    return normal;
}

char *spelling_folded(const char *text)
{
    char *folded = unicode_fold(text);
    const size_t length = strlen(folded);
    if (length > 1 && folded[length - 1] == '.') {
        folded[length - 1] = '\0';
    }
    return folded;
}
