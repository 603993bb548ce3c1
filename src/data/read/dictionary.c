#include "data/read/dictionary.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

typedef struct DictionarySlot {
    uint32_t hash;
    uint32_t number; /* the code plus 1; 0 for a free slot */
} DictionarySlot;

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
ALWAYS_INLINE DictionarySlot *find_slot(const Dictionary *dictionary, const char *text,
                                        size_t length, uint32_t hash)
{
    const size_t mask = dictionary->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        DictionarySlot *slot = &dictionary->slots[at];
        if (slot->number == 0) {
            return slot;
        }
        const DictionaryEntry *item = &dictionary->items[slot->number - 1];
        if (slot->hash == hash && item->length == length && memcmp(item->text, text, length) == 0) {
            return slot;
        }
    }
}

static bool grow_slots(Dictionary *dictionary, Error *error)
{
    if (dictionary->count >= INT32_MAX / 2) {
        return FAIL(error, "a column has more than a billion different texts; leave it out");
    }
    const size_t count = MAX(dictionary->slot_count * 2, 16);
    DictionarySlot *slots = mem_zeroed(count, sizeof *slots, error);
    if (!slots) {
        return false;
    }
    for (size_t i = 0; i < dictionary->slot_count; i++) {
        const DictionarySlot slot = dictionary->slots[i];
        if (slot.number != 0) {
            size_t at = slot.hash & (count - 1);
            while (slots[at].number != 0) {
                at = (at + 1) & (count - 1);
            }
            slots[at] = slot;
        }
    }
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = count;
    return true;
}

ALWAYS_INLINE bool add_hashed(Dictionary *dictionary, const CellText *cell, uint32_t hash,
                              int32_t *code, Error *error)
{
    DictionarySlot *slot = find_slot(dictionary, cell->text, cell->length, hash);
    if (slot->number != 0) {
        *code = (int32_t)slot->number - 1;
        dictionary->items[*code].count++;
        return true;
    }
    char *copy = text_pool_add(&dictionary->texts, cell->text, cell->length, error);
    if (!copy || !mem_reserve(&dictionary->items, &dictionary->capacity, dictionary->count + 1,
                              sizeof *dictionary->items, error)) {
        return false;
    }
    *code = (int32_t)dictionary->count;
    dictionary->items[dictionary->count++] =
        (DictionaryEntry){copy, cell->line, (uint32_t)cell->length, 1};
    *slot = (DictionarySlot){hash, (uint32_t)dictionary->count};
    return 2 * dictionary->count < dictionary->slot_count || grow_slots(dictionary, error);
}

bool dictionary_add(Dictionary *dictionary, const char *text, size_t length, size_t line,
                    int32_t *code, Error *error)
{
    return (dictionary->slot_count > 0 || grow_slots(dictionary, error)) &&
           add_hashed(dictionary, &(CellText){text, length, line}, hash_text(text, length), code,
                      error);
}

/* A large table's slots are not in the cache, so all are asked for before any is needed. */
bool dictionary_add_cells(Dictionary *dictionary, const CellText *cells, size_t count,
                          int32_t *codes, Error *error)
{
    uint32_t hashes[DICTIONARY_RUN];
    if (dictionary->slot_count == 0 && !grow_slots(dictionary, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_text(cells[i].text, cells[i].length);
        __builtin_prefetch(&dictionary->slots[hashes[i] & (dictionary->slot_count - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        codes[i] = -1;
        if (cells[i].length > 0 &&
            !add_hashed(dictionary, &cells[i], hashes[i], &codes[i], error)) {
            return false;
        }
    }
    return true;
}

bool dictionary_first(Dictionary *dictionary, const char *text, size_t position, int32_t *first,
                      Error *error)
{
    int32_t code;
    if (!dictionary_add(dictionary, text, strlen(text), position, &code, error)) {
        return false;
    }
    *first = (int32_t)dictionary->items[code].line;
    return true;
}

int32_t dictionary_find(const Dictionary *dictionary, const char *text, size_t length)
{
    if (dictionary->count == 0) {
        return -1;
    }
    return (int32_t)find_slot(dictionary, text, length, hash_text(text, length))->number - 1;
}

void dictionary_free(Dictionary *dictionary)
{
    text_pool_free(&dictionary->texts);
    free(dictionary->items);
    free(dictionary->slots);
    *dictionary = (Dictionary){0};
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
